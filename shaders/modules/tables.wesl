// One array, to take one texture: the albedo table in the corner of the first layer, and a probe in each other.

import super::environment::linear_sampler;

@group(0) @binding(5) var tables: texture_2d_array<f32>;

const ALBEDO_TABLE_SIDE = 32.0;

// The GGX lobe reflects f0 * x + f90 * y in all, and the sheen lobe z.
fn lobe_albedo(n_dot_v: f32, roughness: f32) -> vec3f {
    let texel = vec2f(sqrt(n_dot_v), roughness) * (ALBEDO_TABLE_SIDE - 1.0) + 0.5;
    return textureSampleLevel(tables, linear_sampler, texel / vec2f(textureDimensions(tables)), 0, 0.0).xyz;
}
