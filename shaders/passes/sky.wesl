import engine::camera::view_ray;
import engine::color::clamp_hdr;
import engine::cube::flip_for_cube;
import engine::environment::linear_sampler;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::lights::lights;

@group(1) @binding(0) var sky: texture_cube<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let radiance = textureSample(sky, linear_sampler, flip_for_cube(view_ray(in.uv))).rgb;
    return vec4f(clamp_hdr(radiance * lights.environment_scale), 1.0);
}
