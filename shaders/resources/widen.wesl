// Gives each channel a word of its own, since GLES promises to read back little else.

import engine::fullscreen::{Fullscreen, fullscreen_vertex};

@if(unsigned) @group(0) @binding(0) var source: texture_2d<u32>;
@elif(signed) @group(0) @binding(0) var source: texture_2d<i32>;
@else @group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4u {
    return bitcast<vec4u>(textureLoad(source, vec2u(in.position.xy), 0));
}
