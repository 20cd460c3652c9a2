fn engine_word_of_ARRAY(engine_at: u32) -> u32 {
    return engine_texel_of_ARRAY(engine_at / 16u)[engine_at / 4u % 4u];
}
