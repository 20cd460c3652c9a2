// The hysteresis that multiplies a probe's sums before new rays are added. With the flag `erase` it is zero, which
// clears a tile of any texture.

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
    @else return Factors(vec4f(1.0 - in.sampling.z), vec4f(1.0 - in.sampling.w));
}
