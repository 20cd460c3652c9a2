// GTAO (Jimenez and others, 2016), from distances alone, at half size.

import engine::brdf::PI;
import engine::camera::{camera, view_height};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::occlusion::{NOTHING, pack_occlusion};
import engine::surface::normalize_or;

struct Search {
    // The search radius is the lesser of these two: in metres, and as a share of the picture's height.
    metres: f32,
    share: f32,
    slices: f32,
    steps: f32,
}

@group(1) @binding(0) var<uniform> search: Search;
@group(1) @binding(1) var distances: texture_2d<u32>;

// The sine of the lowest horizon that counts, which keeps the steps of depth from shading a flat surface.
const LOWEST_HORIZON = 0.03;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// A texel's position in view space. Beyond the picture's edge, it is as far away as where nothing was drawn.
fn point_at(texel: vec2f) -> vec3f {
    let inside = clamp(texel, vec2f(0.0), ceil(camera.size / 2.0) - 1.0);
    let distance = select(NOTHING, bitcast<f32>(textureLoad(distances, vec2u(inside), 0).x), all(inside == texel));
    let scale = vec2f(camera.clip_to_view[0].x, -camera.clip_to_view[1].y);
    let across = ((texel * 4.0 + 1.0) / camera.size - 1.0) * scale + camera.clip_to_view[3].xy;
    return vec3f(across * select(1.0, distance, camera.eye.w > 0.0), -distance);
}

// The step to the next texel on the same surface, which is the nearer of the two neighbours.
fn slope(texel: vec2f, center: vec3f, step: vec2f) -> vec3f {
    let after = point_at(texel + step) - center;
    let before = center - point_at(texel - step);
    return select(before, after, abs(after.z) < abs(before.z));
}

// The cosine of the angle from the viewer at which a texel's surface stands. Out of reach, it sinks to `lowest`.
fn horizon(texel: vec2f, center: vec3f, normal: vec3f, viewer: vec3f, reach: f32, lowest: f32) -> f32 {
    let offset = point_at(texel) - center;
    let nearness = inverseSqrt(max(dot(offset, offset), 1e-30));
    let weight = saturate(2.0 - 2.0 / (nearness * reach)) * f32(dot(offset, normal) * nearness > LOWEST_HORIZON);
    return mix(lowest, dot(offset, viewer) * nearness, weight);
}

// Over the arc of a slice between two horizons, given as cosines: the cosine-weighted direction along the slice and
// towards the viewer, and the cosine-weighted area. `n` is the sine and the cosine of the normal's angle.
fn arc(c: vec2f, n: vec2f) -> vec3f {
    let side = vec2f(-1.0, 1.0);
    let s = sqrt(saturate(1.0 - c * c)) * side;
    let along = n.y * s * s * s + n.x * (2.0 - 3.0 * c + c * c * c);
    let towards = n.y * (1.0 - c * c * c) + n.x * s * s * s;
    let area = n.y * s * s + n.x * (acos(c) * side - s * c);
    return vec3f((along.x + along.y) / 3.0, (towards.x + towards.y) / 3.0, (area.x + area.y) / 2.0);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec2u {
    let texel = floor(in.position.xy);
    let center = point_at(texel);
    if center.z <= -NOTHING {
        return pack_occlusion(NOTHING, vec4f(0.0, 0.0, 0.0, 1.0));
    }
    let viewer = select(vec3f(0.0, 0.0, 1.0), normalize(-center), camera.eye.w > 0.0);
    let down = normalize_or(slope(texel, center, vec2f(0.0, 1.0)), vec3f(0.0));
    let normal = normalize_or(cross(down, normalize_or(slope(texel, center, vec2f(1.0, 0.0)), vec3f(0.0))), viewer);
    let height = view_height(-center.z);
    let reach = min(search.metres, search.share * height);
    let reach_in_texels = min(reach / height, 1.0) * camera.size.y / 2.0;
    // Each of 4x4 texels turns and steps differently, and the blur takes their mean. Under TAA, so does each frame.
    let cell = vec2u(texel) % 4u;
    let turn = f32(((cell.x + cell.y * 2u) % 4u) * 4u + cell.y);

    var open = vec4f(0.0);
    var whole = vec4f(0.0);
    for (var slice = 0.0; slice < search.slices; slice += 1.0) {
        let angle = (slice + (turn + fract(0.5 + 2.0 * camera.phase)) / 16.0) / search.slices * PI;
        let on_screen = vec3f(cos(angle), sin(angle), 0.0);
        let along = normalize(on_screen - viewer * dot(on_screen, viewer));
        let projected = vec2f(dot(normal, along), max(dot(normal, viewer), 1e-4));
        let n = normalize(projected);
        let lowest = vec2f(n.x, -n.x);
        // By the golden ratio, neighbouring directions step most unlike each other.
        let phase = fract((slice * 16.0 + turn) * 0.618034 + camera.phase);
        var horizons = lowest;
        for (var step = 0.0; step < search.steps; step += 1.0) {
            let t = (step + phase) / search.steps;
            let offset = round(vec2f(on_screen.x, -on_screen.y) * (1.0 + t * t * reach_in_texels));
            let before = horizon(texel - offset, center, normal, viewer, reach, lowest.x);
            let after = horizon(texel + offset, center, normal, viewer, reach, lowest.y);
            horizons = max(horizons, vec2f(before, after));
        }
        let seen = arc(clamp(horizons, vec2f(-1.0), vec2f(1.0)), n) * length(projected);
        let possible = arc(clamp(lowest, vec2f(-1.0), vec2f(1.0)), n) * length(projected);
        open += vec4f(along * seen.x + viewer * seen.y, seen.z);
        whole += vec4f(along * possible.x + viewer * possible.y, possible.z);
    }
    // Against what the same slices would see with nothing in the way, an open surface has no noise at all.
    let lean = normalize_or(open.xyz, normal) - normalize_or(whole.xyz, normal);
    return pack_occlusion(-center.z, vec4f((camera.view_to_world * vec4f(lean, 0.0)).xyz, open.w / max(whole.w, 1e-6)));
}
