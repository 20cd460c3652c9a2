// One face of one mip of the prefiltered environment map: the sky and the ground, convolved with a GGX lobe seen
// head-on.

import engine::cube::{cube_direction, flip_for_cube};
import engine::environment::roughness_of_mip;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::ggx_sampling::{ggx_frame, ggx_sample};
import package::atmosphere::{sky_radiance, sky};

// The cube's face (x) and the mip (y).
@group(1) @binding(2) var<uniform> part: vec4u;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let normal = flip_for_cube(normalize(cube_direction(part.x, in.uv)));
    let frame = ggx_frame(normal, vec3f(0.0, 1.0, 1e-6));
    let roughness = roughness_of_mip(max(f32(part.y), 1e-3));
    let alpha = roughness * roughness;
    // Each mip has a quarter of the texels and four times the samples, so all cost about the same.
    let samples = min(exp2(2.0 * f32(part.y)), 256.0);
    // The horizon is blurred over the gaps between samples.
    let blur = 0.01 + 2.0 * alpha / sqrt(samples);
    var sum = vec4f(0.0);
    for (var index = 0.5; index < samples; index += 1.0) {
        let light = ggx_sample(frame, alpha, index, samples);
        sum += vec4f(mix(sky.ground.rgb, sky_radiance(light.direction), smoothstep(-blur, blur, light.direction.y)), 1.0) * light.n_dot_l;
    }
    return min(sum / sum.a, vec4f(65000.0));
}
