// Scores the plane that each ray hit as a clip plane for its probe: the hidden space that it cuts off, against the
// visible space that it cuts off. A wall hides all that is behind it, and a chair's leg next to nothing. The corner of
// a house hides little, but a room may lie there, so a plane with a large area scores too.

import engine::brdf::PI;
import package::probe_batch::{Job, Tile, batch_tile};
import package::probe_placement::{PLACEMENT_RAYS, PLACEMENT_RANGE, PLACEMENT_SIDE, moved_ray, relocation, placement_ray_direction, placement_ray_texel};

// A probe's range along each axis, in cells: one cell, and a margin for relocation.
const INFLUENCE = 1.3;

// The area above which a plane counts as large, in square cells.
const LARGE_AREA = 0.25;

@vertex
fn vertex(job: Job) -> Tile {
    var tile = batch_tile(job);
    tile.place = vec4f(relocation(job.ids.y), 0.0);
    return tile;
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let texel = vec2u(in.pixel.xy) % PLACEMENT_SIDE;
    let own = moved_ray(in.ids.y, texel);
    let gap = -dot(own.xyz, placement_ray_direction(texel)) * abs(own.w);
    // A plane that misses all eight cells around the grid point would only displace one that matters.
    if abs(own.w) >= PLACEMENT_RANGE || gap - dot(own.xyz, in.place.xyz) > dot(abs(own.xyz), vec3f(1.0)) {
        return vec4f(0.0);
    }
    var hidden = 0.0;
    var seen = 0.0;
    var area = 0.0;
    for (var index = 0u; index < PLACEMENT_RAYS; index++) {
        let direction = placement_ray_direction(placement_ray_texel(index));
        let end = min(INFLUENCE / max(abs(direction.x), max(abs(direction.y), abs(direction.z))), PLACEMENT_RANGE);
        let cosine = max(-dot(own.xyz, direction), 1e-4);
        let span = abs(moved_ray(in.ids.y, placement_ray_texel(index)).w);
        area += select(0.0, span * span / max(cosine, 0.2), abs(span * cosine - gap) < 0.03 && span < PLACEMENT_RANGE);
        // Where the ray crosses the plane, and where it stops, as fractions of the distance to `end`.
        let lengths = saturate(vec2f((gap + 0.02) / cosine, span) / end);
        let fractions = lengths * lengths;
        hidden += 1.0 - max(fractions.x, fractions.y);
        seen += max(fractions.y - fractions.x, 0.0);
    }
    let is_large = area * 4.0 * PI / f32(PLACEMENT_RAYS) > LARGE_AREA;
    return vec4f(select(0.0, (hidden + 1e-3) / (0.02 * hidden + seen + 5e-4), is_large || hidden > 2.0 * seen));
}
