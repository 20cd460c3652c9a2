// What lies within three cells of each probe: first of its grid point and then, with the flag `moved`, of where it ends up.

import package::probe_batch::{Job, Tile, batch_tile};
import package::rays::{face_of, trace};
import package::survey::{SURVEY_REACH, SURVEY_SIDE, relocation, survey_direction};

@vertex
fn vertex(job: Job) -> Tile {
    var tile = batch_tile(job);
    @if(moved) tile.place += vec4f(relocation(job.ids.y) * job.place.w, 0.0);
    return tile;
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let direction = survey_direction(vec2u(in.pixel.xy) % SURVEY_SIDE);
    let hit = trace(in.place.xyz, direction, SURVEY_REACH * in.place.w, false);
    if hit.object == 0u {
        return vec4f(0.0, 0.0, 0.0, SURVEY_REACH);
    }
    let face = face_of(hit, direction);
    return vec4f(face.normal, max(hit.distance / in.place.w, 1e-4) * select(-1.0, 1.0, face.is_drawn));
}
