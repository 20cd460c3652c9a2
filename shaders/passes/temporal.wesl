// TAA and upscaling. Each frame adds its jittered samples to a running mean at full size, which follows the motion vectors and
// is clipped to the colours that the frame has nearby (Karis, 2014; Salvi, 2016).

import engine::camera::{camera, view_height, view_position};
import engine::color::srgb_to_linear;
import engine::environment::linear_sampler;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::gbuffer_depth_at;
import engine::motion::{SKY_DISTANCE, motion_with_depth, object_motion};
import engine::picture::picture;

// The running mean, linear and premultiplied.
@group(1) @binding(0) var history: texture_2d<f32>;
//   x: the nearest distance around, as the top 24 bits of a float | frames of lock, 8 bits
//   y: motion in eighths of a pixel, 12 + 12 bits | the mean's weight in eighths, 8 bits
@group(1) @binding(1) var states: texture_2d<u32>;
// In x, whether there is a history.
@group(1) @binding(2) var<uniform> continues: vec4f;

struct State {
    distance: f32,
    // The thin-feature lock: for how many more frames something thin is believed to be here, though no sample meets it.
    lock_frames: f32,
    motion: vec2f,
    weight: f32,
}

struct Resolved {
    @location(0) color: vec4f,
    @location(1) state: vec2u,
}

// A sample counts by a Gaussian of its distance in pixels, with this in the exponent.
const NARROWNESS = 2.5;
// The most weight that a mean keeps, at rest and in motion, where each resampling blurs it.
const STILL_WEIGHT = 16.0;
const MOVING_WEIGHT = 3.0;
// The width of the variance clipping box, in standard deviations.
const CLIP_WIDTH = 1.2;
// In texels, how far around an edge's nearer side lends its motion.
const DILATION = 1.25;
// In pixels, how far the motions of two frames may differ and be those of one thing.
const SAME_MOTION = 0.5;
const LOCK_FRAMES = 12.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn pack_state(state: State) -> vec2u {
    let numbers = vec3u(clamp(vec3f(state.motion, state.weight) * 8.0 + vec3f(2048.5, 2048.5, 0.5), vec3f(0.0), vec3f(4095.0, 4095.0, 255.0)));
    return vec2u((bitcast<u32>(state.distance) & 0xffffff00u) | u32(state.lock_frames), (numbers.x << 20u) | (numbers.y << 8u) | numbers.z);
}

fn unpack_state(bits: vec2u) -> State {
    let motion = (vec2f(vec2u(bits.y >> 20u, (bits.y >> 8u) & 4095u)) - 2048.0) / 8.0;
    return State(bitcast<f32>(bits.x & 0xffffff00u), f32(bits.x & 255u), motion, f32(bits.y & 255u) / 8.0);
}

fn inside(texel: vec2f) -> vec2u {
    return vec2u(clamp(texel, vec2f(0.0), camera.size - 1.0));
}

// Converts a colour to Y, Co, Cg and alpha.
fn to_luma_chroma(color: vec4f) -> vec4f {
    return vec4f(color.rgb * mat3x3f(0.25, 0.5, 0.25, 0.5, 0.0, -0.5, -0.25, 0.5, -0.25), color.a);
}

fn from_luma_chroma(color: vec4f) -> vec4f {
    return vec4f(color.rgb * mat3x3f(1.0, 1.0, -1.0, 1.0, 0.0, 1.0, 1.0, -1.0, -1.0), color.a);
}

// Sums over 3x3 samples.
struct Samples {
    // The samples weighted for this pixel, and more widely for when there is no history.
    narrow: vec4f,
    wide: vec4f,
    weights: vec2f,
    sum: vec4f,
    squares: vec4f,
    lowest: vec4f,
    highest: vec4f,
    // The range of the samples' colours before they are premultiplied, without the empty ones.
    @if(transparent) lowest_straight: vec3f,
    @if(transparent) highest_straight: vec3f,
}

fn gather(sums: ptr<function, Samples>, texel: vec2f, place: vec2f, narrowness: f32) {
    var color = textureLoad(picture, inside(texel), 0);
    @if(encode_srgb) color = vec4f(srgb_to_linear(color.rgb), color.a);
    @if(transparent) if color.a > 0.0 {
        (*sums).lowest_straight = min((*sums).lowest_straight, color.rgb);
        (*sums).highest_straight = max((*sums).highest_straight, color.rgb);
    }
    color = to_luma_chroma(vec4f(color.rgb * color.a, color.a));
    let offset = texel + 0.5 - place;
    let weights = exp(-vec2f(narrowness, 3.0) * dot(offset, offset));
    (*sums).narrow += color * weights.x;
    (*sums).wide += color * weights.y;
    (*sums).weights += weights;
    (*sums).sum += color;
    (*sums).squares += color * color;
    (*sums).lowest = min((*sums).lowest, color);
    (*sums).highest = max((*sums).highest, color);
}

// Adds a row of samples. This is not a loop: wgpu guards every loop with a counter, which stops drivers from unrolling
// it.
fn gather_row(sums: ptr<function, Samples>, texel: vec2f, place: vec2f, narrowness: f32) {
    gather(sums, texel - vec2f(1.0, 0.0), place, narrowness);
    gather(sums, texel, place, narrowness);
    gather(sums, texel + vec2f(1.0, 0.0), place, narrowness);
}

fn gather_square(place: vec2f, narrowness: f32) -> Samples {
    var sums: Samples;
    sums.lowest = vec4f(1e9);
    sums.highest = vec4f(-1e9);
    @if(transparent) {
        sums.lowest_straight = vec3f(1e9);
    }
    gather_row(&sums, floor(place) - vec2f(0.0, 1.0), place, narrowness);
    gather_row(&sums, floor(place), place, narrowness);
    gather_row(&sums, floor(place) + vec2f(0.0, 1.0), place, narrowness);
    return sums;
}

// At the edge of a transparent canvas the samples' box reaches down to black, so a history within it may still be too dark
// for its alpha, or have an earlier colour. This gives it one of the samples' own.
@if(transparent) fn with_edge_color(past: vec4f, sums: Samples) -> vec4f {
    let alpha = saturate(past.a);
    let color = clamp(from_luma_chroma(past).rgb, min(sums.lowest_straight, sums.highest_straight) * alpha, sums.highest_straight * alpha);
    return select(past, to_luma_chroma(vec4f(color, alpha)), sums.lowest.a < 1.0 && sums.highest.a > 0.0);
}

// `nearest` is a texel and its depth.
fn depth_beside(nearest: ptr<function, vec3f>, place: vec2f, step: vec2f) -> f32 {
    let texel = floor(place) + step;
    let depth = gbuffer_depth_at(inside(texel));
    *nearest = select(*nearest, vec3f(texel, depth), depth > (*nearest).z && distance(texel + 0.5, place) < DILATION);
    return depth;
}

// Whether one distance is well beyond another, by more than a slanted surface recedes in a texel.
fn is_beyond(far: f32, near: f32) -> bool {
    return far > near + 3.0 * view_height(near) / camera.size.y;
}

fn distance_of(depth: f32) -> f32 {
    return select(SKY_DISTANCE, -view_position(vec2f(0.5), depth).z, depth > 0.0 || camera.eye.w == 0.0);
}

// The reactive mask of the texels about a place, since they all lend it their colour.
fn reactive_around(place: vec2f) -> f32 {
    let corners = (place.xyxy + vec4f(-0.5, -0.5, 0.5, 0.5)) / camera.size.xyxy;
    return textureSampleLevel(object_motion, linear_sampler, corners.xy, 0.0).a + textureSampleLevel(object_motion, linear_sampler, corners.zw, 0.0).a;
}

fn history_tap(place: vec2f, weight: f32) -> vec4f {
    return textureSampleLevel(history, linear_sampler, place / vec2f(textureDimensions(history)), 0.0) * weight;
}

// Catmull-Rom from five bilinear taps, without its corners.
fn history_at(place: vec2f) -> vec4f {
    let first = floor(place - 0.5) + 0.5;
    let t = place - first;
    let before = -0.5 * t * (1.0 - t) * (1.0 - t);
    let after = -0.5 * t * t * (1.0 - t);
    let inner = 1.0 - before - after;
    let middle = first + t * (0.5 + t * (2.0 - 1.5 * t)) / inner;
    let sides = vec4f(before.x * inner.y, after.x * inner.y, before.y * inner.x, after.y * inner.x);
    let across = history_tap(vec2f(first.x - 1.0, middle.y), sides.x) + history_tap(vec2f(first.x + 2.0, middle.y), sides.y);
    let down = history_tap(vec2f(middle.x, first.y - 1.0), sides.z) + history_tap(vec2f(middle.x, first.y + 2.0), sides.w);
    return (history_tap(middle, inner.x * inner.y) + across + down) / (inner.x * inner.y + dot(sides, vec4f(1.0)));
}

fn resolve(in: Fullscreen) -> Resolved {
    let size = vec2f(textureDimensions(history));
    let zoom = size / camera.size;
    let place = in.position.xy / zoom + camera.jitter;
    var nearest = vec3f(-1.0);
    let own = depth_beside(&nearest, place, vec2f(0.0));
    let across = max(depth_beside(&nearest, place, vec2f(-1.0, 0.0)), depth_beside(&nearest, place, vec2f(1.0, 0.0)));
    let down = max(depth_beside(&nearest, place, vec2f(0.0, -1.0)), depth_beside(&nearest, place, vec2f(0.0, 1.0)));
    _ = depth_beside(&nearest, place, sign(fract(place) - 0.5));

    let motion = motion_with_depth(inside(nearest.xy), nearest.z);
    let previous = in.position.xy + motion.offset * size;
    let before = unpack_state(textureLoad(states, vec2u(clamp(previous, vec2f(0.0), size - 1.0)), 0).xy);
    let is_thin = is_beyond(distance_of(min(across, down)), distance_of(own));
    var now = State(distance_of(nearest.z), select(max(before.lock_frames - 1.0, 0.0), LOCK_FRAMES * zoom.x, is_thin), motion.offset * size, 0.0);

    // What was in front here has either moved away, or is too thin for this frame's samples.
    let has_gone = is_beyond(motion.distance, before.distance);
    let swerve = distance(before.motion, now.motion);
    let is_uncovered = has_gone && swerve > SAME_MOTION;
    let reactive = reactive_around(place);
    let is_missed = has_gone && !is_uncovered && before.lock_frames > 0.0 && reactive == 0.0;
    now.distance = select(now.distance, before.distance, is_missed);

    // A short history has too few samples to fill the pixels of a larger picture.
    let speed = saturate(6.0 * length(now.motion));
    let sums = gather_square(place, NARROWNESS * zoom.x * mix(zoom.x, 1.0, speed));
    let mean = sums.sum / 9.0;
    let deviation = CLIP_WIDTH * sqrt(max(sums.squares / 9.0 - mean * mean, vec4f(0.0)));
    let current = sums.wide / sums.weights.y;
    let kept = to_luma_chroma(history_at(previous));
    let clipped = clamp(kept, max(sums.lowest, min(mean - deviation, current)), min(sums.highest, max(mean + deviation, current)));
    @if(transparent) let past = with_edge_color(select(clipped, kept, is_missed), sums);
    @else let past = select(clipped, kept, is_missed);

    let surprise = length(kept - past) / (length(sums.highest - sums.lowest) + 0.004);
    let is_known = continues.x > 0.0 && all(previous > vec2f(0.0)) && all(previous < size) && !is_uncovered;
    let calm = 1.0 - saturate(2.0 * reactive);
    let trust = f32(is_known) * calm / (1.0 + 7.0 * surprise + 1.5 * swerve);
    let weight = min(before.weight, mix(STILL_WEIGHT, MOVING_WEIGHT, speed)) * trust;
    // The wide mean fills in while little is known.
    let filler = 0.25 * saturate(1.0 - 2.0 * weight) + 1e-4;
    let color = from_luma_chroma((past * weight + sums.narrow + current * filler) / (weight + sums.weights.x + filler));
    // What moves over this pixel will have left it by the next frame.
    now.weight = (weight + sums.weights.x) * calm;
    now.lock_frames *= f32(reactive == 0.0);
    return Resolved(clamp(color, vec4f(0.0), vec4f(vec3f(6e4), 1.0)), pack_state(now));
}

@if(only_color) @fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    return resolve(in).color;
}

@elif(only_state) @fragment
fn fragment(in: Fullscreen) -> @location(0) vec2u {
    return resolve(in).state;
}

@else @fragment
fn fragment(in: Fullscreen) -> Resolved {
    return resolve(in);
}
