// Shrinks a texture, or the layer that is the instance's index, to the viewport.

import engine::environment::linear_sampler;
import engine::fullscreen::fullscreen_vertex;

@if(layered) @group(1) @binding(0) var source: texture_2d_array<f32>;
@else @group(1) @binding(0) var source: texture_2d<f32>;

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) layer: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) layer: u32) -> Corner {
    let corner = fullscreen_vertex(index);
    return Corner(corner.position, corner.uv, layer);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    @if(layered) return textureSample(source, linear_sampler, in.uv, in.layer);
    @else return textureSample(source, linear_sampler, in.uv);
}
