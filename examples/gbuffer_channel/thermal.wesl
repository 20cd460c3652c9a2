import engine::fullscreen::{Fullscreen, fullscreen_vertex};

@group(1) @binding(0) var heat: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    if in.uv.x < 0.5 {
        discard;
    }
    let t = textureLoad(heat, vec2u(in.position.xy), 0).r;
    return vec4f(3.0 * t * t, 1.5 * t * t * t * t, 0.1 * (1.0 - t), 1.0);
}
