// Skinning and morphing. A pose in `object_data` is:
//
//   | joint count, weight count, the skin's texel | morph weights, 4 a texel |
//
// A skin, which poses may share, is 3 matrix rows for each joint.

import super::object_data::{object_data, object_floats, object_words};

// `object_data` also has two texels for each target that moves a vertex:
//
//   | position delta, the target's index | normal delta, tangent delta in 10 + 10 + 10 bits |
//
// Under `morphed_surface` three more follow:
//
//   | colour delta | deltas of the first two UV sets | of the other two |
@if(morphed_surface) const MORPH_TEXELS = 5u;
@else const MORPH_TEXELS = 2u;

struct MorphDeltas {
    // The deltas of the position, the normal and the tangent.
    shape: mat3x3f,
    surface: mat3x4f,
}

// A vertex's summed morph deltas. `texels` is the vertex's range of `object_data`.
fn morph_deltas(pose: u32, texels: vec2u) -> MorphDeltas {
    let counts = object_words(pose).xy;
    var sums: MorphDeltas;
    for (var texel = texels.x; texel < texels.y; texel += MORPH_TEXELS) {
        let first = object_data[texel];
        if first.w >= counts.y {
            break;
        }
        let weight = object_floats(pose + 1u + first.w / 4u)[first.w % 4u];
        if weight != 0.0 {
            let second = object_data[texel + 1u];
            let tangent = (vec3f((vec3u(second.w) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) - 512.0) / 255.0;
            sums.shape += mat3x3f(bitcast<vec3f>(first.xyz), bitcast<vec3f>(second.xyz), tangent) * weight;
            @if(morphed_surface) sums.surface += mat3x4f(object_floats(texel + 2u), object_floats(texel + 3u), object_floats(texel + 4u)) * weight;
        }
    }
    return sums;
}

fn weighted_joint(texel: u32, weight: f32) -> mat3x4f {
    if weight > 0.0 {
        return mat3x4f(object_floats(texel), object_floats(texel + 1u), object_floats(texel + 2u)) * weight;
    }
    return mat3x4f();
}

fn weighted_joints(skin: u32, joint_count: u32, joints: vec4u, weights: vec4f) -> mat3x4f {
    let texels = skin + min(joints, vec4u(joint_count - 1u)) * 3u;
    return weighted_joint(texels.x, weights.x) + weighted_joint(texels.y, weights.y) + weighted_joint(texels.z, weights.z) + weighted_joint(texels.w, weights.w);
}
