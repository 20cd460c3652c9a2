// Nested grids of light probes, and the lookup of their light at a point.
//
// Each probe is a tile of `probe_atlas`:
//   7x7   diffuse light     Both are octahedral maps, with the outer texels' centres on the fold. Alpha is the
//   7x7   glossy light      visibility of `sky_light`, and colour is the light to add to that.
//   2x7   placement         see below
//
// A probe lights only points in front of all of its four clip planes, which are the walls around it. Each channel of
// the placement is a point's margin from one plane, so that a bilinear sample and a slope give all four:
//   rows 0-1   the margins at the four horizontal corners of the probe's range
//   rows 2-3   how much they grow with each cell upwards
//   rows 4-6   the probe's offset from its grid point, in cells
//
// A probe whose margins are all zeros lights nothing.

import engine::ambient::sky_light;
import engine::environment::linear_sampler;
import engine::octahedron::to_octahedron;

struct ProbeGrid {
    // The camera-relative position of the grid's lowest probe.
    corner: vec3f,
    cells_per_metre: f32,
    size: vec3f,
    first: f32,
    // The storage offset of the lowest probe. A grid that moves scrolls toroidally.
    scroll: vec3f,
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
    // A tile's share of the atlas's height.
    row_height: f32,
}

@group(0) @binding(32) var<uniform> probe_field: ProbeField;
@group(0) @binding(33) var probe_atlas: texture_2d<f32>;

const PROBES_IN_ROW = 128u;
const PROBE_TILE = vec2u(16u, 7u);
const DIFFUSE_COLUMN = 0u;
const GLOSSY_COLUMN = 7u;
const PLACEMENT_COLUMN = 14u;
const SLOPE_ROW = 2u;
const OFFSET_ROW = 4u;

// How far the corners of the stored margins lie from the grid point, in cells. It is over 1, so that no filter reaches
// past them.
const MARGIN_RANGE = 1.03125;

// The roughness whose lobe is as wide as a texel of glossy light.
const GLOSSY_ROUGHNESS = 0.5;

// If a cell's probes weigh less than this in total, the lookup falls back on its next attempt.
const MIN_CELL_WEIGHT = 0.015;

// The most attempts in one grid.
const TRIES = 4u;

// These four lengths are in cells.
const FADE_WIDTH = 1.5;
const NORMAL_BIAS = 0.06;
const VIEW_BIAS = 0.08;
const RETRY_BIAS = 0.35;

// A point whose light is looked up.
struct ProbeQuery {
    normal: vec3f,
    // The line from the point along `viewer` is unoccluded for `clear_distance` metres.
    viewer: vec3f,
    clear_distance: f32,
    // How far behind a wall the point may lie, as the centre of a multisampled pixel does.
    error: f32,
    // The direction of the glossy light, which is read only if it is wanted.
    lobe: vec3f,
    wants_glossy: bool,
}

// Weighted sums of atlas texels.
struct ProbeTexels {
    diffuse: vec4f,
    glossy: vec4f,
    weight: f32,
}

fn probe_tile(index: u32) -> vec2u {
    return vec2u(index % PROBES_IN_ROW, index / PROBES_IN_ROW);
}

// The contribution of each axis to the index of a grid's probe.
fn probe_strides(grid: ProbeGrid, cell: vec3f) -> vec3f {
    let stored = cell + grid.scroll;
    return select(stored, stored - grid.size, stored >= grid.size) * vec3f(1.0, grid.size.x, grid.size.x * grid.size.y) + vec3f(grid.first, 0.0, 0.0);
}

fn probe_index(grid: ProbeGrid, cell: vec3f) -> u32 {
    return u32(dot(probe_strides(grid, cell), vec3f(1.0)));
}

// From texels within a tile to an offset in the atlas's UVs.
fn tile_uv(texels: vec2f) -> vec2f {
    return texels / vec2f(PROBE_TILE) * vec2f(1.0 / f32(PROBES_IN_ROW), probe_field.row_height);
}

fn direction_uv(column: u32, direction: vec3f) -> vec2f {
    return tile_uv(to_octahedron(direction) * 2.99 + vec2f(f32(column) + 3.5, 3.5));
}

// The UV of a tile's corner. `row` is the probe's index over `PROBES_IN_ROW`.
fn corner_uv(row: f32) -> vec2f {
    return vec2f(fract(row), floor(row) * probe_field.row_height);
}

fn atlas_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(probe_atlas, linear_sampler, uv, 0.0);
}

// A probe's weight, as far as the probe sees the point at an offset from its grid point.
fn visible_weight(row: f32, offset: vec3f, weight: f32) -> f32 {
    if weight <= 0.0 {
        return 0.0;
    }
    let placement = corner_uv(row) + tile_uv(vec2f(f32(PLACEMENT_COLUMN) + 1.0, 1.0));
    let margins = atlas_at(placement + offset.xz * tile_uv(vec2f(0.5 / MARGIN_RANGE))) + atlas_at(placement + tile_uv(vec2f(0.0, f32(SLOPE_ROW)))) * offset.y;
    return weight * saturate(min(min(margins.x, margins.y), min(margins.z, margins.w)));
}

// The weights of the four probes of a cell that share a z coordinate.
fn face_weights(rows: vec4f, offset: vec3f, normal: vec3f) -> vec4f {
    // The backface term: an occluder that is no clip plane may still lie between a surface and a probe behind it.
    let behind = dot(offset, normal) - vec4f(0.0, normal.xy, normal.x + normal.y);
    let across = vec2f(1.0 - offset.x, offset.x) * (1.0 - abs(offset.z));
    let weights = vec4f(across * (1.0 - offset.y), across * offset.y) * saturate(1.0 - 2.0 * behind);
    return vec4f(
        visible_weight(rows.x, offset, weights.x),
        visible_weight(rows.y, offset - vec3f(1.0, 0.0, 0.0), weights.y),
        visible_weight(rows.z, offset - vec3f(0.0, 1.0, 0.0), weights.z),
        visible_weight(rows.w, offset - vec3f(1.0, 1.0, 0.0), weights.w),
    );
}

fn add_probe(sums: ptr<function, ProbeTexels>, row: f32, weight: f32, light_uvs: vec4f) {
    if weight > 0.0 {
        (*sums).diffuse += atlas_at(corner_uv(row) + light_uvs.xy) * weight;
        if light_uvs.z > 0.0 {
            (*sums).glossy += atlas_at(corner_uv(row) + light_uvs.zw) * weight;
        }
    }
}

fn add_face(sums: ptr<function, ProbeTexels>, rows: vec4f, weights: vec4f, light_uvs: vec4f) {
    add_probe(sums, rows.x, weights.x, light_uvs);
    add_probe(sums, rows.y, weights.y, light_uvs);
    add_probe(sums, rows.z, weights.z, light_uvs);
    add_probe(sums, rows.w, weights.w, light_uvs);
}

// Adds up to `wanted` of a cell's light, and returns the share of that which its probes gave.
fn add_cell(sums: ptr<function, ProbeTexels>, level: u32, coords: vec3f, normal: vec3f, wanted: f32, light_uvs: vec4f) -> f32 {
    let grid = probe_field.grids[level];
    let inside = clamp(coords, vec3f(0.0), grid.size - 1.001);
    let low = probe_strides(grid, floor(inside)) / f32(PROBES_IN_ROW);
    let high = probe_strides(grid, floor(inside) + 1.0) / f32(PROBES_IN_ROW);
    let face = vec4f(low.x, high.x, low.x, high.x) + vec4f(low.y, low.y, high.y, high.y);
    let near = face_weights(face + low.z, fract(inside), normal);
    let far = face_weights(face + high.z, fract(inside) - vec3f(0.0, 0.0, 1.0), normal);
    let total = dot(near + far, vec4f(1.0));
    let scale = wanted / max(total, MIN_CELL_WEIGHT);
    add_face(sums, face + low.z, near * scale, light_uvs);
    add_face(sums, face + high.z, far * scale, light_uvs);
    (*sums).weight += total * scale;
    return saturate(total / MIN_CELL_WEIGHT);
}

// How much of a point's light a grid gives, unless a finer one does.
fn cover_of(level: u32, coords: vec3f) -> f32 {
    let inside = min(coords - probe_field.grids[level].low, probe_field.grids[level].high - coords);
    return saturate(min(inside.x, min(inside.y, inside.z)) / FADE_WIDTH);
}

fn coords_in(level: u32, relative: vec3f) -> vec3f {
    return (relative - probe_field.grids[level].corner) * probe_field.grids[level].cells_per_metre;
}

// Blends the probes that light a surface. If no probe of a cell sees it, the lookup retries from a point towards the
// viewer, and if none sees it there either, in a coarser grid. A coarser grid may miss a small room, so the flag
// `bouncing`, which is set for light that the probes store, leaves such a point dark.
fn probes_around(relative: vec3f, query: ProbeQuery, fade_in: f32) -> ProbeTexels {
    let light_uvs = vec4f(direction_uv(DIFFUSE_COLUMN, query.normal), direction_uv(GLOSSY_COLUMN, query.lobe) * f32(query.wants_glossy));
    var sums = ProbeTexels(vec4f(0.0), vec4f(0.0), 0.0);
    // The weight that is no longer wanted: a grid has given its light, or has found the point enclosed.
    var settled = 0.0;
    for (var attempt = 0u; attempt < probe_field.count * TRIES && settled < 0.99;) {
        let level = attempt / TRIES;
        let tries = attempt % TRIES;
        let coords = coords_in(level, relative);
        let wanted = (1.0 - settled) * cover_of(level, coords);
        var found = 1.0;
        if wanted > 0.005 {
            let cells_per_metre = probe_field.grids[level].cells_per_metre;
            let view_bias = min(VIEW_BIAS + min(query.error * cells_per_metre, RETRY_BIAS) + RETRY_BIAS * f32(tries * tries), 0.9 * query.clear_distance * cells_per_metre);
            found = add_cell(&sums, level, coords + query.normal * NORMAL_BIAS + query.viewer * view_bias, query.normal, wanted, light_uvs);
        }
        // Only the coarsest grid's retries go further than half a cell.
        let is_last = found == 1.0 || tries == select(1u, TRIES - 1u, level + 1u == probe_field.count);
        @if(bouncing) let is_enclosed = is_last;
        @else let is_enclosed = is_last && found > 1e-3;
        settled += wanted * select(found, 1.0, is_enclosed);
        attempt = select(attempt + 1u, (level + 1u) * TRIES, is_last);
    }
    let coarsest = max(probe_field.count, 1u) - 1u;
    let covered = cover_of(coarsest, coords_in(coarsest, relative)) * fade_in;
    let scale = covered / max(sums.weight, 1e-3);
    let open_sky = vec4f(0.0, 0.0, 0.0, 1.0 - covered);
    return ProbeTexels(sums.diffuse * scale + open_sky, sums.glossy * scale + open_sky, 1.0);
}

// The pre-exposed radiance that an atlas texel stands for.
fn texel_radiance(texel: vec4f, direction: vec3f, roughness: f32) -> vec3f {
    return max(texel.rgb * probe_field.scale + texel.a * sky_light(direction, roughness), vec3f(0.0));
}
