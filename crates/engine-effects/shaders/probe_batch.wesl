// Shared by the shaders that update probes. Each of them draws one quad for each probe of a batch.

import engine::brdf::PI;
import package::provided_probe_field::{PROBES_IN_ROW, probe_field, probe_index, probe_tile};

struct Job {
    @builtin(vertex_index) corner: u32,
    // The probe's camera-relative grid point, and the grid's spacing.
    @location(0) place: vec4f,
    // The probe's index, its slot in the batch, the batch's row count, and its cell and grid as four bytes.
    @location(1) ids: vec4u,
    // The rays' jitter within their bins (xy), and their blend weights for the first bounce (z) and later bounces (w).
    @location(2) sampling: vec4f,
}

struct Tile {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) place: vec4f,
    @location(1) @interpolate(flat, either) ids: vec4u,
    @location(2) @interpolate(flat, either) sampling: vec4f,
}

// A probe has `BINS` squared direction bins of equal solid angle, and casts one ray into each.
const BINS = 8u;

// A probe's placement is its four clip planes and its relocation offset.
const PLACEMENT_TILE = vec2u(5u, 1u);
const OFFSET_TEXEL = 4u;

@group(1) @binding(0) var placements: texture_2d<f32>;

fn load_placement(index: u32, texel: u32) -> vec4f {
    return textureLoad(placements, probe_tile(index) * PLACEMENT_TILE + vec2u(texel, 0u), 0);
}

// A point's margins from a probe's four clip planes. `offset` is in cells from its grid point, with w = 1, or a direction.
fn plane_margins(index: u32, offset: vec4f) -> vec4f {
    return offset * mat4x4f(load_placement(index, 0u), load_placement(index, 1u), load_placement(index, 2u), load_placement(index, 3u));
}

// The index of the probe that lies a step from a job's, or its own where the grid ends.
fn neighbour_of(job: Job, step: vec3f) -> u32 {
    let grid = probe_field.grids[job.ids.w >> 24u];
    let cell = vec3f((vec3u(job.ids.w) >> vec3u(0u, 8u, 16u)) & vec3u(255u));
    return probe_index(grid, clamp(cell + step, vec3f(0.0), grid.size - 1.0));
}

fn tile_at(job: Job, tile: u32, row_height: f32) -> Tile {
    let corner = vec2f(probe_tile(tile) + vec2u(job.corner & 1u, job.corner >> 1u)) * vec2f(1.0 / f32(PROBES_IN_ROW), row_height);
    return Tile(vec4f(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0), job.place, job.ids, job.sampling);
}

// The job's quad in a texture that has a tile for each probe.
fn field_tile(job: Job) -> Tile {
    return tile_at(job, job.ids.x, probe_field.row_height);
}

// The job's quad in a texture that has a tile for each job.
fn batch_tile(job: Job) -> Tile {
    return tile_at(job, job.ids.y, 1.0 / f32(job.ids.z));
}

fn signs(point: vec2f) -> vec2f {
    return select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

// The equal-area octahedral map (Clarberg, 2008), from the square from -1 to 1 to a direction.
fn square_to_sphere(point: vec2f) -> vec3f {
    let size = abs(point);
    let height = 1.0 - size.x - size.y;
    let radius = 1.0 - abs(height);
    let angle = ((size.y - size.x) / max(radius, 1e-6) + 1.0) * (PI / 4.0);
    return vec3f(signs(point) * vec2f(cos(angle), sin(angle)) * (radius * sqrt(2.0 - radius * radius)), sign(height) * (1.0 - radius * radius));
}

fn sphere_to_square(direction: vec3f) -> vec2f {
    let radius = sqrt(saturate(1.0 - abs(direction.z)));
    let turn = atan2(abs(direction.y), abs(direction.x) + 1e-9) * (2.0 / PI);
    let size = vec2f(1.0 - turn, turn) * radius;
    return select(size, 1.0 - size.yx, direction.z < 0.0) * signs(direction.xy);
}
