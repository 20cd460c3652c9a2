// Percentage-closer soft shadows (Fernando, 2005). Reading depths would take another texture, so a blocker's depth is
// found by bisection.

import engine::camera::camera;
import package::provided_shadows::{shadows, tap};

@if(narrow_pcf) const SOFT_TAPS = 8.0;
@else const SOFT_TAPS = 16.0;

// The widest penumbra, as a share of a map's side.
const WIDEST_PENUMBRA = 0.06;

// The search looks beyond the cone towards the light, or its few taps would miss a blocker at the rim.
const SEARCH_SLOPE = 0.4;

struct Receiver {
    // In texels: the receiver's position, and the corners of its tile.
    center: vec2f,
    tile: vec4f,
    layer: i32,
    depth: f32,
    // How the receiver's own depth grows from texel to texel.
    slope: vec2f,
}

// Whether nothing at an offset is more than `rise` nearer to the light than the receiver's plane.
fn tap_above(receiver: Receiver, offset: vec2f, rise: f32) -> f32 {
    let place = clamp(receiver.center + offset, receiver.tile.xy, receiver.tile.zw);
    let depth = receiver.depth + max(dot(receiver.slope, place - receiver.center), 0.0) + rise;
    return tap(place, receiver.layer, saturate(depth));
}

fn spiral(index: f32, turn: f32) -> vec2f {
    let angle = index * 2.399963 + turn * 6.283185;
    return vec2f(cos(angle), sin(angle));
}

// The lit share, and the penumbra's radius in texels.
fn soft_share(receiver: Receiver, spread: f32, widest: f32, noise: f32) -> vec2f {
    var offset = vec2f(0.0);
    var index = 0.0;
    while tap_above(receiver, offset, SEARCH_SLOPE * length(offset) / spread) > 0.5 {
        if index == SOFT_TAPS {
            return vec2f(1.0, 0.0);
        }
        offset = spiral(index, noise) * pow(widest, (index + 1.0) / SOFT_TAPS);
        index += 1.0;
    }
    var radii = vec2f(max(SEARCH_SLOPE * length(offset), 1.0), widest);
    for (var halving = 0; halving < 6; halving++) {
        let middle = sqrt(radii.x * radii.y);
        radii = select(vec2f(middle, radii.y), vec2f(radii.x, middle), tap_above(receiver, offset, middle / spread) > 0.5);
    }
    var lit = 0.0;
    for (index = 0.0; index < SOFT_TAPS; index += 1.0) {
        let distance = sqrt((index + 0.5) / SOFT_TAPS) * radii.y;
        lit += tap_above(receiver, spiral(index, noise) * distance, 0.1 * distance / spread);
    }
    return vec2f(lit / SOFT_TAPS, radii.y);
}

fn soft_share_at(index: u32, relative: vec3f, normal: vec3f, place: vec3f) -> vec2f {
    let map = shadows.maps[index];
    let tile = map.tile;
    let spread = shadows.spreads[index / 4u][index % 4u];
    let widest = min(spread * (1.0 - place.z), WIDEST_PENUMBRA * tile.z);
    if widest <= 1.0 {
        return vec2f(1.0, 0.0);
    }
    let across = normalize(cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.6)));
    let at = map.relative_to_tile * vec4f(relative, 1.0);
    let a = map.relative_to_tile * vec4f(across, 0.0);
    let b = map.relative_to_tile * vec4f(cross(normal, across), 0.0);
    let plane = cross(a.xyz * at.w - at.xyz * a.w, b.xyz * at.w - at.xyz * b.w);
    let slope = -plane.xy / select(plane.z, 1e-20, plane.z == 0.0);
    let on_screen = camera.relative_to_clip * vec4f(relative, 1.0);
    let pixel = floor((on_screen.xy / on_screen.w * 0.5 + 0.5) * camera.size);
    let noise = fract(dot(pixel % 256.0, vec2f(0.754878, 0.56984)) + camera.phase);
    return soft_share(Receiver(place.xy, tile.xyxy + vec4f(1.0, 1.0, tile.z - 1.0, tile.z - 1.0), i32(tile.w), place.z, slope), spread, widest, noise);
}
