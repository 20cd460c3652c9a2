// Each instance is the segment from a point to the next, drawn as a screen-space capsule within a quad.

import engine::camera::{camera, lifted_off_faces};
import engine::fog::fog_before_relative;
import engine::output::to_output;
import package::quad::{quad_corner, overlay_visibility};

struct Point {
    position: vec3f,
    joins_and_slot: u32,
}

struct Line {
    // The transform from the line's space to camera-relative positions.
    rows: mat3x4f,
    color: vec4f,
    // The line's width is the sum of a width in metres and a fraction of the screen's height.
    metres: f32,
    screen: f32,
    is_on_top: vec2f,
}

// `start`, `end`, `before` and `after` each hold a pixel position, and in z the line's radius there in pixels.
struct Varyings {
    @builtin(position) pixel: vec4f,
    @location(0) relative: vec3f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) start: vec4f,
    @location(3) @interpolate(flat, either) end: vec4f,
    // The far ends of the neighbouring segments. w is 0 where there is no neighbour.
    @location(4) @interpolate(flat, either) before: vec4f,
    @location(5) @interpolate(flat, either) after: vec4f,
}

@group(1) @binding(0) var<storage, read> points: array<Point>;
// Each slot's index in `lines`.
@group(1) @binding(1) var<storage, read> line_numbers: array<u32>;
@group(1) @binding(2) var<storage, read> lines: array<Line>;

fn placed(point: Point, line: Line) -> vec3f {
    return vec4f(point.position, 1.0) * line.rows;
}

fn to_clip(relative: vec3f) -> vec4f {
    return camera.relative_to_clip * vec4f(relative, 1.0);
}

// A point's signed distance beyond the near plane, in clip space.
fn near_plane_distance(relative: vec3f) -> f32 {
    let clip = to_clip(relative);
    return clip.w * 0.999 - clip.z;
}

// A segment's end, clipped to the near plane.
fn clip_to_near(end: vec3f, other: vec3f) -> vec3f {
    let ends = vec2f(near_plane_distance(end), near_plane_distance(other));
    return select(end, mix(end, other, saturate(ends.x / min(ends.x - ends.y, -1e-9))), ends.x < 0.0);
}

fn to_screen(relative: vec3f, line: Line) -> vec3f {
    let clip = to_clip(relative);
    let fraction = line.screen + line.metres / (2.0 * camera.clip_to_view[1].y * clip.w);
    return vec3f((vec2f(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * camera.size, fraction * camera.size.y / 2.0);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) number: u32) -> Varyings {
    let start = points[number];
    let end = points[number + 1u];
    let line = lines[line_numbers[start.joins_and_slot >> 2u]];
    let first = placed(start, line);
    let second = placed(end, line);
    var out: Varyings;
    if max(near_plane_distance(first), near_plane_distance(second)) <= 0.0 {
        out.pixel = vec4f(0.0, 0.0, -1.0, 1.0);
        return out;
    }
    let ends = mat2x3f(clip_to_near(first, second), clip_to_near(second, first));
    let has_before = (start.joins_and_slot & 1u) != 0u && near_plane_distance(first) > 0.0;
    let has_after = (end.joins_and_slot & 2u) != 0u && near_plane_distance(second) > 0.0;
    out.color = vec4f(max(line.color.rgb, vec3f(0.0)) / camera.adaptation, 1.0) * saturate(line.color.a);
    out.start = vec4f(to_screen(ends[0], line), line.is_on_top.x);
    out.end = vec4f(to_screen(ends[1], line), 0.0);
    if has_before {
        out.before = vec4f(to_screen(clip_to_near(placed(points[number - 1u], line), first), line), 1.0);
    }
    if has_after {
        out.after = vec4f(to_screen(clip_to_near(placed(points[number + 2u], line), second), line), 1.0);
    }

    let corner = quad_corner(index);
    let along = normalize(out.end.xy - out.start.xy + vec2f(1e-4, 0.0));
    let own = select(out.start, out.end, corner.x > 0.0);
    let margins = vec2f(own.z, max(out.start.z, out.end.z)) + 1.0;
    let pixel = own.xy + mat2x2f(along, vec2f(-along.y, along.x)) * ((corner * 2.0 - 1.0) * margins);
    out.relative = select(ends[0], ends[1], corner.x > 0.0);
    let lifted = to_clip(lifted_off_faces(out.relative));
    let depth = mix(min(lifted.z / max(lifted.w, 1e-9), 0.9999), 0.9999, line.is_on_top.x);
    out.pixel = vec4f((pixel / camera.size * 2.0 - 1.0) * vec2f(1.0, -1.0), depth, 1.0) * to_clip(out.relative).w;
    return out;
}

// A pixel's signed distance to a capsule, and the capsule's radius at the nearest point.
fn capsule_distance(pixel: vec2f, start: vec3f, end: vec3f) -> vec2f {
    let span = end.xy - start.xy;
    let nearest = mix(start, end, saturate(dot(pixel - start.xy, span) / max(dot(span, span), 1e-8)));
    return vec2f(distance(pixel, nearest.xy) - max(nearest.z, 0.5), nearest.z);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let own = capsule_distance(in.pixel.xy, in.start.xyz, in.end.xyz);
    // At a join, the nearer segment draws a pixel, or the earlier on a tie, so a translucent line is not blended twice.
    let goes_to_earlier = in.before.w > 0.0 && capsule_distance(in.pixel.xy, in.before.xyz, in.start.xyz).x <= own.x + 1e-3;
    let goes_to_later = in.after.w > 0.0 && capsule_distance(in.pixel.xy, in.end.xyz, in.after.xyz).x + 1e-3 < own.x;
    if own.x >= 0.5 || goes_to_earlier || goes_to_later {
        discard;
    }
    let color = in.color * saturate(0.5 - own.x) * saturate(2.0 * own.y);
    let fog_term = mix(fog_before_relative(in.relative), vec4f(0.0, 0.0, 0.0, 1.0), in.start.w);
    return to_output(vec4f(color.rgb * fog_term.a + fog_term.rgb * color.a, color.a), in.pixel.xy) * overlay_visibility(in.pixel);
}
