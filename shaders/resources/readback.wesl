import engine::fullscreen::{FullscreenLayer, fullscreen_layer_vertex};
import engine::texel::source_texel;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) layer: u32) -> FullscreenLayer {
    return fullscreen_layer_vertex(index, layer);
}

@fragment
fn fragment(in: FullscreenLayer) -> @location(0) vec4f {
    let texel = source_texel(vec2u(in.position.xy), in.layer);
    @if(depth) return vec4f((vec4u(bitcast<u32>(texel.x)) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
    @else return texel;
}
