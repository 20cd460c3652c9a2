// A cut-out's alpha, where a pixel spans several texels. Their mean is then the share of the pixel that is covered, and
// testing that against the cutoff would make thin things vanish. So that share of the pixels is kept, by a dither.

import super::camera::camera;

// From 0, where a pixel spans one texel or less, to 1 where it spans two.
fn minification(texel: vec2f) -> f32 {
    let span = max(dot(dpdx(texel), dpdx(texel)), dot(dpdy(texel), dpdy(texel)));
    return saturate(0.5 * log2(max(span, 1e-12)) + camera.mip_bias);
}

// Roberts' R2 sequence, which spreads any share of the pixels evenly. It is summed in integers, to be the same everywhere.
fn cover_threshold(pixel: vec2f) -> f32 {
    let bits = u32(pixel.x) * 0xc13fa9a9u + u32(pixel.y) * 0x91e10da5u;
    return mix(0.02, 0.98, fract(f32(bits >> 8u) / 16777216.0 + camera.phase));
}
