import engine::color::{clamp_hdr, for_display, linear_to_srgb, srgb_to_linear};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::noise::pixel_noise;
import engine::tone_curves::{aces, agx, neutral};

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// Alpha comes in premultiplied, and goes out straight.
@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = textureLoad(source, vec2u(in.position.xy), 0);
    var color = clamp_hdr(texel.rgb / max(texel.a, 1e-4));
    @if(curve_aces) color = aces(color);
    @if(curve_agx) color = agx(color);
    @if(curve_neutral) color = neutral(color);
    // Less than half a step either way, so that a colour that a byte can hold stays as it is.
    @if(dither) color = srgb_to_linear(linear_to_srgb(color) + (pixel_noise(vec2u(in.position.xy)) - 0.5) * (0.9 / 255.0));
    return vec4f(for_display(max(color, vec3f(0.0))), texel.a);
}
