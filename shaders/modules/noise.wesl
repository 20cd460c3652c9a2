// Noise from 0 up to 1. It is a hash of integers, so that every backend gives the same.
fn pixel_noise(pixel: vec2u) -> f32 {
    var bits = pixel.x * 0x9e3779b1u + pixel.y * 0x85ebca6bu;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
    return f32(bits >> 8u) / 16777216.0;
}
