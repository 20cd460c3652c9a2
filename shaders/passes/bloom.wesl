// Four bilinear taps: a box of 4x4 texels on the way down the bloom's levels, and a tent on the way up.

import engine::color::clamp_hdr;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::{picture_at, picture_size};

struct Taps {
    // How far the taps reach, in texels of the source.
    reach: f32,
    // The result's alpha, which is premultiplied.
    @size(12) share: f32,
}

@group(1) @binding(0) var<uniform> taps: Taps;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn tap(uv: vec2f) -> vec3f {
    return clamp_hdr(picture_at(uv).rgb) / 4.0;
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let falling = taps.reach / picture_size();
    let rising = vec2f(falling.x, -falling.y);
    return vec4f(tap(in.uv + falling) + tap(in.uv - falling) + tap(in.uv + rising) + tap(in.uv - rising), 1.0) * taps.share;
}
