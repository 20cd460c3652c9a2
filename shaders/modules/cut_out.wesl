// A cut-out's alpha, where a pixel spans several texels. Their mean is then the share of the pixel that is covered, and
// testing that against the cutoff would make thin things vanish. So that share of the pixels is kept, by a dither.

import super::camera::{camera, relative_distance, view_height};
import super::noise::pixel_noise;

// The dither's depth slices in each doubling of the distance or, for an orthographic camera, in each height of the
// picture.
const SLABS = 128.0;

// A texture's minification: from 0, where a pixel spans one texel or less, to 1 where it spans two.
fn minification(texel: vec2f) -> f32 {
    let span = max(dot(dpdx(texel), dpdx(texel)), dot(dpdy(texel), dpdy(texel)));
    return saturate(0.5 * log2(max(span, 1e-12)) + camera.mip_bias);
}

// Roberts' R2 sequence, which spreads any share of the pixels evenly. Leaves at other distances take other pixels, or many would
// cover no more than one.
fn cover_threshold(pixel: vec2f, relative: vec3f) -> f32 {
    let distance = relative_distance(relative);
    let slab = bitcast<u32>(i32(floor(select(distance / view_height(distance), log2(max(distance, 1e-12)), camera.eye.w > 0.0) * SLABS)));
    let place = vec2u(select(pixel.xy, pixel.yx, (slab & 1u) == 1u));
    let bits = place.x * 0xc13fa9a9u + place.y * 0x91e10da5u;
    let shift = pixel_noise(vec2u(slab, 0u)) + camera.phase * f32(1u + slab % 3u);
    return mix(0.02, 0.98, fract(f32(bits >> 8u) / 16777216.0 + shift));
}
