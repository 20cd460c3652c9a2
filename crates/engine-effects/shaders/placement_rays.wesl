// Traces placement rays three cells far: first from each probe's grid point and then, with the flag `moved`, from its
// relocated position.

import package::probe_batch::{Job, Tile, batch_tile};
import package::rays::{face_at_hit, trace};
import package::probe_placement::{PLACEMENT_RANGE, PLACEMENT_SIDE, relocation, placement_ray_direction};

@vertex
fn vertex(job: Job) -> Tile {
    var tile = batch_tile(job);
    @if(moved) tile.place += vec4f(relocation(job.ids.y) * job.place.w, 0.0);
    return tile;
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let direction = placement_ray_direction(vec2u(in.pixel.xy) % PLACEMENT_SIDE);
    let hit = trace(in.place.xyz, direction, PLACEMENT_RANGE * in.place.w, 0u, 0u);
    if hit.object == 0u {
        return vec4f(0.0, 0.0, 0.0, PLACEMENT_RANGE);
    }
    let face = face_at_hit(hit, direction);
    return vec4f(face.normal, max(hit.distance / in.place.w, 1e-4) * select(-1.0, 1.0, face.is_drawn));
}
