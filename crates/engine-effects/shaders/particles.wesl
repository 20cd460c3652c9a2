// Stateless particles of six vertices each. A particle's position follows from its emission batch, serial number and
// age.

import engine::ambient::ambient_light_of;
import engine::arrival::{local_arrival_relative, local_entries_relative, sun_arrival_relative, sun_count};
import engine::brdf::PI;
import engine::camera::{camera, relative_distance, relative_towards_viewer};
import engine::environment::linear_sampler;
import engine::fog::fog_before_relative;
import engine::output::to_output;
import engine::snapshot::opaque_distance;
import engine::surface::Surface;
import package::quad::{quad_corner, premultiplied};

const KEYS = 8;

// An emission batch: the first particle's position and age, and the step in each from one particle to the next.
struct EmissionBatch {
    position: vec3f,
    age: f32,
    step: vec3f,
    interval: f32,
    x_axis: vec3f,
    first: u32,
    y_axis: vec3f,
    serial: u32,
    z_axis: vec4f,
}

struct Emitter {
    colors: array<vec4f, KEYS>,
    sizes: array<vec4f, 2>,
    lifetime: vec2f,
    speed: vec2f,
    area: vec3f,
    // The cosine of the emission cone's half angle.
    spread: f32,
    gravity: vec3f,
    drag: f32,
    frames: vec2f,
    // The number of colour keys, and of size keys.
    keys: vec2u,
    // The start and end of this emitter's range in `batches`.
    batches: vec2u,
    spin: f32,
    stretch: f32,
    softness: f32,
    // 0 for additive blending, and 1 for alpha blending.
    coverage: f32,
    is_dot: f32,
    is_premultiplied: f32,
}

struct Varyings {
    @builtin(position) pixel: vec4f,
    @location(0) relative: vec3f,
    @location(1) color: vec4f,
    @location(2) uv: vec2f,
}

@group(1) @binding(0) var<uniform> emitter: Emitter;
@group(1) @binding(1) var<storage, read> batches: array<EmissionBatch>;
@group(1) @binding(2) var image: texture_2d<f32>;

// Four random numbers from 0 to 1, by the pcg4d hash (Jarzynski and Olano, 2020).
fn random(serial: u32, stream: u32) -> vec4f {
    var v = vec4u(serial, stream, 17u, 91u) * 1664525u + 1013904223u;
    for (var iteration = 0; iteration < 2; iteration++) {
        v.x += v.y * v.w;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v.w += v.y * v.z;
        v ^= v >> vec4u(16u);
    }
    return vec4f(v >> vec4u(8u)) / 16777216.0;
}

fn batch_of(particle: u32) -> EmissionBatch {
    var span = emitter.batches;
    while span.y - span.x > 1u {
        let middle = (span.x + span.y) / 2u;
        span = select(vec2u(span.x, middle), vec2u(middle, span.y), batches[middle].first <= particle);
    }
    return batches[span.x];
}

// The distances covered in a time, under linear drag, per unit of initial speed (x) and per unit of acceleration (y).
fn travel(seconds: f32) -> vec2f {
    let x = emitter.drag * seconds;
    if x < 0.05 {
        return vec2f(seconds * (1.0 - x / 2.0 + x * x / 6.0), seconds * seconds * (0.5 - x / 6.0 + x * x / 24.0));
    }
    let coasted = (1.0 - exp(-x)) / emitter.drag;
    return vec2f(coasted, (seconds - coasted) / emitter.drag);
}

fn size_key(key: u32) -> f32 {
    return emitter.sizes[key / 4u][key % 4u];
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let batch = batch_of(index / 6u);
    let number = index / 6u - batch.first;
    let a = random(batch.serial + number, 0u);
    let b = random(batch.serial + number, 1u);
    let age = max(batch.age - batch.interval * f32(number), 0.0);
    let life = age / mix(emitter.lifetime.x, emitter.lifetime.y, a.x);
    var out: Varyings;
    if life >= 1.0 {
        out.pixel = vec4f(0.0, 0.0, -1.0, 1.0);
        return out;
    }

    let axes = mat3x3f(batch.x_axis, batch.y_axis, batch.z_axis.xyz);
    let cos_theta = mix(1.0, emitter.spread, a.y);
    let around = vec2f(cos(2.0 * PI * a.z), sin(2.0 * PI * a.z)) * sqrt(saturate(1.0 - cos_theta * cos_theta));
    let launch = axes * vec3f(around.x, cos_theta, around.y) * mix(emitter.speed.x, emitter.speed.y, a.w);
    let displacement = travel(age);
    let center = batch.position + batch.step * f32(number) + axes * ((b.xyz - 0.5) * emitter.area) + launch * displacement.x + emitter.gravity * displacement.y;

    let key_position = life * vec2f(emitter.keys - 1u);
    let key = vec2u(key_position);
    let next = min(key + 1u, emitter.keys - 1u);
    out.color = mix(emitter.colors[key.x], emitter.colors[next.x], fract(key_position.x));
    let size = mix(size_key(key.y), size_key(next.y), fract(key_position.y));

    // The quad faces the camera. `up` is the direction of the texture's top in the view plane.
    let across = mat2x3f(camera.view_to_world[0].xyz, camera.view_to_world[1].xyz);
    let angle = select(0.0, 2.0 * PI * b.w + emitter.spin * (2.0 * fract(b.w * 64.0) - 1.0) * age, emitter.spin > 0.0);
    var up = vec2f(sin(angle), cos(angle));
    var height = size;
    if emitter.stretch > 0.0 {
        let velocity = launch * exp(-emitter.drag * age) + emitter.gravity * displacement.x;
        let viewer = relative_towards_viewer(center);
        let view_velocity = (velocity - viewer * dot(velocity, viewer)) * across;
        up = normalize(view_velocity + vec2f(0.0, 1e-6));
        height += length(view_velocity) * emitter.stretch;
    }
    let corner = quad_corner(index);
    out.relative = center + across * (vec2f(up.y, -up.x) * (corner.x - 0.5) * size + up * (0.5 - corner.y) * height);
    out.pixel = camera.relative_to_clip * vec4f(out.relative, 1.0);
    let frame = floor(life * emitter.frames.x * emitter.frames.y);
    let row = floor((frame + 0.5) / emitter.frames.x);
    out.uv = mix((corner + vec2f(frame - row * emitter.frames.x, row)) / emitter.frames, corner, emitter.is_dot);
    return out;
}

// The radiance that a white particle sends to the viewer. Light from light sources is scattered isotropically.
@if(lit) fn scattered(relative: vec3f, pixel: vec2f) -> vec3f {
    var front: Surface;
    front.base_color = vec3f(1.0);
    front.roughness = 1.0;
    front.occlusion = 1.0;
    front.receives_shadow = true;
    front.normal = relative_towards_viewer(relative);
    var back = front;
    back.normal = -front.normal;
    var direct = vec3f(0.0);
    for (var sun = 0u; sun < sun_count(); sun++) {
        direct += sun_arrival_relative(sun, front, relative).illuminance + sun_arrival_relative(sun, back, relative).illuminance;
    }
    let entries = local_entries_relative(relative, pixel);
    for (var entry = entries.x; entry < entries.y; entry++) {
        direct += local_arrival_relative(entry, front, relative).illuminance + local_arrival_relative(entry, back, relative).illuminance;
    }
    return direct / (2.0 * PI) + ambient_light_of(front, relative, pixel).radiance;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let dot_coverage = 1.0 - smoothstep(0.0, 0.5, distance(in.uv, vec2f(0.5)));
    var color = premultiplied(textureSample(image, linear_sampler, in.uv), emitter.is_premultiplied);
    color *= vec4f(in.color.rgb, 1.0) * saturate(in.color.a) * mix(1.0, dot_coverage, emitter.is_dot);
    @if(soft) {
        let depth = relative_distance(in.relative);
        color *= saturate(min(opaque_distance(in.pixel.xy) - depth, depth) / emitter.softness);
    }
    if color.a <= 0.0 {
        discard;
    }
    @if(lit) let light = color.rgb * scattered(in.relative, in.pixel.xy);
    @else let light = color.rgb * camera.exposure;
    let fog_term = fog_before_relative(in.relative);
    let coverage = color.a * emitter.coverage;
    return to_output(vec4f(min(light, vec3f(65000.0)) * fog_term.a + fog_term.rgb * coverage, coverage), in.pixel.xy);
}
