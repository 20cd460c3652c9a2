// What textured quads share. A scene's texture may be stored either way: `is_premultiplied` is 1 or 0.

fn premultiplied(texel: vec4f, is_premultiplied: f32) -> vec4f {
    return vec4f(texel.rgb * mix(texel.a, 1.0, is_premultiplied), texel.a);
}

fn straight(texel: vec4f, is_premultiplied: f32) -> vec4f {
    return vec4f(texel.rgb / mix(1.0, max(texel.a, 1e-4), is_premultiplied), texel.a);
}

// The corners of two triangles that cover the square from 0 to 1.
fn corner_of(vertex: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u));
}
