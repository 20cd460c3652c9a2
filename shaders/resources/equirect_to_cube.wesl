import engine::brdf::PI;
import engine::cube::{cube_direction, flip_for_cube};
import engine::fullscreen::{FullscreenLayer, fullscreen_layer_vertex};

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) face: u32) -> FullscreenLayer {
    return fullscreen_layer_vertex(index, face);
}

@fragment
fn fragment(in: FullscreenLayer) -> @location(0) vec4f {
    let direction = flip_for_cube(normalize(cube_direction(in.layer, in.uv)));
    let uv = vec2f(0.5 + atan2(direction.z, direction.x) / (2.0 * PI), atan2(length(direction.xz), direction.y) / PI);
    return textureSampleLevel(source, source_sampler, uv, 0.0);
}
