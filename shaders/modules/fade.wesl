// Screen-door transparency, for a node's opacity.

import super::camera::camera;
import super::geometry::Fragment;
import super::object_data::object_floats;

fn opacity_of(in: Fragment) -> f32 {
    return object_floats(in.object.y + 2u).w;
}

// Bayer's matrix of 8x8, from 0 up to 1.
fn bayer(pixel: vec2u) -> f32 {
    let odd = pixel.x ^ pixel.y;
    let high = ((odd & 1u) << 5u) | ((odd & 2u) << 2u) | ((odd & 4u) >> 1u);
    let low = ((pixel.y & 1u) << 4u) | ((pixel.y & 2u) << 1u) | ((pixel.y & 4u) >> 2u);
    return (f32(high | low) + 0.5) / 64.0;
}

// Whether a fade leaves a pixel out. All surfaces leave out the same pixels, so a node's inside stays hidden.
fn is_faded_out(in: Fragment) -> bool {
    @if(fading) return fract(bayer(vec2u(in.pixel.xy)) + camera.phase) >= opacity_of(in);
    @else return false;
}
