fn ARRAY_data_texel(data_at: u32) -> vec4<u32> {
    return textureLoad(ARRAY, vec2<u32>(data_at % SIDE, data_at / SIDE % SIDE), data_at / (SIDE * SIDE), 0);
}

fn ARRAY_data_word(data_at: u32) -> u32 {
    return ARRAY_data_texel(data_at / 16u)[data_at / 4u % 4u];
}

fn ARRAY_data_length(data_at: u32, data_stride: u32) -> u32 {
    let data_bytes = textureLoad(ARRAY, textureDimensions(ARRAY) - 1u, textureNumLayers(ARRAY) - 1u, 0).x;
    return (data_bytes - data_at) / data_stride;
}
