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
    // A small texture keeps its texels' edges, as a palette needs.
    let size = vec2f(textureDimensions(source));
    let step = fwidth(in.uv);
    let uv = select(in.uv, (floor(in.uv * size) + 0.5) / size, step * size < vec2f(1.0));
    @if(layered) return textureSampleGrad(source, linear_sampler, uv, in.layer, vec2f(step.x, 0.0), vec2f(0.0, step.y));
    @else return textureSampleGrad(source, linear_sampler, uv, vec2f(step.x, 0.0), vec2f(0.0, step.y));
}
