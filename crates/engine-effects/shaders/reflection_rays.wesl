// Marches one ray from the top left pixel of each 2x2 block. Alpha is the confidence, and colour is the hit's light
// times alpha.

import engine::ambient::sky_light;
import engine::brdf::PI;
import engine::camera::{camera, relative_position, relative_towards_viewer, view_position};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_normal_at, gbuffer_surface_at};
import engine::picture::picture_at;
import package::reflection_texels::is_glossy;

// x is the number of steps along a ray.
@group(1) @binding(0) var<uniform> march: vec4f;

const BISECTIONS = 5;

// How far behind a surface a ray may be and still hit it, as a fraction of the surface's distance.
const THICKNESS = 0.02;

// Hits fade out within this fraction of the screen from its edge.
const EDGE_FADE = 0.06;

// Firefly suppression, for dielectrics (x) and metals (y). A lobe has too few rays to average a hit that is brighter
// than its own pixel by more than `CONTRAST` over GGX's alpha. Such a ray gets less confidence, which leaves the rest
// to the lighting. `MIN_BRIGHTNESS` is added to the pixel, since a metal may be black until it reflects something.
const CONTRAST = vec2f(5.0, 2.0);
const MIN_BRIGHTNESS = vec2f(0.002, 0.25);

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// Samples GGX's visible normals, by a spherical cap (Dupuy and Benyoub, 2023).
fn sample_visible_normal(normal: vec3f, viewer: vec3f, alpha: f32, random: vec2f) -> vec3f {
    let side = normalize(cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.6)));
    let frame = mat3x3f(side, cross(normal, side), normal);
    let stretch = vec3f(alpha, alpha, 1.0);
    let stretched = normalize(viewer * frame * stretch);
    let height = 1.0 - random.x * (1.0 + stretched.z);
    let around = vec2f(cos(2.0 * PI * random.y), sin(2.0 * PI * random.y)) * sqrt(saturate(1.0 - height * height));
    return normalize(frame * ((vec3f(around, height) + stretched) * stretch));
}

// A clip-space position as UV and depth, in which a ray is a straight line.
fn to_screen(clip: vec4f) -> vec3f {
    return clip.xyz / clip.w * vec3f(0.5, -0.5, 1.0) + vec3f(0.5, 0.5, 0.0);
}

fn pixel_of(screen_position: vec3f) -> vec2u {
    return vec2u(clamp(screen_position.xy * camera.size, vec2f(0.0), camera.size - 1.0));
}

fn is_behind(screen_position: vec3f) -> bool {
    return gbuffer_depth_at(pixel_of(screen_position)) > screen_position.z;
}

fn weighted_hit(light: vec3f, screen_position: vec3f, limit: f32) -> vec4f {
    let inside = saturate(min(screen_position.xy, 1.0 - screen_position.xy) / EDGE_FADE);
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
    // Each of 4x4 texels samples another stratum of the lobe, and the blur averages them. Under TAA, each frame does
    // too.
    let cell = f32(((texel.x + texel.y * 2u) % 4u) * 4u + texel.y % 4u);
    let random = fract(vec2f((cell + fract(0.5 + camera.phase)) / 16.0, cell * 0.381966 + 3.0 * camera.phase));
    let direction = reflect(-viewer, sample_visible_normal(surface.normal, viewer, surface.roughness * surface.roughness, random * vec2f(0.9, 1.0)));
    if dot(direction, surface.normal) <= 0.0 {
        return vec4f(0.0);
    }

    // The ray ends at the near plane or at its vanishing point, or at the screen's edge if that comes first.
    let distance = -view_position(vec2f(0.5), depth).z;
    let near = camera.relative_to_clip * vec4f(relative + surface.normal * (0.003 * abs(distance)), 1.0);
    let along = camera.relative_to_clip * vec4f(direction, 0.0);
    let start = to_screen(near);
    let whole = to_screen(near + along * min((near.w - near.z) / max(along.z - along.w, 1e-9), 1e3 * abs(distance))) - start;
    let to_edges = (step(vec2f(0.0), whole.xy) - start.xy) / select(whole.xy, vec2f(1e-9), whole.xy == vec2f(0.0));
    let fraction = min(min(to_edges.x, to_edges.y), 1.0);
    let ray_span = whole * fraction;

    let own = picture_at((vec2f(texel * 2u) + 0.5) / camera.size).rgb;
    let limits = (max(own.r, max(own.g, own.b)) + MIN_BRIGHTNESS) * CONTRAST / max(surface.roughness * surface.roughness, 1e-4);
    let limit = mix(limits.x, limits.y, surface.metallic);
    var before = 0.0;
    var was_behind = false;
    // The ray's last unoccluded position, and whether the sky was behind it there.
    var seen = start;
    var was_before_sky = false;
    let offset = fract(cell * 0.618034 + 5.0 * camera.phase);
    for (var count = 1.0; count <= march.x; count += 1.0) {
        // Steps lengthen along the ray, since contact reflections matter most.
        let even = min((count + offset - 0.5) / (march.x - 0.5), 1.0);
        let now = even * (0.3 + 0.7 * even);
        let depth_there = gbuffer_depth_at(pixel_of(start + ray_span * now));
        let has_passed = depth_there > start.z + ray_span.z * now;
        if has_passed && !was_behind {
            var span = vec2f(before, now);
            for (var halving = 0; halving < BISECTIONS; halving++) {
                let middle = (span.x + span.y) / 2.0;
                span = select(vec2f(middle, span.y), vec2f(span.x, middle), is_behind(start + ray_span * middle));
            }
            let screen_position = start + ray_span * span.y;
            let surface_distance = -view_position(screen_position.xy, gbuffer_depth_at(pixel_of(screen_position))).z;
            let gap = -view_position(screen_position.xy, start.z + ray_span.z * span.x).z - surface_distance;
            if gap < THICKNESS * abs(surface_distance) && dot(gbuffer_normal_at(pixel_of(screen_position)), direction) < 0.0 {
                return weighted_hit(picture_at((vec2f(pixel_of(screen_position)) + 0.5) / camera.size).rgb, screen_position, limit);
            }
        }
        before = now;
        was_behind = has_passed;
        seen = select(start + ray_span * now, seen, has_passed);
        was_before_sky = select(depth_there == 0.0, was_before_sky, has_passed);
    }
    // The ray sees the sky if it has left by a window, or has run its whole length.
    let has_escaped = was_before_sky && (was_behind || fraction == 1.0);
    return select(vec4f(0.0), weighted_hit(sky_light(direction, surface.roughness / 2.0), seen, limit), has_escaped);
}
