// The picture so far, for a full-screen pass that reads it as `picture`.

import super::environment::linear_sampler;

@group(0) @binding(16) var picture: texture_2d<f32>;

// Samples the picture, at a `uv` from (0, 0) at the top left to (1, 1).
fn picture_at(uv: vec2f) -> vec4f {
    return textureSampleLevel(picture, linear_sampler, uv, 0.0);
}

fn picture_size() -> vec2f {
    return vec2f(textureDimensions(picture));
}
