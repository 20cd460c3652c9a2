// Fills a probe's sums from its glossy light in the atlas, so that tracing goes on from baked light.

import package::probe_batch::{BINS, Job, Tile, field_tile, square_to_sphere};
import package::provided_probe_field::{GLOSSY_COLUMN, GLOSSY_ROUGHNESS, PROBES_IN_ROW, atlas_at, corner_uv, direction_uv, probe_field, texel_radiance};

@vertex
fn vertex(job: Job) -> Tile {
    return field_tile(job);
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let direction = square_to_sphere((vec2f(vec2u(in.pixel.xy) % BINS) + 0.5) * (2.0 / f32(BINS)) - 1.0);
    let texel = atlas_at(corner_uv(f32(in.ids.x) / f32(PROBES_IN_ROW)) + direction_uv(GLOSSY_COLUMN, direction));
    return vec4f(texel_radiance(texel, direction, GLOSSY_ROUGHNESS) / probe_field.scale, texel.a);
}
