// The terms of glTF's BRDF.

const PI = 3.14159265;

// What a dielectric with an index of refraction of 1.5 reflects head-on.
const DIELECTRIC_F0 = 0.04;

// The least roughness. A smoother surface would reflect a point light into no pixel at all, infinitely brightly.
const MIN_ROUGHNESS = 0.045;
const MIN_SHEEN_ALPHA = 0.05;

// GGX's distribution and Smith's visibility term are given as fractions too, so that their product takes one division.
fn ggx_fraction(n_dot_h: f32, alpha: f32) -> vec2f {
    let alpha_squared = alpha * alpha;
    let d = (1.0 - n_dot_h * n_dot_h) + n_dot_h * n_dot_h * alpha_squared;
    return vec2f(alpha_squared / PI, d * d);
}

fn ggx_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    let fraction = ggx_fraction(n_dot_h, alpha);
    return fraction.x / fraction.y;
}

fn smith_fraction(n_dot_l: f32, n_dot_v: f32, alpha: f32) -> vec2f {
    let alpha_squared = alpha * alpha;
    let from_view = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha_squared));
    let from_light = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha_squared));
    return vec2f(0.5, max(from_view + from_light, 1e-7));
}

// Smith's visibility term: masking and shadowing, over 4 (n.l) (n.v).
fn smith_visibility(n_dot_l: f32, n_dot_v: f32, alpha: f32) -> f32 {
    let fraction = smith_fraction(n_dot_l, n_dot_v, alpha);
    return fraction.x / fraction.y;
}

// GGX's distribution times Smith's visibility, for another alpha along x than along y. Directions are in the lobe's frame.
fn stretched_ggx(viewer: vec3f, light: vec3f, halfway: vec3f, alphas: vec2f) -> f32 {
    let slopes = halfway / vec3f(alphas, 1.0);
    let distribution = 1.0 / (PI * alphas.x * alphas.y * dot(slopes, slopes) * dot(slopes, slopes) + 1e-20);
    let masking = light.z * length(viewer * vec3f(alphas, 1.0)) + viewer.z * length(light * vec3f(alphas, 1.0));
    return distribution * 0.5 / max(masking, 1e-7);
}

// How far Schlick's Fresnel term has risen from f0 towards 1.
fn schlick_weight(v_dot_h: f32) -> f32 {
    let x = saturate(1.0 - v_dot_h);
    let square = x * x;
    return square * square * x;
}

// Estevez and Kulla's distribution of fibres, with Neubelt and Pettineo's visibility. The albedo table has its sum.
fn sheen_lobe(n_dot_h: f32, n_dot_l: f32, n_dot_v: f32, roughness: f32) -> f32 {
    let exponent = 1.0 / max(roughness * roughness, MIN_SHEEN_ALPHA);
    let distribution = (2.0 + exponent) * pow(max(1.0 - n_dot_h * n_dot_h, 1e-7), exponent / 2.0) / (2.0 * PI);
    return distribution / (4.0 * (n_dot_l + n_dot_v - n_dot_l * n_dot_v));
}
