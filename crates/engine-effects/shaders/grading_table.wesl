// Colour grading by a 3D LUT that maps sRGB to sRGB. Where `encode_srgb` is off, the target's format does the encoding.

import engine::color::{linear_to_srgb, srgb_to_linear};
import engine::environment::linear_sampler;

struct Grading {
    low: vec3f,
    amount: f32,
    high: vec3f,
    side: f32,
}

@group(0) @binding(35) var grading_table: texture_3d<f32>;
@group(0) @binding(36) var<uniform> grading: Grading;

// Takes and returns a colour as it is written to the target.
fn graded(written: vec3f) -> vec3f {
    @if(encode_srgb) let color = saturate(written);
    @else let color = linear_to_srgb(written);
    let coords = (saturate((color - grading.low) / (grading.high - grading.low)) * (grading.side - 1.0) + 0.5) / grading.side;
    let mixed = mix(color, textureSampleLevel(grading_table, linear_sampler, coords, 0.0).rgb, grading.amount);
    @if(encode_srgb) return mixed;
    @else return srgb_to_linear(mixed);
}
