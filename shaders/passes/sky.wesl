import engine::camera::view_ray;
import engine::color::clamp_hdr;
import engine::environment::{environment_direction, linear_sampler};
import engine::fog::fog_on_ray;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::lights::lights;
import engine::output::to_output;

@group(1) @binding(0) var sky: texture_cube<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let ray = view_ray(in.uv);
    let radiance = textureSample(sky, linear_sampler, environment_direction(ray)).rgb;
    let haze = fog_on_ray(vec3f(0.0), ray, 1e9);
    return to_output(vec4f(clamp_hdr(radiance * lights.environment_scale) * haze.a + haze.rgb, 1.0), in.position.xy);
}
