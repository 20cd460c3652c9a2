// Averages occlusion over those of 4x4 texels that lie on the same surface. With the flag `wide` it takes 8 from
// further out that are also about as open, which smooths the blotches that few samples leave, and keeps creases.

import engine::camera::{camera, view_height};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::occlusion::{NOTHING, decode_occlusion, occlusion_bytes, pack_occlusion};

@group(1) @binding(0) var source: texture_2d<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

struct Plane {
    texel: vec2i,
    distance: f32,
    // How the distance grows from texel to texel, and the inverse of how far off it a texel may lie.
    slope: vec2f,
    strictness: f32,
    // The unoccluded share, as a byte.
    open: f32,
}

var<private> sum: vec4f;
var<private> total: f32;

fn texel_at(texel: vec2i) -> vec2u {
    return textureLoad(source, clamp(texel, vec2i(0), vec2i(textureDimensions(source)) - 1), 0).xy;
}

fn slope_along(texel: vec2i, distance: f32, step: vec2i) -> f32 {
    let after = bitcast<f32>(texel_at(texel + step).x) - distance;
    let before = distance - bitcast<f32>(texel_at(texel - step).x);
    return select(before, after, abs(after) < abs(before));
}

fn add(plane: Plane, offset: vec2i) {
    let found = texel_at(plane.texel + offset);
    let bytes = occlusion_bytes(found.y);
    var weight = saturate(2.0 - abs(bitcast<f32>(found.x) - plane.distance - dot(plane.slope, vec2f(offset))) * plane.strictness);
    @if(wide) weight *= saturate(2.0 - abs(bytes.a - plane.open) / 16.0);
    sum += bytes * weight;
    total += weight;
}

// Adds a row of texels. This is not a loop: wgpu guards every loop with a counter, which stops drivers from unrolling
// it.
fn add_row(plane: Plane, y: i32) {
    add(plane, vec2i(-2, y));
    add(plane, vec2i(-1, y));
    add(plane, vec2i(0, y));
    add(plane, vec2i(1, y));
}

fn add_turned(plane: Plane, offset: vec2i) {
    add(plane, offset);
    add(plane, -offset);
    add(plane, vec2i(offset.y, -offset.x));
    add(plane, vec2i(-offset.y, offset.x));
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec2u {
    let texel = vec2i(in.position.xy);
    let own = texel_at(texel);
    let distance = bitcast<f32>(own.x);
    if distance >= NOTHING {
        return own;
    }
    let slope = vec2f(slope_along(texel, distance, vec2i(1, 0)), slope_along(texel, distance, vec2i(0, 1)));
    let pixel_width = view_height(distance) / camera.size.y;
    let plane = Plane(texel, distance, slope, 1.0 / (4.0 * pixel_width + min(length(slope), 32.0 * pixel_width) / 2.0), occlusion_bytes(own.y).a);
    @if(wide) {
        add(plane, vec2i(0));
        add_turned(plane, vec2i(2, 1));
        add_turned(plane, vec2i(2, -4));
    }
    @else {
        add_row(plane, -2);
        add_row(plane, -1);
        add_row(plane, 0);
        add_row(plane, 1);
    }
    return pack_occlusion(distance, decode_occlusion(sum / total));
}
