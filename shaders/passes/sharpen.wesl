// From TAA's running mean to display colour with straight alpha. Sharpening stays within the neighbours' range, so it has no halo.

import engine::color::for_display;
import engine::dither::dithered;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::{picture, picture_size};

// The sharpness, in x.
@group(1) @binding(0) var<uniform> sharpness: vec4f;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn texel(pixel: vec2f) -> vec4f {
    return textureLoad(picture, vec2u(clamp(pixel, vec2f(0.0), picture_size() - 1.0)), 0);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let own = texel(pixel);
    let around = mat4x4f(texel(pixel - vec2f(1.0, 0.0)), texel(pixel + vec2f(1.0, 0.0)), texel(pixel - vec2f(0.0, 1.0)), texel(pixel + vec2f(0.0, 1.0)));
    let lowest = min(min(min(around[0], around[1]), min(around[2], around[3])), own);
    let highest = max(max(max(around[0], around[1]), max(around[2], around[3])), own);
    let sharp = clamp(own + (own - around * vec4f(0.25)) * sharpness.x, lowest, highest);
    let color = sharp.rgb / max(sharp.a, 1e-4);
    // The mean has smoothed the tone map's dither away.
    @if(dither) return vec4f(dithered(color, pixel), sharp.a);
    @else return vec4f(for_display(color), sharp.a);
}
