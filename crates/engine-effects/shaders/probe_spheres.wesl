// A debug view: each probe of the finest grid as a matt white sphere.

import engine::camera::camera;
import package::provided_probe_field::{DIFFUSE_COLUMN, OFFSET_TEXEL, texel_radiance, probe_field, probe_strides, probe_texel, placement_texel, tile_coords};

struct Sphere {
    @builtin(position) pixel: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat, either) index: u32,
}

// The spheres' radius, in cells.
const RADIUS = 0.08;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) number: u32) -> Sphere {
    let grid = probe_field.grids[0];
    let cell = vec3u(number, number / grid.size.x, number / (grid.size.x * grid.size.y)) % grid.size;
    let strides = probe_strides(grid, cell);
    let index = strides.x + strides.y + strides.z;
    let is_shown = number < grid.size.x * grid.size.y * grid.size.z && any(placement_texel(index, 0u) != vec4f(0.0));
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0 - 1.0;
    let across = (camera.view_to_world * vec4f(corner, 0.0, 0.0)).xyz * RADIUS * f32(is_shown);
    let relative = grid.corner + (vec3f(cell) + placement_texel(index, OFFSET_TEXEL).xyz + across) * grid.spacing;
    return Sphere(camera.relative_to_clip * vec4f(relative, 1.0), corner, index);
}

@fragment
fn fragment(in: Sphere) -> @location(0) vec4f {
    let height = 1.0 - dot(in.corner, in.corner);
    if height < 0.0 {
        discard;
    }
    let normal = (camera.view_to_world * vec4f(in.corner, sqrt(height), 0.0)).xyz;
    return vec4f(texel_radiance(probe_texel(in.index, tile_coords(DIFFUSE_COLUMN, normal), 1.0), normal, 1.0), 1.0);
}
