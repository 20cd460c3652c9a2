// This file is broken on purpose.
fn effect(color: vec4f, uv: vec2f) -> vec4f {
    return color * vec4f(true, 1.0);
}
