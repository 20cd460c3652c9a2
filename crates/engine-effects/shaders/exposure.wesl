// Auto exposure in three steps: meter the image, adapt to it, and apply the result. Luminance is measured in stops.

import engine::camera::camera;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::gbuffer_depth_at;
import engine::picture::picture_at;
import package::factor::{exposure, stops_and_time};

struct Adaptation {
    min_stops: f32,
    max_stops: f32,
    grey: f32,
    // The adaptation speed, in stops per second. Below 0, the exposure jumps to its target.
    speed: f32,
}

@group(1) @binding(0) var<uniform> adaptation: Adaptation;
// Each metering zone's weighted sum of stops, and its total weight.
@group(1) @binding(1) var zones: texture_2d<f32>;

const ZONES = 16u;
const TAPS = 4u;

// Metered luminance is clamped to this many stops beyond the correctable range, so that black and the sun do not
// dominate.
const MARGIN = 2.0;

// A background that is darker than this is taken for empty space, and is not metered.
const DARK = 0.02;

// Adaptation slows down within about this many stops of its target.
const EASING = 1.0;

// `camera.seconds` starts again after this long.
const CLOCK_PERIOD = 7100.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@if(meter) @fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    var sum = vec2f(0.0);
    for (var tap = 0u; tap < TAPS * TAPS; tap++) {
        let uv = (floor(in.position.xy) + (vec2f(vec2u(tap % TAPS, tap / TAPS)) + 0.5) / f32(TAPS)) / f32(ZONES);
        // A tap is one pixel's, so that its depth tells whether it is of the background.
        let pixel = floor(uv * camera.size);
        let light = picture_at((pixel + 0.5) / camera.size);
        let luminance = dot(light.rgb, vec3f(0.2126, 0.7152, 0.0722)) / max(light.a, 1e-4);
        let stops = log2(max(luminance, 1e-12)) - adaptation.grey;
        let counts = select(smoothstep(DARK, 2.0 * DARK, luminance), 1.0, gbuffer_depth_at(vec2u(pixel)) > 0.0);
        let weight = counts * light.a * (1.0 - 1.5 * dot(uv - 0.5, uv - 0.5));
        sum += vec2f(clamp(stops, -adaptation.max_stops - MARGIN, MARGIN - adaptation.min_stops), 1.0) * weight;
    }
    return vec4f(sum, 0.0, 0.0);
}

@if(adapt) @fragment
fn fragment(in: Fullscreen) -> @location(0) vec4u {
    var sum = vec2f(0.0);
    for (var zone = 0u; zone < ZONES * ZONES; zone++) {
        sum += textureLoad(zones, vec2u(zone % ZONES, zone / ZONES), 0).xy;
    }
    let last = stops_and_time();
    let target_stops = select(last.x, -sum.x / max(sum.y, 1e-6), sum.y > 0.0);
    let apart = abs(camera.seconds - last.y);
    let max_step = adaptation.speed * min(apart, CLOCK_PERIOD - apart);
    let gap = target_stops - last.x;
    let steady = clamp(abs(gap) - EASING, 0.0, max(max_step, 0.0));
    let remaining = (abs(gap) - steady) * exp((steady - max_step) / EASING);
    let stops = select(target_stops - sign(gap) * remaining, target_stops, adaptation.speed < 0.0);
    return bitcast<vec4u>(vec4f(clamp(stops, adaptation.min_stops, adaptation.max_stops), camera.seconds, 0.0, 0.0));
}

@if(apply) @fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let light = picture_at(in.uv);
    return vec4f(min(light.rgb * exposure(), vec3f(65000.0)), light.a);
}
