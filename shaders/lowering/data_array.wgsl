fn engine_texel_of_ARRAY(engine_at: u32) -> vec4<u32> {
    return textureLoad(ARRAY, vec2<u32>(engine_at % SIDE, engine_at / SIDE % SIDE), engine_at / (SIDE * SIDE), 0);
}

fn engine_length_of_ARRAY(engine_at: u32, engine_stride: u32) -> u32 {
    let engine_bytes = textureLoad(ARRAY, textureDimensions(ARRAY) - 1u, textureNumLayers(ARRAY) - 1u, 0).x;
    return (engine_bytes - engine_at) / engine_stride;
}
