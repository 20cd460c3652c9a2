// Lookup tables and probes share one array, to take one texture: two tables in the corner of the first layer, and a
// probe in each other layer.

import super::environment::linear_sampler;
import super::lights::lights;

@group(0) @binding(5) var tables: texture_2d_array<f32>;

const ALBEDO_TABLE_SIDE = 32.0;

fn table_texel(table: f32, n_dot_v: f32, roughness: f32) -> vec4f {
    let texel = vec2f(sqrt(n_dot_v), roughness) * (ALBEDO_TABLE_SIDE - 1.0) + vec2f(table * ALBEDO_TABLE_SIDE, 0.0) + 0.5;
    return textureSampleLevel(tables, linear_sampler, texel * lights.table_texel, 0, 0.0);
}

// Directional albedo: the GGX lobe reflects f0 * x + f90 * y in all, and the sheen lobe z.
fn lobe_albedo(n_dot_v: f32, roughness: f32) -> vec3f {
    return table_texel(0.0, n_dot_v, roughness).xyz;
}

// The prefiltered lobe with the GGX lobe's mean and spread: how far it lies from the normal towards the mirror
// direction, and its roughness. `parts` are what f0 and f90 reflect.
fn lobe_fit(n_dot_v: f32, roughness: f32, parts: vec2f) -> vec2f {
    let fits = table_texel(1.0, n_dot_v, roughness);
    return mix(fits.xy, fits.zw, parts.y / max(parts.x + parts.y, 1e-9));
}
