// What the shaders of attachments share.

import engine::camera::camera;

@group(1) @binding(7) var scene_depth: texture_depth_2d;

// 0 where a wall hides an overlay. All else has a depth test.
fn open_share(pixel: vec4f) -> f32 {
    @if(overlay) return f32(pixel.z >= textureLoad(scene_depth, vec2u(pixel.xy / camera.size * vec2f(textureDimensions(scene_depth))), 0));
    @else return 1.0;
}

// A scene's texture may be stored either way: `is_premultiplied` is 1 or 0.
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
