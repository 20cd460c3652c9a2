// Ground-truth ambient occlusion (Jimenez and others, 2016), from depth alone, at half size.

import engine::brdf::PI;
import engine::camera::{camera, view_position};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::gbuffer_depth_at;
import engine::surface::normalize_or;

struct Search {
    // The reach is the first of these in metres, and the second as a share of the picture's height.
    metres: f32,
    share: f32,
    slices: f32,
    steps: f32,
}

@group(1) @binding(0) var<uniform> search: Search;

// The sine of the lowest horizon that counts, which keeps the steps of depth from shading a flat surface.
const LOWEST_HORIZON = 0.03;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// In view space. Where there is nothing, or the picture has ended, w is 0.
fn point_at(pixel: vec2f) -> vec4f {
    let inside = clamp(floor(pixel), vec2f(0.0), camera.size - 1.0);
    let depth = gbuffer_depth_at(vec2u(inside));
    return vec4f(view_position((inside + 0.5) / camera.size, max(depth, 1e-9)), f32(depth > 0.0 && all(inside == floor(pixel))));
}

// The step to the next pixel on the same surface, which is the nearer of the two neighbours.
fn slope(pixel: vec2f, center: vec3f, step: vec2f) -> vec3f {
    let after = point_at(pixel + step);
    let before = point_at(pixel - step);
    let takes_after = before.w == 0.0 || (after.w > 0.0 && abs(after.z - center.z) < abs(before.z - center.z));
    return select(center - before.xyz, after.xyz - center, takes_after);
}

// The cosine of the angle from the viewer at which a pixel's surface stands. Out of reach, it sinks to `lowest`.
fn horizon(pixel: vec2f, center: vec3f, normal: vec3f, viewer: vec3f, reach: f32, lowest: f32) -> f32 {
    let point = point_at(pixel);
    let distance = max(length(point.xyz - center), 1e-20);
    let direction = (point.xyz - center) / distance;
    let weight = point.w * saturate(2.0 - 2.0 * distance / reach) * f32(dot(direction, normal) > LOWEST_HORIZON);
    return mix(lowest, dot(direction, viewer), weight);
}

// Over the arc of a slice between two angles from the viewer: the cosine-weighted direction along the slice and
// towards the viewer, and the cosine-weighted area. The normal lies at the angle n.
fn arc(h: vec2f, n: f32) -> vec3f {
    let area = cos(n) + 2.0 * h * sin(n) - cos(2.0 * h - n);
    let along = 6.0 * sin(h - n) - sin(3.0 * h - n) - 3.0 * sin(h + n) + 8.0 * sin(n);
    let towards = 4.0 * cos(n) - cos(3.0 * h - n) - 3.0 * cos(h + n);
    return vec3f((along.x + along.y) / 12.0, (towards.x + towards.y) / 12.0, (area.x + area.y) / 4.0);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let pixel = floor(in.position.xy) * 2.0 + 0.5;
    let center = point_at(pixel);
    if center.w == 0.0 {
        return vec4f(vec3f(127.0 / 255.0), 1.0);
    }
    let viewer = select(vec3f(0.0, 0.0, 1.0), normalize(-center.xyz), camera.eye.w > 0.0);
    let normal = normalize_or(cross(slope(pixel, center.xyz, vec2f(0.0, 1.0)), slope(pixel, center.xyz, vec2f(1.0, 0.0))), viewer);
    let height = 2.0 * camera.clip_to_view[1].y * select(1.0, -center.z, camera.eye.w > 0.0);
    let reach = search.metres + search.share * height;
    let reach_in_pixels = min(reach / height, 1.0) * camera.size.y;
    // Each of 4x4 texels turns and steps differently, and the blur takes their mean.
    let cell = vec2u(in.position.xy) % 4u;
    let turn = (f32(((cell.x + cell.y * 2u) % 4u) * 4u + cell.y) + 0.5) / 16.0;
    let phase = fract(f32(cell.x * 4u + cell.y) * 0.618034);

    var open = vec4f(0.0);
    var whole = vec4f(0.0);
    for (var slice = 0.0; slice < search.slices; slice += 1.0) {
        let angle = (slice + turn) / search.slices * PI;
        let on_screen = vec3f(cos(angle), sin(angle), 0.0);
        let along = normalize(on_screen - viewer * dot(on_screen, viewer));
        let projected = vec2f(dot(normal, along), max(dot(normal, viewer), 1e-4));
        let n = atan2(projected.x, projected.y);
        let lowest = cos(n + vec2f(-PI, PI) / 2.0);
        var horizons = lowest;
        for (var step = 0.0; step < search.steps; step += 1.0) {
            let t = (step + fract(phase + slice * 0.37)) / search.steps;
            let offset = vec2f(on_screen.x, -on_screen.y) * (1.5 + t * t * reach_in_pixels);
            let before = horizon(pixel - offset, center.xyz, normal, viewer, reach, lowest.x);
            let after = horizon(pixel + offset, center.xyz, normal, viewer, reach, lowest.y);
            horizons = max(horizons, vec2f(before, after));
        }
        let seen = arc(acos(clamp(horizons, vec2f(-1.0), vec2f(1.0))) * vec2f(-1.0, 1.0), n) * length(projected);
        let possible = arc(n + vec2f(-PI, PI) / 2.0, n) * length(projected);
        open += vec4f(along * seen.x + viewer * seen.y, seen.z);
        whole += vec4f(along * possible.x + viewer * possible.y, possible.z);
    }
    // Against what the same slices would see with nothing in the way, an open surface has no noise at all.
    let lean = normalize_or(open.xyz, normal) - normalize_or(whole.xyz, normal);
    return vec4f(((camera.view_to_world * vec4f(lean, 0.0)).xyz + 1.0) * (127.0 / 255.0), open.w / max(whole.w, 1e-6));
}
