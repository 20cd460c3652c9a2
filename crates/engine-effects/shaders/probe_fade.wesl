// What a probe's sums are multiplied by, before new rays are added. With the flag `erase` it is zero, for any tile.

import package::probe_batch::{Job, Tile, field_tile};

struct Factors {
    @location(0) first: vec4f,
    @if(!erase) @location(1) later: vec4f,
}

@vertex
fn vertex(job: Job) -> Tile {
    return field_tile(job);
}

@fragment
fn fragment(in: Tile) -> Factors {
    @if(erase) return Factors(vec4f(0.0));
    @else return Factors(vec4f(1.0 - in.draw.z), vec4f(1.0 - in.draw.w));
}
