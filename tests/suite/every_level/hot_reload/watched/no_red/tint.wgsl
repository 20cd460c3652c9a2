fn effect(color: vec4f, uv: vec2f) -> vec4f {
    return color * vec4f(0.0, 1.0, 1.0, 1.0);
}
