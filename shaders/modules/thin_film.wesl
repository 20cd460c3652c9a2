// The Fresnel term of a surface under a thin film (Belcour and Barla, 2017), as KHR_materials_iridescence has it.

import super::brdf::{PI, schlick_weight};

// The eye's response to a wave that has gone some nanometres farther: the Fourier transform of four Gaussians that are
// fitted to the CIE curves. X has two of them.
fn interference(path: f32, shift: vec3f) -> vec3f {
    let phase = 2.0 * PI * path;
    let centers = vec4f(1.6810e-3, 1.7953e-3, 2.2084e-3, 2.2399e-3);
    let variances = vec4f(4.3278e-9, 9.3046e-9, 6.6121e-9, 4.5282e-9);
    let areas = vec4f(0.84659, 1.00022, 1.00112, 0.15387);
    let lobes = areas * cos(centers * phase + shift.xyzx) * exp(-phase * phase * variances);
    let xyz = lobes.xyz + vec3f(lobes.w, 0.0, 0.0);
    return xyz * mat3x3f(3.240454, -1.537139, -0.498531, -0.969266, 1.876011, 0.041556, 0.055643, -0.204026, 1.057225);
}

fn boundary_reflectance(ior_ratio: vec3f, cosine: f32) -> vec3f {
    let amplitude = (ior_ratio - 1.0) / (ior_ratio + 1.0);
    return mix(amplitude * amplitude, vec3f(1.0), schlick_weight(cosine));
}

fn film_fresnel(n_dot_v: f32, film_ior: f32, thickness: f32, f0: vec3f) -> vec3f {
    let ior = max(film_ior, 1.0);
    let inside = sqrt(1.0 - (1.0 - n_dot_v * n_dot_v) / (ior * ior));
    let amplitude = sqrt(min(f0, vec3f(0.9999)));
    let base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    let top = boundary_reflectance(vec3f(ior), n_dot_v);
    let bottom = boundary_reflectance(base_ior / ior, inside);
    let round_trip = clamp(top * bottom, vec3f(1e-5), vec3f(0.9999));
    let returned = (1.0 - top) * (1.0 - top) * bottom / (1.0 - round_trip);
    let path = 2.0 * ior * thickness * inside;
    // A reflection off a denser medium turns the wave by half.
    let shift = select(vec3f(PI), vec3f(0.0), base_ior < vec3f(ior));
    let orders = sqrt(round_trip) * interference(path, shift) + round_trip * interference(2.0 * path, 2.0 * shift);
    return saturate(top + returned + 2.0 * (returned - 1.0 + top) * orders);
}
