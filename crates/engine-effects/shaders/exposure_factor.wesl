// What auto exposure has adapted to.

// The exposure compensation in stops, and the time, as float bits: WebGL2 may have no float32 targets.
@group(0) @binding(34) var exposure_state: texture_2d<u32>;

fn stops_and_time() -> vec2f {
    return bitcast<vec2f>(textureLoad(exposure_state, vec2u(0u), 0).xy);
}

fn exposure() -> f32 {
    return exp2(stops_and_time().x);
}
