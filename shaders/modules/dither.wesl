// Dither for an 8-bit sRGB target. It is less than half a step either way, so a colour that a byte can hold stays as it is.

// sRGB's encoding to within 0.05 of a step, by a minimax fit that takes one root where the formula takes a power.
fn nearly_srgb(linear: vec3f) -> vec3f {
    let root = inverseSqrt(linear + 0.002711757);
    let curve = ((0.07361862 * linear + 1.1833693) * linear - 0.001068902) * root + (0.006933307 - 0.2609928 * linear);
    return select(curve, 12.92 * linear, linear <= vec3f(0.0031308));
}

// What to write for a linear colour. The flag `encode_srgb` says that the target does not encode by itself.
fn dithered(color: vec3f, pixel: vec2f) -> vec3f {
    // Roberts' R2 sequence, which spreads evenly.
    let noise = (fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5) * (0.9 / 255.0);
    let linear = saturate(color);
    @if(encode_srgb) {
        return nearly_srgb(linear) + noise;
    }
    @else {
        // The slope of sRGB's decoding, to within 6%. That spares six powers.
        return linear + noise * max(1.62 * sqrt(linear) + 0.66 * linear - 0.015, vec3f(1.0 / 12.92));
    }
}
