// What the steps that update probes share. Each draws a quad for each probe of a batch.

import engine::brdf::PI;
import package::provided_probe_field::{PROBES_IN_ROW, probe_field, probe_tile};

struct Job {
    @builtin(vertex_index) corner: u32,
    // Its grid point, relative to the camera, and the grid's spacing.
    @location(0) place: vec4f,
    // Its index, its place in the batch, the rows of the batch, and the bytes of its cell and its grid.
    @location(1) ids: vec4u,
    // Where in their bins its rays go, and what they count for in the first bounce and in the others.
    @location(2) draw: vec4f,
}

struct Tile {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) place: vec4f,
    @location(1) @interpolate(flat, either) ids: vec4u,
    @location(2) @interpolate(flat, either) draw: vec4f,
}

// A probe's rays go one to each of so many bins, squared, of equal solid angle.
const BINS = 8u;

// A site is a probe's planes and its offset.
const SITE_TILE = vec2u(5u, 1u);

@group(1) @binding(0) var sites: texture_2d<f32>;

fn site_of(index: u32, texel: u32) -> vec4f {
    return textureLoad(sites, probe_tile(index) * SITE_TILE + vec2u(texel, 0u), 0);
}

fn tile_at(job: Job, tile: u32, rows: f32) -> Tile {
    let corner = vec2f(probe_tile(tile) + vec2u(job.corner & 1u, job.corner >> 1u)) / vec2f(f32(PROBES_IN_ROW), rows);
    return Tile(vec4f(corner.x * 2.0 - 1.0, 1.0 - corner.y * 2.0, 0.0, 1.0), job.place, job.ids, job.draw);
}

// In a texture with a tile for each probe.
fn field_tile(job: Job) -> Tile {
    return tile_at(job, job.ids.x, probe_field.rows);
}

// In one with a tile for each job.
fn batch_tile(job: Job) -> Tile {
    return tile_at(job, job.ids.y, f32(job.ids.z));
}

fn signs(point: vec2f) -> vec2f {
    return select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

// An octahedral map that keeps areas (Clarberg, 2008), from the square from -1 to 1.
fn from_square(point: vec2f) -> vec3f {
    let size = abs(point);
    let height = 1.0 - size.x - size.y;
    let radius = 1.0 - abs(height);
    let angle = ((size.y - size.x) / max(radius, 1e-6) + 1.0) * (PI / 4.0);
    return vec3f(signs(point) * vec2f(cos(angle), sin(angle)) * (radius * sqrt(2.0 - radius * radius)), sign(height) * (1.0 - radius * radius));
}

fn to_square(direction: vec3f) -> vec2f {
    let radius = sqrt(saturate(1.0 - abs(direction.z)));
    let turn = atan2(abs(direction.y), abs(direction.x) + 1e-9) * (2.0 / PI);
    let size = vec2f(1.0 - turn, turn) * radius;
    return select(size, 1.0 - size.yx, direction.z < 0.0) * signs(direction.xy);
}
