// Finds the ends of the step that a pixel lies on, and mixes it with its neighbour by the area that the true edge
// covers. The method is that of FXAA (Lottes, 2009).

import engine::color::{for_display, srgb_to_linear};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::{picture_at, picture_size};

// Less contrast than this, or than this share of the brightest neighbour, is no edge.
const LEAST_CONTRAST = 0.04;
const LEAST_SHARE = 0.125;
const SEARCH_STEPS = 9;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// Perceived brightness. An edge of alpha alone counts too.
fn luma_of(texel: vec4f) -> f32 {
    let brightness = dot(saturate(texel.rgb), vec3f(0.3, 0.55, 0.15));
    @if(encode_srgb) return mix(-0.5, brightness, texel.a);
    @else return mix(-0.5, sqrt(brightness), texel.a);
}

fn luma(pixel: vec2f) -> f32 {
    return luma_of(picture_at(pixel / picture_size()));
}

// A pixel's colour, linear and premultiplied.
fn light(pixel: vec2f) -> vec4f {
    let texel = picture_at(pixel / picture_size());
    @if(encode_srgb) return vec4f(srgb_to_linear(texel.rgb), 1.0) * texel.a;
    @else return vec4f(texel.rgb, 1.0) * texel.a;
}

// How far an edge runs, and how the brightness differs where it ends.
fn edge_end(start: vec2f, along: vec2f, on_edge: f32, contrast: f32) -> vec2f {
    var end = vec2f(0.0);
    for (var step = 0; step < SEARCH_STEPS && abs(end.y) < contrast / 4.0; step++) {
        end.x += max(1.0, f32(step) - 3.0);
        end.y = luma(start + along * end.x) - on_edge;
    }
    return end;
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let texel = picture_at(in.uv);
    let own = luma_of(texel);
    // Two taps cover all four neighbours, each at a quarter, and rule out most pixels.
    let nearby = abs(vec2f(luma(pixel - 0.5), luma(pixel + 0.5)) - own);
    if max(nearby.x, nearby.y) < max(LEAST_CONTRAST, own * LEAST_SHARE) / 8.0 {
        return texel;
    }
    let sides = vec4f(luma(pixel - vec2f(1.0, 0.0)), luma(pixel + vec2f(1.0, 0.0)), luma(pixel - vec2f(0.0, 1.0)), luma(pixel + vec2f(0.0, 1.0)));
    let highest = max(max(max(sides.x, sides.y), max(sides.z, sides.w)), own);
    let lowest = min(min(min(sides.x, sides.y), min(sides.z, sides.w)), own);
    if highest - lowest < max(LEAST_CONTRAST, highest * LEAST_SHARE) {
        return texel;
    }
    let corners = vec4f(luma(pixel - 1.0), luma(pixel + vec2f(1.0, -1.0)), luma(pixel + vec2f(-1.0, 1.0)), luma(pixel + 1.0));
    let bends_down = abs(vec3f(corners.x, sides.z, corners.y) + vec3f(corners.z, sides.w, corners.w) - 2.0 * vec3f(sides.x, own, sides.y));
    let bends_across = abs(vec3f(corners.x, sides.x, corners.z) + vec3f(corners.y, sides.y, corners.w) - 2.0 * vec3f(sides.z, own, sides.w));
    let is_level = dot(bends_down - bends_across, vec3f(1.0, 2.0, 1.0)) >= 0.0;
    let along = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), is_level);
    let pair = select(sides.xy, sides.zw, is_level);
    let takes_second = abs(pair.y - own) > abs(pair.x - own);
    let other = select(pair.x, pair.y, takes_second);
    let across = along.yx * select(-1.0, 1.0, takes_second);

    let on_edge = (own + other) / 2.0;
    let before = edge_end(pixel + across / 2.0, -along, on_edge, abs(other - own));
    let after = edge_end(pixel + across / 2.0, along, on_edge, abs(other - own));
    let nearer = select(after, before, before.x < after.x);
    // Only the half of a step at whose end the other side takes over is covered by it.
    let is_covered = (nearer.y < 0.0) != (own < on_edge) && abs(nearer.y) >= abs(other - own) / 4.0;
    let area = select(0.0, 0.5 - (nearer.x - 0.5) / (before.x + after.x - 1.0), is_covered);
    // A step of one pixel, as on a diagonal, has no length to measure.
    let lone = smoothstep(0.0, 1.0, abs((dot(sides, vec4f(2.0)) + dot(corners, vec4f(1.0))) / 12.0 - own) / (highest - lowest));
    let mixed = mix(light(pixel), light(pixel + across), max(area, lone * lone * 0.5));
    return vec4f(for_display(mixed.rgb / max(mixed.a, 1e-4)), mixed.a);
}
