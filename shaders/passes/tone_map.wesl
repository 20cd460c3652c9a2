import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::output::tone_mapped;
import engine::picture::picture_at;

@group(1) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// Alpha comes in premultiplied, and goes out straight. With the flag `glow`, `picture` is the bloom to lay over it.
@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = textureLoad(source, vec2u(in.position.xy), 0);
    var light = texel.rgb;
    @if(glow) {
        let glow = picture_at(in.uv);
        light = light * (1.0 - glow.a) + glow.rgb;
    }
    @if(provided_exposure) light *= package::provided_exposure::exposure();
    var color = tone_mapped(light / max(texel.a, 1e-4), in.position.xy);
    @if(provided_grading) color = package::provided_grading::graded(color);
    return vec4f(color, texel.a);
}
