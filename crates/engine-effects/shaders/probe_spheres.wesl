// A debug view: each probe of the finest grid as a matt white sphere.

import engine::camera::camera;
import package::provided_probe_field::{DIFFUSE_COLUMN, OFFSET_ROW, PLACEMENT_COLUMN, PROBES_IN_ROW, PROBE_TILE, atlas_at, corner_uv, direction_uv, probe_atlas, probe_field, probe_index, probe_tile, texel_radiance};

struct Sphere {
    @builtin(position) pixel: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat, either) index: u32,
}

// The spheres' radius, in cells.
const RADIUS = 0.08;

fn placement_texel(index: u32, row: u32) -> vec4f {
    return textureLoad(probe_atlas, probe_tile(index) * PROBE_TILE + vec2u(PLACEMENT_COLUMN, row), 0);
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) number: u32) -> Sphere {
    let grid = probe_field.grids[0];
    let size = max(vec3u(grid.size), vec3u(1u));
    let cell = vec3f(vec3u(number, number / size.x, number / (size.x * size.y)) % size);
    let index = probe_index(grid, cell);
    let is_shown = f32(number) < grid.size.x * grid.size.y * grid.size.z && any(placement_texel(index, 0u) != vec4f(0.0));
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0;
    let across = (camera.view_to_world * vec4f(corner, 0.0, 0.0)).xyz * RADIUS * f32(is_shown);
    let relative = grid.corner + (cell + placement_texel(index, OFFSET_ROW).xyz + across) / max(grid.cells_per_metre, 1e-30);
    return Sphere(camera.relative_to_clip * vec4f(relative, 1.0), corner, index);
}

@fragment
fn fragment(in: Sphere) -> @location(0) vec4f {
    let height = 1.0 - dot(in.corner, in.corner);
    if height < 0.0 {
        discard;
    }
    let normal = (camera.view_to_world * vec4f(in.corner, sqrt(height), 0.0)).xyz;
    return vec4f(texel_radiance(atlas_at(corner_uv(f32(in.index) / f32(PROBES_IN_ROW)) + direction_uv(DIFFUSE_COLUMN, normal)), normal, 1.0), 1.0);
}
