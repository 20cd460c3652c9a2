// From exposed light to what a target holds. `View::with_output` sets the flags.

import super::color::{clamp_hdr, for_display};
import super::dither::dithered;
import super::surface::brightest;
import super::tone_curves::{aces, agx, neutral};

fn tone_mapped(light: vec3f, pixel: vec2f) -> vec3f {
    var color = clamp_hdr(light);
    @if(curve_aces) color = aces(color);
    @if(curve_agx) color = agx(color);
    @if(curve_neutral) color = neutral(color);
    @if(dither) return dithered(color, pixel);
    @else return for_display(max(color, vec3f(0.0)));
}

// What to write to the picture before the tone map's stage. Alpha is premultiplied.
fn to_output(light: vec4f, pixel: vec2f) -> vec4f {
    @if(reactive_mask) {
        // Light that is added covers a pixel too.
        return vec4f(saturate(max(light.a, brightest(light.rgb))));
    }
    @elif(tone_in_shader) {
        // Light that is added, or brighter than its alpha, counts for more than that alpha. The `select` lets
        // a compiler drop the weight where alpha is a constant 1.
        let weight = select(clamp(brightest(light.rgb), max(light.a, 1e-4), 1.0), 1.0, light.a >= 1.0);
        return vec4f(tone_mapped(light.rgb / weight, pixel) * weight, light.a);
    }
    @else {
        return light;
    }
}
