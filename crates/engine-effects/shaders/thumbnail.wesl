// Downsamples a texture to the viewport. For an array, the instance index selects the layer.

import engine::environment::linear_sampler;
import engine::fullscreen::fullscreen_vertex;

@if(layered) @group(1) @binding(0) var source: texture_2d_array<f32>;
@else @group(1) @binding(0) var source: texture_2d<f32>;

struct Varyings {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) layer: u32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) layer: u32) -> Varyings {
    let corner = fullscreen_vertex(index);
    return Varyings(corner.position, corner.uv, layer);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    @if(layered) return textureSample(source, linear_sampler, in.uv, in.layer);
    @else return textureSample(source, linear_sampler, in.uv);
}
