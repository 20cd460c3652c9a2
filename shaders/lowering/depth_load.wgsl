fn engine_depth_load(depth: texture_2d<f32>, texel: vec2<f32>, mip: i32) -> f32 {
    let uv = (texel + 0.5) / vec2<f32>(textureDimensions(depth, mip));
    return textureSampleLevel(depth, engine_depth_sampler, uv, f32(mip)).x;
}

fn engine_depth_load_layer(depth: texture_2d_array<f32>, texel: vec2<f32>, layer: i32, mip: i32) -> f32 {
    let uv = (texel + 0.5) / vec2<f32>(textureDimensions(depth, mip));
    return textureSampleLevel(depth, engine_depth_sampler, uv, layer, f32(mip)).x;
}
