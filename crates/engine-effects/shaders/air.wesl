// The sky's light, over `sky.brightness`, from the table of `sky/light.rs`.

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
    // A quaternion.
    to_heavens: vec4f,
}

@group(1) @binding(0) var<uniform> sky: Sky;
@group(1) @binding(1) var sky_table: texture_2d<f32>;

// Below the horizon, it is the horizon's. Without the discs of the sun and the moon.
fn air_light(direction: vec3f) -> vec3f {
    let size = vec2f(textureDimensions(sky_table));
    let turn = dot(normalize(direction.xz + 1e-6), normalize(sky.sun.xz + 1e-6));
    let place = vec2f(acos(clamp(turn, -1.0, 1.0)) / PI, sqrt(saturate(direction.y)));
    let uv = (place * (size / vec2f(1.0, 3.0) - 1.0) + 0.5) / size;
    let cosine = dot(direction, sky.sun);
    let spread = 1.0 + ASYMMETRY * ASYMMETRY - 2.0 * ASYMMETRY * cosine;
    let rayleigh = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    let mie = (1.0 - ASYMMETRY * ASYMMETRY) / (4.0 * PI * spread * sqrt(spread));
    return textureSampleLevel(sky_table, linear_sampler, uv, 0.0).rgb * rayleigh
        + textureSampleLevel(sky_table, linear_sampler, uv + vec2f(0.0, 1.0 / 3.0), 0.0).rgb * mie
        + textureSampleLevel(sky_table, linear_sampler, uv + vec2f(0.0, 2.0 / 3.0), 0.0).rgb;
}
