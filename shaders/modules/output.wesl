// From exposed light to what a target holds. `View::with_output` sets the flags.

import super::color::{clamp_hdr, for_display, linear_to_srgb, srgb_to_linear};
import super::noise::pixel_noise;
import super::surface::brightest;
import super::tone_curves::{aces, agx, neutral};

fn tone_mapped(light: vec3f, pixel: vec2f) -> vec3f {
    var color = clamp_hdr(light);
    @if(curve_aces) color = aces(color);
    @if(curve_agx) color = agx(color);
    @if(curve_neutral) color = neutral(color);
    // The dither is less than half a step either way, so that a colour that a byte can hold stays as it is.
    @if(dither) let noise = (pixel_noise(vec2u(pixel)) - 0.5) * (0.9 / 255.0);
    @if(dither && encode_srgb) return linear_to_srgb(color) + noise;
    @elif(dither) return srgb_to_linear(linear_to_srgb(color) + noise);
    @else return for_display(max(color, vec3f(0.0)));
}

// What to write to the picture before the tone map's stage. Alpha is premultiplied.
fn to_output(light: vec4f, pixel: vec2f) -> vec4f {
    @if(tone_in_shader) {
        // Light that is added, or brighter than its alpha, counts for more than that alpha.
        let weight = clamp(brightest(light.rgb), max(light.a, 1e-4), 1.0);
        return vec4f(tone_mapped(light.rgb / weight, pixel) * weight, light.a);
    }
    @else {
        return light;
    }
}
