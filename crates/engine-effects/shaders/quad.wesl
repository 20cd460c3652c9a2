// Helpers shared by the shaders of sprites, text, lines, particles and decals.

import engine::camera::camera;

@group(1) @binding(7) var scene_depth: texture_depth_2d;

// An overlay's manual depth test: 0 where an opaque surface hides it. Other draws have a hardware depth test.
fn overlay_visibility(pixel: vec4f) -> f32 {
    @if(overlay) return f32(pixel.z >= textureLoad(scene_depth, vec2u(pixel.xy / camera.size * vec2f(textureDimensions(scene_depth))), 0));
    @else return 1.0;
}

// A scene's texture may have straight or premultiplied alpha: `is_premultiplied` is 0 or 1.
fn premultiplied(texel: vec4f, is_premultiplied: f32) -> vec4f {
    return vec4f(texel.rgb * mix(texel.a, 1.0, is_premultiplied), texel.a);
}

fn unpremultiplied(texel: vec4f, is_premultiplied: f32) -> vec4f {
    return vec4f(texel.rgb / mix(1.0, max(texel.a, 1e-4), is_premultiplied), texel.a);
}

// A vertex's corner, in two triangles that cover the unit square.
fn quad_corner(vertex: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u));
}
