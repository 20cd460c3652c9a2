// Colour grading by a 3D LUT that maps sRGB to sRGB. Where `encode_srgb` is off, the target's format does the encoding.

import engine::color::{linear_to_srgb, srgb_to_linear};
import engine::environment::linear_sampler;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::picture_at;

struct Grading {
    low: vec3f,
    amount: f32,
    high: vec3f,
    side: f32,
}

@group(1) @binding(0) var table: texture_3d<f32>;
@group(1) @binding(1) var<uniform> grading: Grading;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = picture_at(in.uv);
    @if(encode_srgb) let color = texel.rgb;
    @else let color = linear_to_srgb(texel.rgb);
    let coords = (saturate((color - grading.low) / (grading.high - grading.low)) * (grading.side - 1.0) + 0.5) / grading.side;
    let graded = mix(color, textureSampleLevel(table, linear_sampler, coords, 0.0).rgb, grading.amount);
    @if(encode_srgb) return vec4f(graded, texel.a);
    @else return vec4f(srgb_to_linear(graded), texel.a);
}
