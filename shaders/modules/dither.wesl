// Dither for an 8-bit sRGB target. It is less than half a step either way, so a colour that a byte can hold stays as it is.

import super::color::linear_to_srgb;

// What to write for a linear colour. The flag `encode_srgb` says that the target does not encode by itself.
fn dithered(color: vec3f, pixel: vec2f) -> vec3f {
    // Roberts' R2 sequence in fixed point, which is even, and the same on every backend.
    let bits = u32(pixel.x) * 0xc13fa9a9u + u32(pixel.y) * 0x91e10da5u;
    let noise = (f32(bits >> 8u) / 16777216.0 - 0.5) * (0.9 / 255.0);
    @if(encode_srgb) {
        return linear_to_srgb(color) + noise;
    }
    @else {
        // The slope of sRGB's decoding, to within 6%. That spares six powers.
        let linear = saturate(color);
        return linear + noise * max(1.62 * sqrt(linear) + 0.66 * linear - 0.015, vec3f(1.0 / 12.92));
    }
}
