// Nested grids of probes, and their light at a point.
//
// A probe is a tile of `probe_atlas`:
//   7x7   diffuse light     Both are octahedral, with the outer texels' centres on the fold. Alpha is the share of
//   7x7   glossy light      `sky_light` that arrives, and colour is what to add to that.
//   1x7   4 planes, and how far it was moved off its grid point, in cells
//
// A probe lights only what is in front of all of its planes, which are the walls around it. All zeros light nothing.

import engine::ambient::sky_light;
import engine::environment::linear_sampler;
import engine::octahedron::to_octahedron;

struct ProbeGrid {
    // Where its lowest probe is, relative to the camera.
    corner: vec3f,
    spacing: f32,
    size: vec3u,
    first: u32,
    // Where the lowest probe is stored. A grid that moves wraps around.
    scroll: vec3u,
    // It fades out towards these, in cells.
    low: vec3f,
    high: vec3f,
}

struct ProbeField {
    // The finest comes first.
    grids: array<ProbeGrid, 4>,
    count: u32,
    // From what the atlas holds to exposed light.
    scale: f32,
    // How far it has taken over from the sky.
    presence: f32,
    rows: f32,
}

@group(0) @binding(32) var<uniform> probe_field: ProbeField;
@group(0) @binding(33) var probe_atlas: texture_2d<f32>;

const PROBES_IN_ROW = 128u;
const PROBE_TILE = vec2u(15u, 7u);
const DIFFUSE_COLUMN = 0u;
const GLOSSY_COLUMN = 7u;
const SITE_COLUMN = 14u;
const OFFSET_TEXEL = 4u;

// The roughness whose lobe is as wide as a texel of glossy light.
const GLOSSY_ROUGHNESS = 0.5;

// A cell whose probes weigh less than this in all gives way to the next attempt.
const ENOUGH_WEIGHT = 0.015;

// These are in cells.
const FADE_WIDTH = 1.5;
const PLANE_SOFTNESS = 0.15;
const NORMAL_BIAS = 0.06;
const VIEW_BIAS = 0.08;
const RETREAT = 0.35;

// The eight probes of a cell, with their weights.
struct ProbeCell {
    near: vec4u,
    far: vec4u,
    near_weights: vec4f,
    far_weights: vec4f,
}

struct ProbeBlend {
    first: ProbeCell,
    second: ProbeCell,
    has_second: bool,
    // The share that is left to the open sky.
    sky: f32,
}

fn probe_tile(index: u32) -> vec2u {
    return vec2u(index % PROBES_IN_ROW, index / PROBES_IN_ROW);
}

// What each axis adds to the index of a grid's probe.
fn probe_strides(grid: ProbeGrid, cell: vec3u) -> vec3u {
    let stored = cell + grid.scroll;
    return select(stored, stored - grid.size, stored >= grid.size) * vec3u(1u, grid.size.x, grid.size.x * grid.size.y) + vec3u(grid.first, 0u, 0u);
}

fn site_texel(index: u32, texel: u32) -> vec4f {
    return textureLoad(probe_atlas, probe_tile(index) * PROBE_TILE + vec2u(SITE_COLUMN, texel), 0);
}

fn may_cut(plane: vec4f, margin: f32) -> bool {
    return margin > 0.0 && any(plane.xyz != vec3f(0.0));
}

// How much a probe counts at an offset from its grid point.
fn probe_weight(index: u32, offset: vec3f, normal: vec3f) -> f32 {
    let point = vec4f(offset, 1.0);
    // Most probes have few planes, and those that they lack come last.
    var plane = site_texel(index, 0u);
    var margin = dot(plane, point);
    if may_cut(plane, margin) {
        plane = site_texel(index, 1u);
        margin = min(margin, dot(plane, point));
        if may_cut(plane, margin) {
            margin = min(margin, min(dot(site_texel(index, 2u), point), dot(site_texel(index, 3u), point)));
        }
    }
    // What is too small to be a plane may still lie between a surface and a probe behind it.
    return saturate(margin / PLANE_SOFTNESS) * clamp(1.0 - 2.0 * dot(offset, normal), 0.02, 1.0);
}

fn face_weights(face: vec4u, offset: vec3f, normal: vec3f) -> vec4f {
    return vec4f(
        probe_weight(face.x, offset, normal),
        probe_weight(face.y, offset - vec3f(1.0, 0.0, 0.0), normal),
        probe_weight(face.z, offset - vec3f(0.0, 1.0, 0.0), normal),
        probe_weight(face.w, offset - vec3f(1.0, 1.0, 0.0), normal),
    );
}

fn probe_cell(grid: ProbeGrid, place: vec3f, normal: vec3f) -> ProbeCell {
    let inside = clamp(place, vec3f(0.0), vec3f(grid.size) - 1.001);
    let low = probe_strides(grid, vec3u(inside));
    let high = probe_strides(grid, vec3u(inside) + 1u);
    let face = vec4u(low.x, high.x, low.x, high.x) + vec4u(low.y, low.y, high.y, high.y);
    let after = fract(inside);
    let before = 1.0 - after;
    let bilinear = vec4f(before.x, after.x, before.x, after.x) * vec4f(before.y, before.y, after.y, after.y);
    let near = face_weights(face + low.z, after, normal) * bilinear * before.z;
    let far = face_weights(face + high.z, after - vec3f(0.0, 0.0, 1.0), normal) * bilinear * after.z;
    return ProbeCell(face + low.z, face + high.z, near, far);
}

// The probes that light a surface. It is seen through clear air, from `clear` metres along `viewer`. So where no probe
// of a cell sees it, those of a place on that line stand in, and if none at all does, a coarser grid's. The last grid tries twice more.
// A coarser grid may overlook a small room, so for light that the probes keep, the flag `bouncing` leaves such a place dark.
fn probes_around(relative: vec3f, normal: vec3f, viewer: vec3f, clear: f32, presence: f32) -> ProbeBlend {
    var blend: ProbeBlend;
    // The shares of the two cells that are kept.
    var kept = vec2f(0.0);
    var wanted = 0.0;
    var left = 1.0;
    var is_seen = false;
    for (var attempt = 0u; attempt < 2u * probe_field.count + 2u && left + wanted > 0.01 ; attempt++) {
        let level = min(attempt / 2u, probe_field.count - 1u);
        let grid = probe_field.grids[level];
        let place = (relative - grid.corner) / grid.spacing;
        let is_first = attempt == 2u * level;
        if is_first {
            @if(!bouncing) left += select(wanted, 0.0, is_seen);
            is_seen = false;
            wanted = left * grid_share(grid, place);
            left -= wanted;
        }
        if wanted > 0.005 {
            let tries = f32(attempt - 2u * level);
            let retreat = min(VIEW_BIAS + RETREAT * tries * tries, 0.9 * clear / grid.spacing);
            var cell = probe_cell(grid, place + normal * NORMAL_BIAS + viewer * retreat, normal);
            let total = dot(cell.near_weights + cell.far_weights, vec4f(1.0));
            let share = wanted * saturate(total / ENOUGH_WEIGHT);
            cell.near_weights *= share / max(total, 1e-9);
            cell.far_weights *= share / max(total, 1e-9);
            if kept.x == 0.0 {
                blend.first = cell;
                kept.x = share;
            } else if share > kept.y {
                blend.second = cell;
                kept.y = share;
            }
            wanted -= share;
            is_seen = is_seen || total > 1e-5;
        } else if attempt >= 2u * probe_field.count - 2u {
            break;
        }
    }
    let widest = probe_field.grids[probe_field.count - 1u];
    let covered = grid_share(widest, (relative - widest.corner) / widest.spacing) * presence;
    let scale = covered / max(kept.x + kept.y, 1e-3);
    blend.has_second = kept.y > 0.0;
    blend.first.near_weights *= scale;
    blend.first.far_weights *= scale;
    blend.second.near_weights *= scale;
    blend.second.far_weights *= scale;
    blend.sky = 1.0 - covered;
    return blend;
}

fn grid_share(grid: ProbeGrid, place: vec3f) -> f32 {
    let inside = min(place - grid.low, grid.high - place);
    return saturate(min(inside.x, min(inside.y, inside.z)) / FADE_WIDTH);
}

// Where a direction lies within any probe's tile.
fn tile_place(column: u32, direction: vec3f) -> vec2f {
    return to_octahedron(direction) * 3.0 + vec2f(f32(column) + 3.5, 3.5);
}

fn probe_texel(index: u32, place: vec2f, weight: f32) -> vec4f {
    if weight <= 0.0 {
        return vec4f(0.0);
    }
    let size = vec2f(f32(PROBES_IN_ROW), probe_field.rows) * vec2f(PROBE_TILE);
    return textureSampleLevel(probe_atlas, linear_sampler, (vec2f(probe_tile(index) * PROBE_TILE) + place) / size, 0.0) * weight;
}

fn face_texel(face: vec4u, place: vec2f, weights: vec4f) -> vec4f {
    return probe_texel(face.x, place, weights.x) + probe_texel(face.y, place, weights.y) + probe_texel(face.z, place, weights.z) + probe_texel(face.w, place, weights.w);
}

fn cell_texel(cell: ProbeCell, place: vec2f) -> vec4f {
    return face_texel(cell.near, place, cell.near_weights) + face_texel(cell.far, place, cell.far_weights);
}

fn blended_texel(blend: ProbeBlend, column: u32, direction: vec3f) -> vec4f {
    let place = tile_place(column, direction);
    var texel = cell_texel(blend.first, place);
    if blend.has_second {
        texel += cell_texel(blend.second, place);
    }
    return texel + vec4f(0.0, 0.0, 0.0, blend.sky);
}

// Exposed.
fn light_of_texel(texel: vec4f, direction: vec3f, roughness: f32) -> vec3f {
    return max(texel.rgb * probe_field.scale + texel.a * sky_light(direction, roughness), vec3f(0.0));
}
