import engine::fullscreen::{Fullscreen, fullscreen_vertex};

struct Settings {
    // The fallback level needs a uniform to fill a multiple of 16 bytes.
    @size(16) strength: f32,
}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<uniform> settings: Settings;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let color = textureLoad(source, vec2u(in.position.xy), 0);
    let shade = 1.0 - settings.strength * smoothstep(0.2, 0.7, distance(in.uv, vec2f(0.5)));
    return vec4f(color.rgb * shade, color.a);
}
