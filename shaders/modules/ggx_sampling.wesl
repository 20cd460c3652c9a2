// Importance sampling of a GGX lobe that is seen head-on, so that the normal, the view and the reflection are one direction.
// To prefilter light, sum it over the samples' directions with `n_dot_l` as the weight.

import engine::brdf::PI;

const GOLDEN_TURN = 0.618034;

struct GgxSample {
    // The direction towards the light, in the space that the tangent frame maps to.
    direction: vec3f,
    n_dot_l: f32,
    n_dot_h: f32,
}

// The matrix from tangent space, where the normal is +Z. `up` must not be parallel to the normal.
fn ggx_frame(normal: vec3f, up: vec3f) -> mat3x3f {
    let tangent = normalize(cross(up, normal));
    return mat3x3f(tangent, cross(normal, tangent), normal);
}

// The share of the lobe's half vectors that reflect to above the surface. Only those are sampled.
fn ggx_sampled_share(alpha: f32) -> f32 {
    return 1.0 / (1.0 + alpha * alpha);
}

// One of `count` samples on a Fibonacci spiral. `index` runs from 0.5, in steps of 1.
fn ggx_sample(frame: mat3x3f, alpha: f32, index: f32, count: f32) -> GgxSample {
    let u = index / count * ggx_sampled_share(alpha);
    let cos_squared = (1.0 - u) / (1.0 + (alpha * alpha - 1.0) * u);
    let n_dot_l = 2.0 * cos_squared - 1.0;
    let turn = 2.0 * PI * fract(index * GOLDEN_TURN);
    let light = vec3f(vec2f(cos(turn), sin(turn)) * sqrt(saturate(1.0 - n_dot_l * n_dot_l)), n_dot_l);
    return GgxSample(frame * light, n_dot_l, sqrt(cos_squared));
}
