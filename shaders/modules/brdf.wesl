// glTF's metal/rough BRDF: GGX, height-correlated Smith and Schlick, over Lambert.

const PI = 3.14159265;

// What a dielectric with an index of refraction of 1.5 reflects head-on.
const DIELECTRIC_F0 = 0.04;

// A smoother surface would reflect a point light into no pixel at all, infinitely brightly.
const MIN_ROUGHNESS = 0.045;

fn ggx_distribution(n_dot_h: f32, alpha: f32) -> f32 {
    let alpha_squared = alpha * alpha;
    let d = (1.0 - n_dot_h * n_dot_h) + n_dot_h * n_dot_h * alpha_squared;
    return alpha_squared / (PI * d * d);
}

// Masking and shadowing, over 4 (n.l) (n.v).
fn smith_visibility(n_dot_l: f32, n_dot_v: f32, alpha: f32) -> f32 {
    let alpha_squared = alpha * alpha;
    let from_view = n_dot_l * sqrt(mix(n_dot_v * n_dot_v, 1.0, alpha_squared));
    let from_light = n_dot_v * sqrt(mix(n_dot_l * n_dot_l, 1.0, alpha_squared));
    return 0.5 / max(from_view + from_light, 1e-7);
}

// How far Schlick's Fresnel term has risen from f0 towards 1.
fn schlick_weight(v_dot_h: f32) -> f32 {
    let x = saturate(1.0 - v_dot_h);
    return x * x * x * x * x;
}

// What does not change from one light to the next.
struct Reflector {
    normal: vec3f,
    viewer: vec3f,
    n_dot_v: f32,
    alpha: f32,
    diffuse_color: vec3f,
    f0: vec3f,
    // Gives back the light that one bounce among the microfacets loses.
    multiple_scattering: vec3f,
}

// The radiance that leaves towards the viewer for each lux from a direction.
fn reflected(reflector: Reflector, light: vec3f) -> vec3f {
    let n_dot_l = saturate(dot(reflector.normal, light));
    let sum = reflector.viewer + light;
    let halfway = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let weight = schlick_weight(dot(reflector.viewer, halfway));
    let lobe = ggx_distribution(saturate(dot(reflector.normal, halfway)), reflector.alpha)
        * smith_visibility(n_dot_l, reflector.n_dot_v, reflector.alpha);
    let specular = mix(reflector.f0, vec3f(1.0), weight) * reflector.multiple_scattering * lobe;
    let diffuse = reflector.diffuse_color * ((1.0 - mix(DIELECTRIC_F0, 1.0, weight)) / PI);
    return (diffuse + specular) * n_dot_l;
}
