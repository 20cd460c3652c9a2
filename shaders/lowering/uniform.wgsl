fn engine_texel_of_ARRAY(engine_at: u32) -> vec4<u32> {
    return ARRAY[engine_at];
}
