struct Settings {
    // The fallback level needs a uniform to fill a multiple of 16 bytes.
    @size(16) strength: f32,
}

@group(1) @binding(0) var<uniform> settings: Settings;

fn effect(color: vec4f, uv: vec2f) -> vec4f {
    let shade = 1.0 - settings.strength * smoothstep(0.2, 0.7, distance(uv, vec2f(0.5)));
    return vec4f(color.rgb * shade, color.a);
}
