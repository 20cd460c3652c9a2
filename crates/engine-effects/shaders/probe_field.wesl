// Nested grids of light probes, and the lookup of their light at a point.
//
// Each probe is a tile of `probe_atlas`:
//   7x7   diffuse light     Both are octahedral maps, with the outer texels' centres on the fold. Alpha is the
//   7x7   glossy light      visibility of `sky_light`, and colour is the light to add to that.
//   1x7   placement         4 clip planes, and the probe's offset from its grid point, in cells
//
// A probe lights only points in front of all of its clip planes, which are the walls around it. A probe whose planes
// are all zeros lights nothing.

import engine::ambient::sky_light;
import engine::environment::linear_sampler;
import engine::octahedron::to_octahedron;

struct ProbeGrid {
    // The camera-relative position of the grid's lowest probe.
    corner: vec3f,
    spacing: f32,
    size: vec3u,
    first: u32,
    // The storage offset of the lowest probe. A grid that moves scrolls toroidally.
    scroll: vec3u,
    // The bounds towards which the grid fades out, in cells.
    low: vec3f,
    high: vec3f,
}

struct ProbeField {
    // The grids, finest first.
    grids: array<ProbeGrid, 4>,
    count: u32,
    // The factor from the atlas's values to pre-exposed radiance.
    scale: f32,
    // The blend from the sky's light (0) to the probes' (1).
    fade_in: f32,
    rows: f32,
}

@group(0) @binding(32) var<uniform> probe_field: ProbeField;
@group(0) @binding(33) var probe_atlas: texture_2d<f32>;

const PROBES_IN_ROW = 128u;
const PROBE_TILE = vec2u(15u, 7u);
const DIFFUSE_COLUMN = 0u;
const GLOSSY_COLUMN = 7u;
const PLACEMENT_COLUMN = 14u;
const OFFSET_TEXEL = 4u;

// The roughness whose lobe is as wide as a texel of glossy light.
const GLOSSY_ROUGHNESS = 0.5;

// If a cell's probes weigh less than this in total, the lookup falls back on its next attempt.
const MIN_CELL_WEIGHT = 0.015;

// These five lengths are in cells.
const FADE_WIDTH = 1.5;
const PLANE_SOFTNESS = 0.15;
const NORMAL_BIAS = 0.06;
const VIEW_BIAS = 0.08;
const RETRY_BIAS = 0.35;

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
    // The weight that is left to the unoccluded sky.
    sky: f32,
}

fn probe_tile(index: u32) -> vec2u {
    return vec2u(index % PROBES_IN_ROW, index / PROBES_IN_ROW);
}

// The contribution of each axis to the index of a grid's probe.
fn probe_strides(grid: ProbeGrid, cell: vec3u) -> vec3u {
    let stored = cell + grid.scroll;
    return select(stored, stored - grid.size, stored >= grid.size) * vec3u(1u, grid.size.x, grid.size.x * grid.size.y) + vec3u(grid.first, 0u, 0u);
}

fn placement_texel(index: u32, texel: u32) -> vec4f {
    return textureLoad(probe_atlas, probe_tile(index) * PROBE_TILE + vec2u(PLACEMENT_COLUMN, texel), 0);
}

fn may_clip(plane: vec4f, margin: f32) -> bool {
    return margin > 0.0 && any(plane.xyz != vec3f(0.0));
}

// A probe's visibility weight for a point at an offset from its grid point.
fn probe_weight(index: u32, offset: vec3f, normal: vec3f) -> f32 {
    let point = vec4f(offset, 1.0);
    // Most probes have few clip planes, and the unused ones come last.
    var plane = placement_texel(index, 0u);
    var margin = dot(plane, point);
    if may_clip(plane, margin) {
        plane = placement_texel(index, 1u);
        margin = min(margin, dot(plane, point));
        if may_clip(plane, margin) {
            margin = min(margin, min(dot(placement_texel(index, 2u), point), dot(placement_texel(index, 3u), point)));
        }
    }
    // The backface term: an occluder too small to be a clip plane may still lie between a surface and a probe behind
    // it.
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

fn probe_cell(grid: ProbeGrid, coords: vec3f, normal: vec3f) -> ProbeCell {
    let inside = clamp(coords, vec3f(0.0), vec3f(grid.size) - 1.001);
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

// Selects the probes that light a surface. The surface is seen from `clear_distance` metres along `viewer`, so that
// line is unoccluded. If no probe of a cell sees the surface, the lookup retries from a point on that line, and if none
// sees it there either, in a coarser grid. The last grid gets two more attempts. A coarser grid may miss a small room,
// so the flag `bouncing`, which is set for light that the probes store, leaves such a point dark.
fn probes_around(relative: vec3f, normal: vec3f, viewer: vec3f, clear_distance: f32, fade_in: f32) -> ProbeBlend {
    var blend: ProbeBlend;
    // The weights of the two cells that are kept.
    var kept = vec2f(0.0);
    var wanted = 0.0;
    var remaining = 1.0;
    var is_seen = false;
    for (var attempt = 0u; attempt < 2u * probe_field.count + 2u && remaining + wanted > 0.01 ; attempt++) {
        let level = min(attempt / 2u, probe_field.count - 1u);
        let grid = probe_field.grids[level];
        let coords = (relative - grid.corner) / grid.spacing;
        let is_first = attempt == 2u * level;
        if is_first {
            @if(!bouncing) remaining += select(wanted, 0.0, is_seen);
            is_seen = false;
            wanted = remaining * grid_weight(grid, coords);
            remaining -= wanted;
        }
        if wanted > 0.005 {
            let tries = f32(attempt - 2u * level);
            let view_bias = min(VIEW_BIAS + RETRY_BIAS * tries * tries, 0.9 * clear_distance / grid.spacing);
            var cell = probe_cell(grid, coords + normal * NORMAL_BIAS + viewer * view_bias, normal);
            let total = dot(cell.near_weights + cell.far_weights, vec4f(1.0));
            let cell_weight = wanted * saturate(total / MIN_CELL_WEIGHT);
            cell.near_weights *= cell_weight / max(total, 1e-9);
            cell.far_weights *= cell_weight / max(total, 1e-9);
            if kept.x == 0.0 {
                blend.first = cell;
                kept.x = cell_weight;
            } else if cell_weight > kept.y {
                blend.second = cell;
                kept.y = cell_weight;
            }
            wanted -= cell_weight;
            is_seen = is_seen || total > 1e-5;
        } else if attempt >= 2u * probe_field.count - 2u {
            break;
        }
    }
    let coarsest = probe_field.grids[probe_field.count - 1u];
    let covered = grid_weight(coarsest, (relative - coarsest.corner) / coarsest.spacing) * fade_in;
    let scale = covered / max(kept.x + kept.y, 1e-3);
    blend.has_second = kept.y > 0.0;
    blend.first.near_weights *= scale;
    blend.first.far_weights *= scale;
    blend.second.near_weights *= scale;
    blend.second.far_weights *= scale;
    blend.sky = 1.0 - covered;
    return blend;
}

fn grid_weight(grid: ProbeGrid, coords: vec3f) -> f32 {
    let inside = min(coords - grid.low, grid.high - coords);
    return saturate(min(inside.x, min(inside.y, inside.z)) / FADE_WIDTH);
}

// A direction's texel coordinates within any probe's tile.
fn tile_coords(column: u32, direction: vec3f) -> vec2f {
    return to_octahedron(direction) * 3.0 + vec2f(f32(column) + 3.5, 3.5);
}

fn probe_texel(index: u32, coords: vec2f, weight: f32) -> vec4f {
    if weight <= 0.0 {
        return vec4f(0.0);
    }
    let size = vec2f(f32(PROBES_IN_ROW), probe_field.rows) * vec2f(PROBE_TILE);
    return textureSampleLevel(probe_atlas, linear_sampler, (vec2f(probe_tile(index) * PROBE_TILE) + coords) / size, 0.0) * weight;
}

fn face_texel(face: vec4u, coords: vec2f, weights: vec4f) -> vec4f {
    return probe_texel(face.x, coords, weights.x) + probe_texel(face.y, coords, weights.y) + probe_texel(face.z, coords, weights.z) + probe_texel(face.w, coords, weights.w);
}

fn cell_texel(cell: ProbeCell, coords: vec2f) -> vec4f {
    return face_texel(cell.near, coords, cell.near_weights) + face_texel(cell.far, coords, cell.far_weights);
}

fn blended_texel(blend: ProbeBlend, column: u32, direction: vec3f) -> vec4f {
    let coords = tile_coords(column, direction);
    var texel = cell_texel(blend.first, coords);
    if blend.has_second {
        texel += cell_texel(blend.second, coords);
    }
    return texel + vec4f(0.0, 0.0, 0.0, blend.sky);
}

// The pre-exposed radiance that an atlas texel stands for.
fn texel_radiance(texel: vec4f, direction: vec3f, roughness: f32) -> vec3f {
    return max(texel.rgb * probe_field.scale + texel.a * sky_light(direction, roughness), vec3f(0.0));
}
