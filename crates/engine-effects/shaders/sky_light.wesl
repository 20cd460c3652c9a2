// One face of one mip of the environment's light: the sky and the land, blurred by a GGX lobe seen head-on.

import engine::brdf::PI;
import engine::cube::{cube_direction, flip_for_cube};
import engine::environment::roughness_of_mip;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import package::air::{air_light, sky};

const GOLDEN_TURN = 0.618034;

// The face and the mip.
@group(1) @binding(2) var<uniform> part: vec4u;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let normal = flip_for_cube(normalize(cube_direction(part.x, in.uv)));
    let tangent = normalize(cross(vec3f(0.0, 1.0, 1e-6), normal));
    let frame = mat3x3f(tangent, cross(normal, tangent), normal);
    let roughness = roughness_of_mip(max(f32(part.y), 1e-3));
    let alpha = roughness * roughness;
    // Each mip has a quarter of the texels, so all cost about the same.
    let samples = min(exp2(2.0 * f32(part.y)), 256.0);
    // The horizon is blurred over the gaps between samples.
    let blur = 0.01 + 2.0 * alpha / sqrt(samples);
    var sum = vec4f(0.0);
    for (var index = 0.5; index < samples; index += 1.0) {
        // Only this share of the lobe's half vectors reflects to above the surface.
        let u = index / samples / (1.0 + alpha * alpha);
        let n_dot_l = 2.0 * (1.0 - u) / (1.0 + (alpha * alpha - 1.0) * u) - 1.0;
        let turn = 2.0 * PI * fract(index * GOLDEN_TURN);
        let direction = frame * vec3f(vec2f(cos(turn), sin(turn)) * sqrt(saturate(1.0 - n_dot_l * n_dot_l)), n_dot_l);
        sum += vec4f(mix(sky.ground.rgb, air_light(direction), smoothstep(-blur, blur, direction.y)), 1.0) * n_dot_l;
    }
    return min(sum / sum.a, vec4f(65000.0));
}
