// Marches one ray from the top left of each four pixels. Colour is what it met, times alpha, which is how sure it is.

import engine::ambient::sky_light;
import engine::brdf::PI;
import engine::camera::{camera, relative_position, relative_towards_viewer, view_position};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_normal_at, gbuffer_surface_at};
import engine::picture::picture_at;
import package::reflection_texels::is_glossy;

// The steps of a ray are in x.
@group(1) @binding(0) var<uniform> march: vec4f;

const BISECTIONS = 5;

// How far behind a surface a ray may be and still meet it, as a share of the distance.
const THICKNESS = 0.02;

// A hit counts for less within this share of the picture from its edge.
const EDGE = 0.06;

// A lobe has too few rays to average what is more than this many times as bright as its own pixel, over GGX's alpha. Such a ray
// counts for less, and leaves the rest to the lighting. A metal may be black until it reflects something.
const CONTRAST = vec2f(5.0, 2.0);
const DARKEST = vec2f(0.002, 0.25);

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// One of GGX's visible normals, by a spherical cap (Dupuy and Benyoub, 2023).
fn microfacet(normal: vec3f, viewer: vec3f, alpha: f32, random: vec2f) -> vec3f {
    let side = normalize(cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.6)));
    let frame = mat3x3f(side, cross(normal, side), normal);
    let stretch = vec3f(alpha, alpha, 1.0);
    let stretched = normalize(viewer * frame * stretch);
    let height = 1.0 - random.x * (1.0 + stretched.z);
    let around = vec2f(cos(2.0 * PI * random.y), sin(2.0 * PI * random.y)) * sqrt(saturate(1.0 - height * height));
    return normalize(frame * ((vec3f(around, height) + stretched) * stretch));
}

// As UV and depth, in which a ray is straight.
fn on_screen(clip: vec4f) -> vec3f {
    return clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

fn pixel_of(place: vec3f) -> vec2u {
    return vec2u(clamp(place.xy * camera.size, vec2f(0.0), camera.size - 1.0));
}

fn is_behind(place: vec3f) -> bool {
    return gbuffer_depth_at(pixel_of(place)) > place.z;
}

fn met(light: vec3f, place: vec3f, limit: f32) -> vec4f {
    let inside = saturate(min(place.xy, 1.0 - place.xy) / EDGE);
    return vec4f(light, 1.0) * (inside.x * inside.y * limit / max(limit, max(light.r, max(light.g, light.b))));
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = vec2u(in.position.xy);
    let depth = gbuffer_depth_at(texel * 2u);
    let surface = gbuffer_surface_at(texel * 2u);
    if depth == 0.0 || !is_glossy(surface) {
        return vec4f(0.0);
    }
    let relative = relative_position((vec2f(texel * 2u) + 0.5) / camera.size, depth);
    let viewer = relative_towards_viewer(relative);
    // Each of 4x4 texels takes another part of the lobe, and the blur takes their mean. Under TAA, so does each frame.
    let cell = f32(((texel.x + texel.y * 2u) % 4u) * 4u + texel.y % 4u);
    let random = fract(vec2f((cell + fract(0.5 + camera.phase)) / 16.0, cell * 0.381966 + 3.0 * camera.phase));
    let direction = reflect(-viewer, microfacet(surface.normal, viewer, surface.roughness * surface.roughness, random * vec2f(0.9, 1.0)));
    if dot(direction, surface.normal) <= 0.0 {
        return vec4f(0.0);
    }

    // It ends at the near plane or at its vanishing point, and before that at the picture's edge.
    let distance = -view_position(vec2f(0.5), depth).z;
    let near = camera.relative_to_clip * vec4f(relative + surface.normal * (0.003 * abs(distance)), 1.0);
    let along = camera.relative_to_clip * vec4f(direction, 0.0);
    let start = on_screen(near);
    let whole = on_screen(near + along * min((near.w - near.z) / max(along.z - along.w, 1e-9), 1e3 * abs(distance))) - start;
    let to_edges = (step(vec2f(0.0), whole.xy) - start.xy) / select(whole.xy, vec2f(1e-9), whole.xy == vec2f(0.0));
    let share = min(min(to_edges.x, to_edges.y), 1.0);
    let way = whole * share;

    let own = picture_at((vec2f(texel * 2u) + 0.5) / camera.size).rgb;
    let limits = (max(own.r, max(own.g, own.b)) + DARKEST) * CONTRAST / max(surface.roughness * surface.roughness, 1e-4);
    let limit = mix(limits.x, limits.y, surface.metallic);
    var before = 0.0;
    var was_behind = false;
    // The last place where it was in sight, and whether the sky was behind it there.
    var seen = start;
    var was_before_sky = false;
    let offset = fract(cell * 0.618034 + 5.0 * camera.phase);
    for (var count = 1.0; count <= march.x; count += 1.0) {
        // Steps lengthen, since what touches a surface matters most.
        let even = min((count + offset - 0.5) / (march.x - 0.5), 1.0);
        let now = even * (0.3 + 0.7 * even);
        let depth_there = gbuffer_depth_at(pixel_of(start + way * now));
        let has_passed = depth_there > start.z + way.z * now;
        if has_passed && !was_behind {
            var span = vec2f(before, now);
            for (var halving = 0; halving < BISECTIONS; halving++) {
                let middle = (span.x + span.y) / 2.0;
                span = select(vec2f(middle, span.y), vec2f(span.x, middle), is_behind(start + way * middle));
            }
            let place = start + way * span.y;
            let wall = -view_position(place.xy, gbuffer_depth_at(pixel_of(place))).z;
            let gap = -view_position(place.xy, start.z + way.z * span.x).z - wall;
            if gap < THICKNESS * abs(wall) && dot(gbuffer_normal_at(pixel_of(place)), direction) < 0.0 {
                return met(picture_at((vec2f(pixel_of(place)) + 0.5) / camera.size).rgb, place, limit);
            }
        }
        before = now;
        was_behind = has_passed;
        seen = select(start + way * now, seen, has_passed);
        was_before_sky = select(depth_there == 0.0, was_before_sky, has_passed);
    }
    // It has gone out by a window, or all the way.
    let has_escaped = was_before_sky && (was_behind || share == 1.0);
    return select(vec4f(0.0), met(sky_light(direction, surface.roughness / 2.0), seen, limit), has_escaped);
}
