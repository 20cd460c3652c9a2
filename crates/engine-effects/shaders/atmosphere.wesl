// The sky's radiance, divided by `sky.brightness`, from the lookup table that `sky/light.rs` computes.

import engine::brdf::PI;
import engine::environment::linear_sampler;

const ASYMMETRY = 0.8;

struct Sky {
    sun: vec3f,
    brightness: f32,
    sunlight: vec4f,
    moon: vec3f,
    stars: f32,
    moonlight: vec4f,
    ground: vec4f,
    // The rotation from the world to the stars' frame, as a quaternion.
    world_to_stars: vec4f,
}

@group(1) @binding(0) var<uniform> sky: Sky;
@group(1) @binding(1) var sky_table: texture_2d<f32>;

// The sky's radiance in a direction, without the discs of the sun and the moon. Directions below the horizon get the
// horizon's.
fn sky_radiance(direction: vec3f) -> vec3f {
    let size = vec2f(textureDimensions(sky_table));
    let cos_azimuth = dot(normalize(direction.xz + 1e-6), normalize(sky.sun.xz + 1e-6));
    let coords = vec2f(acos(clamp(cos_azimuth, -1.0, 1.0)) / PI, sqrt(saturate(direction.y)));
    let uv = (coords * (size / vec2f(1.0, 3.0) - 1.0) + 0.5) / size;
    let cosine = dot(direction, sky.sun);
    let spread = 1.0 + ASYMMETRY * ASYMMETRY - 2.0 * ASYMMETRY * cosine;
    let rayleigh = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    let mie = (1.0 - ASYMMETRY * ASYMMETRY) / (4.0 * PI * spread * sqrt(spread));
    return textureSampleLevel(sky_table, linear_sampler, uv, 0.0).rgb * rayleigh
        + textureSampleLevel(sky_table, linear_sampler, uv + vec2f(0.0, 1.0 / 3.0), 0.0).rgb * mie
        + textureSampleLevel(sky_table, linear_sampler, uv + vec2f(0.0, 2.0 / 3.0), 0.0).rgb;
}
