// Blurs the sky by a GGX lobe seen head-on. Each sample reads the mip whose texels are as wide as its share of
// the lobe (filtered importance sampling), so a small, bright sun leaves no speckle.

import engine::brdf::ggx_distribution;
import engine::cube::{cube_direction, flip_for_cube};
import engine::environment::{LAST_REFLECTION_MIP, roughness_of_mip};
import engine::fullscreen::{FullscreenLayer, fullscreen_layer_vertex};
import engine::ggx_sampling::{ggx_frame, ggx_sample, ggx_sampled_share};
import engine::octahedron::from_octahedron;

struct Prefilter {
    mip: f32,
    samples: f32,
    // The sky's mip that is as fine as the target.
    finest_source_mip: f32,
    // The solid angle of a texel of the sky's first mip.
    texel_angle: f32,
    target_side: f32,
    @size(12) is_octahedral: f32,
}

@group(0) @binding(0) var source: texture_cube<f32>;
@group(0) @binding(1) var source_sampler: sampler;
@group(0) @binding(2) var<uniform> prefilter: Prefilter;

const COARSE_SIDE = 16u;
// More sharpening would draw a dark band along a sun's terminator.
const MOST_SHARPENING = 0.03;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) face: u32) -> FullscreenLayer {
    return fullscreen_layer_vertex(index, face);
}

// The widest lobe is a cosine. Summing every texel of a coarse mip gives it with no noise at all.
// The target is so coarse that bilinear filtering blurs it. Taking off a twelfth of its Laplacian, from the texels `steps` away, undoes that.
fn cosine_mean(normal: vec3f, steps: mat2x3f) -> vec4f {
    let mip = max(log2(f32(textureDimensions(source).x) / f32(COARSE_SIDE)), 0.0);
    let around = mat4x3f(normalize(normal + steps[0]), normalize(normal - steps[0]), normalize(normal + steps[1]), normalize(normal - steps[1]));
    var sum = vec4f(0.0);
    var sum_around = vec4f(0.0);
    for (var index = 0u; index < 6u * COARSE_SIDE * COARSE_SIDE; index++) {
        let uv = (vec2f(vec2u(index, index / COARSE_SIDE) % COARSE_SIDE) + 0.5) / f32(COARSE_SIDE);
        let direction = cube_direction(index / (COARSE_SIDE * COARSE_SIDE), uv);
        // Over the texel's solid angle, and the direction's length.
        let light = vec4f(textureSampleLevel(source, source_sampler, direction, mip).rgb, 1.0) / (dot(direction, direction) * dot(direction, direction));
        sum += light * max(dot(normal, direction), 0.0);
        sum_around += light * dot(max(direction * around, vec4f(0.0)), vec4f(1.0));
    }
    let mean = sum / sum.a;
    return mean + clamp((mean - sum_around / sum_around.a) / 3.0, -MOST_SHARPENING * mean, MOST_SHARPENING * mean);
}

@fragment
fn fragment(in: FullscreenLayer) -> @location(0) vec4f {
    let unfolded = flip_for_cube(from_octahedron(floor(in.position.xy) / (prefilter.target_side - 1.0) * 2.0 - 1.0));
    let normal = select(normalize(cube_direction(in.layer, in.uv)), unfolded, prefilter.is_octahedral > 0.0);
    let steps = mat2x3f(dpdx(normal), dpdy(normal));
    if prefilter.mip == 0.0 {
        return textureSampleLevel(source, source_sampler, normal, prefilter.finest_source_mip);
    }
    if prefilter.mip == LAST_REFLECTION_MIP {
        return cosine_mean(normal, steps);
    }
    let frame = ggx_frame(normal, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.999));
    let alpha = pow(roughness_of_mip(prefilter.mip), 2.0);

    var sum = vec4f(0.0);
    for (var index = 0.5; index < prefilter.samples; index += 1.0) {
        let light = ggx_sample(frame, alpha, index, prefilter.samples);
        let sample_angle = 4.0 * ggx_sampled_share(alpha) / (prefilter.samples * ggx_distribution(light.n_dot_h, alpha));
        let mip = max(0.5 * log2(sample_angle / prefilter.texel_angle) + 0.5, prefilter.finest_source_mip);
        sum += vec4f(textureSampleLevel(source, source_sampler, light.direction, mip).rgb, 1.0) * light.n_dot_l;
    }
    return sum / sum.a;
}
