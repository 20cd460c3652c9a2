// Halves a picture or, with the flag `upsample`, spreads it over the next larger one. Every filter sums to 1.

import engine::color::clamp_hdr;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::{picture_at, picture_size};

struct Blend {
    @size(16) share: f32,
}

@group(1) @binding(0) var<uniform> blend: Blend;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn tap(uv: vec2f, x: f32, y: f32) -> vec3f {
    return clamp_hdr(picture_at(uv + vec2f(x, y) / picture_size()).rgb);
}

fn corners(uv: vec2f, reach: f32) -> vec3f {
    return tap(uv, reach, reach) + tap(uv, -reach, reach) + tap(uv, reach, -reach) + tap(uv, -reach, -reach);
}

fn edges(uv: vec2f, reach: f32) -> vec3f {
    return tap(uv, reach, 0.0) + tap(uv, -reach, 0.0) + tap(uv, 0.0, reach) + tap(uv, 0.0, -reach);
}

// The filters are Jimenez's (2014).
@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let center = tap(in.uv, 0.0, 0.0);
    @if(upsample) return vec4f(center / 4.0 + edges(in.uv, 1.0) / 8.0 + corners(in.uv, 1.0) / 16.0, blend.share);
    @else return vec4f((center + corners(in.uv, 1.0)) / 8.0 + edges(in.uv, 2.0) / 16.0 + corners(in.uv, 2.0) / 32.0, 1.0);
}
