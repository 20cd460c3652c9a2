import engine::color::for_display;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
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
    var color = texel.rgb / max(texel.a, 1e-4);
    @if(curve_aces) color = aces(color);
    @if(curve_agx) color = agx(color);
    @if(curve_neutral) color = neutral(color);
    return vec4f(for_display(max(color, vec3f(0.0))), texel.a);
}
