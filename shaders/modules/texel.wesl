// Reads one texel of one layer of `source`, whatever its dimension. It samples, because neither cubes nor,
// on WebGL2, depth can be loaded.

import super::cube::cube_direction;

@if(cube) @group(0) @binding(0) var source: texture_cube<f32>;
@elif(layered) @group(0) @binding(0) var source: texture_2d_array<f32>;
@elif(volume) @group(0) @binding(0) var source: texture_3d<f32>;
@else @group(0) @binding(0) var source: texture_2d<f32>;

@group(0) @binding(1) var nearest: sampler;

fn source_size() -> vec2u {
    return textureDimensions(source).xy;
}

fn source_texel(texel: vec2u, layer: u32) -> vec4f {
    let uv = (vec2f(min(texel, source_size() - 1u)) + 0.5) / vec2f(source_size());
    @if(cube) return textureSampleLevel(source, nearest, cube_direction(layer, uv), 0.0);
    @elif(layered) return textureSampleLevel(source, nearest, uv, layer, 0.0);
    @elif(volume) return textureSampleLevel(source, nearest, vec3f(uv, (f32(layer) + 0.5) / f32(textureDimensions(source).z)), 0.0);
    @else return textureSampleLevel(source, nearest, uv, 0.0);
}
