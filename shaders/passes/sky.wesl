import engine::camera::unnormalized_view_ray;
import engine::color::clamp_hdr;
import engine::environment::{environment_direction, linear_sampler};
import engine::fog::fog_on_ray;
import engine::fullscreen::fullscreen_vertex;
import engine::lights::lights;
import engine::output::to_output;

@group(1) @binding(0) var sky: texture_cube<f32>;

struct SkyRay {
    @builtin(position) position: vec4f,
    @location(0) in_world: vec3f,
    @location(1) in_cube: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> SkyRay {
    let corner = fullscreen_vertex(index);
    let ray = unnormalized_view_ray(corner.uv);
    return SkyRay(corner.position, ray, environment_direction(ray));
}

@fragment
fn fragment(in: SkyRay) -> @location(0) vec4f {
    let radiance = textureSample(sky, linear_sampler, in.in_cube).rgb;
    let haze = fog_on_ray(vec3f(0.0), normalize(in.in_world), 1e9);
    return to_output(vec4f(clamp_hdr(radiance * lights.environment_scale) * haze.a + haze.rgb, 1.0), in.position.xy);
}
