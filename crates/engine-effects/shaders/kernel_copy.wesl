@group(1) @binding(0) var<storage, read> source_array: array<vec4f>;
@group(1) @binding(1) var source_texture: texture_2d<f32>;

@if(to_texture) fn kernel(texel: vec2u) -> vec4f {
    return textureLoad(source_texture, texel, 0);
}

@else fn kernel(index: u32) -> vec4f {
    return source_array[index];
}
