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
@if(grading_shaper) @group(0) @binding(37) var shaper_table: texture_2d<f32>;

@if(grading_shaper) fn shaper_at(value: f32) -> vec4f {
    let length = f32(textureDimensions(shaper_table).x);
    return textureSampleLevel(shaper_table, linear_sampler, vec2f((value * (length - 1.0) + 0.5) / length, 0.5), 0.0);
}

// Takes and returns a colour as it is written to the target.
fn graded(written: vec3f) -> vec3f {
    @if(encode_srgb) let color = saturate(written);
    @else let color = linear_to_srgb(written);
    @if(grading_shaper) let shaped = vec3f(shaper_at(color.r).r, shaper_at(color.g).g, shaper_at(color.b).b);
    @else let shaped = color;
    let coords = (saturate((shaped - grading.low) / (grading.high - grading.low)) * (grading.side - 1.0) + 0.5) / grading.side;
    let mixed = mix(color, textureSampleLevel(grading_table, linear_sampler, coords, 0.0).rgb, grading.amount);
    @if(encode_srgb) return mixed;
    @else return srgb_to_linear(mixed);
}
