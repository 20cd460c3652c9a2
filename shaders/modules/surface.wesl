// All that lighting needs to know about a point.
struct Surface {
    base_color: vec3f,
    alpha: f32,
    // In the world, of unit length.
    normal: vec3f,
    // Perceptual: GGX's alpha is its square.
    roughness: f32,
    // Radiance times the camera's exposure.
    emissive: vec3f,
    metallic: f32,
    // The share of ambient light that arrives.
    occlusion: f32,
}

fn normalize_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let length_squared = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(length_squared), length_squared > 1e-36);
}
