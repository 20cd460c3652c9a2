// Scores the plane that each ray met as a bound of its probe's view: by how much that is hidden it cuts off, against how
// much that is seen. A wall hides all that is behind it, and a chair's leg next to nothing. The corner of a house
// hides little, but a room may lie there, so a plane that is broad counts too.

import engine::brdf::PI;
import package::probe_batch::{Job, Tile, batch_tile};
import package::survey::{SURVEY_RAYS, SURVEY_REACH, SURVEY_SIDE, moved_ray, relocation, survey_direction, survey_texel};

// A probe lights a cell's width along each axis. This is that, and a margin for where it was moved.
const INFLUENCE = 1.3;

// In cells, squared.
const BROAD = 0.25;

@vertex
fn vertex(job: Job) -> Tile {
    var tile = batch_tile(job);
    tile.place = vec4f(relocation(job.ids.y), 0.0);
    return tile;
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let texel = vec2u(in.pixel.xy) % SURVEY_SIDE;
    let own = moved_ray(in.ids.y, texel);
    let gap = -dot(own.xyz, survey_direction(texel)) * abs(own.w);
    // A plane that misses all eight cells around the grid point would only take the place of one that matters.
    if abs(own.w) >= SURVEY_REACH || gap - dot(own.xyz, in.place.xyz) > dot(abs(own.xyz), vec3f(1.0)) {
        return vec4f(0.0);
    }
    var hidden = 0.0;
    var seen = 0.0;
    var area = 0.0;
    for (var index = 0u; index < SURVEY_RAYS; index++) {
        let direction = survey_direction(survey_texel(index));
        let end = min(INFLUENCE / max(abs(direction.x), max(abs(direction.y), abs(direction.z))), SURVEY_REACH);
        let cosine = max(-dot(own.xyz, direction), 1e-4);
        let span = abs(moved_ray(in.ids.y, survey_texel(index)).w);
        area += select(0.0, span * span / max(cosine, 0.2), abs(span * cosine - gap) < 0.03 && span < SURVEY_REACH);
        // As shares of the way to that end: where it crosses the plane, and where it stops.
        let lengths = saturate(vec2f((gap + 0.02) / cosine, span) / end);
        let shares = lengths * lengths;
        hidden += 1.0 - max(shares.x, shares.y);
        seen += max(shares.y - shares.x, 0.0);
    }
    let is_broad = area * 4.0 * PI / f32(SURVEY_RAYS) > BROAD;
    return vec4f(select(0.0, (hidden + 1e-3) / (0.02 * hidden + seen + 5e-4), is_broad || hidden > 2.0 * seen));
}
