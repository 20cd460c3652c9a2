// Occlusion from a half-size map, upsampled from those of four texels that lie at a pixel's own distance.

import engine::camera::{camera, relative_distance, view_height};
import engine::occlusion::{decode_occlusion, occlusion_bytes};

@group(0) @binding(11) var occlusion_map: texture_2d<u32>;

fn occlusion(relative: vec3f, normal: vec3f, pixel: vec2f) -> vec4f {
    let first = vec2u(pixel) / 2u;
    let last = min(first + 1u, textureDimensions(occlusion_map) - 1u);
    let a = textureLoad(occlusion_map, first, 0).xy;
    let b = textureLoad(occlusion_map, vec2u(last.x, first.y), 0).xy;
    let c = textureLoad(occlusion_map, vec2u(first.x, last.y), 0).xy;
    let d = textureLoad(occlusion_map, last, 0).xy;
    let distance = relative_distance(relative);
    let off = abs(bitcast<vec4f>(vec4u(a.x, b.x, c.x, d.x)) - distance) * camera.size.y / (4.0 * view_height(distance));
    let weights = 1.0 / (1.0 + min(off * off, vec4f(1e12)));
    let bytes = mat4x4f(occlusion_bytes(a.y), occlusion_bytes(b.y), occlusion_bytes(c.y), occlusion_bytes(d.y));
    return decode_occlusion(bytes * weights / dot(weights, vec4f(1.0)));
}
