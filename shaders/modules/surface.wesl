// All that lighting needs to know about a point.
struct Surface {
    base_color: vec3f,
    alpha: f32,
    // The normal in world space, of unit length.
    normal: vec3f,
    // Perceptual roughness: GGX's alpha is its square.
    roughness: f32,
    // Emitted radiance.
    emissive: vec3f,
    metallic: f32,
    // The share of ambient light that arrives.
    occlusion: f32,
    // What a dielectric reflects head-on, and a factor on all that it reflects.
    reflectance: vec3f,
    specular: f32,
    // Whether the surface is unlit, so that only `emissive` shows.
    is_unlit: bool,
    receives_shadow: bool,
    // Whether `emissive` holds the surface's diffuse ambient light already.
    has_lightmap: bool,

    // The layers, which the G-buffer does not hold. Each is shaded if the material's own number for it is above 0.
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    transmission: f32,
    // `roughness`, before anti-aliasing widens it.
    transmission_roughness: f32,
    ior: f32,
    // The thickness in metres, and how much of each colour a metre absorbs.
    thickness: f32,
    absorption: vec3f,

    // The value for the game's own G-buffer channel.
    channel: vec4f,
    // More layers, shaded as those above are. The iridescent film's thickness is in nanometres.
    dispersion: f32,
    diffuse_transmission: f32,
    diffuse_transmission_color: vec3f,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: f32,
    anisotropy: f32,
    // The direction in world space along which highlights stretch.
    anisotropy_direction: vec3f,
}

fn normalize_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let length_squared = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(length_squared), length_squared > 1e-36);
}

fn brightest(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}
