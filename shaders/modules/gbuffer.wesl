// The G-buffer. Position comes from depth.
//
//   gbuffer_color   rgba8unorm-srgb   base colour | occlusion
//   gbuffer_packed  rgba32uint        x: normal, octahedral, 16 + 16 bits
//                                     y: roughness 16 | metallic 8 | free 8
//                                     z: emissive, 9 + 9 + 9 bits and a shared exponent of 5
//                                     w: free
//
// The fallback level has no bit-field or packing functions, so fields are shifted and masked.

import super::color::clamp_hdr;
import super::surface::Surface;

struct GBufferTexel {
    @location(0) color: vec4f,
    @location(1) fields: vec4u,
}

@group(1) @binding(0) var gbuffer_color: texture_2d<f32>;
@group(1) @binding(1) var gbuffer_packed: texture_2d<u32>;
@group(1) @binding(2) var gbuffer_depth: texture_depth_2d;

// Mirrors the lower half of the octahedron into the corners of the square, or back.
fn octahedron_fold(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn pack_normal(normal: vec3f) -> u32 {
    let point = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    let bits = vec2u(round(select(point, octahedron_fold(point), normal.z < 0.0) * 32767.0 + 32767.0));
    return bits.x | (bits.y << 16u);
}

fn unpack_normal(bits: u32) -> vec3f {
    let point = vec2f(vec2u(bits & 0xffffu, bits >> 16u)) / 32767.0 - 1.0;
    let z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3f(select(point, octahedron_fold(point), z < 0.0), z));
}

fn pack_emissive(emissive: vec3f) -> u32 {
    let color = clamp_hdr(emissive);
    let exponent = clamp(floor(log2(max(max(color.r, color.g), max(color.b, 1e-9)))) + 16.0, 0.0, 31.0);
    let bits = vec3u(min(round(color * exp2(24.0 - exponent)), vec3f(511.0)));
    return bits.r | (bits.g << 9u) | (bits.b << 18u) | (u32(exponent) << 27u);
}

fn unpack_emissive(bits: u32) -> vec3f {
    return vec3f(vec3u(bits, bits >> 9u, bits >> 18u) & vec3u(511u)) * exp2(f32(bits >> 27u) - 24.0);
}

fn encode_gbuffer(surface: Surface) -> GBufferTexel {
    let material = u32(round(surface.roughness * 65535.0)) | (u32(round(surface.metallic * 255.0)) << 16u);
    let fields = vec4u(pack_normal(surface.normal), material, pack_emissive(surface.emissive), 0u);
    return GBufferTexel(vec4f(surface.base_color, surface.occlusion), fields);
}

// Depth is 0 where nothing opaque was drawn.
fn gbuffer_depth_at(pixel: vec2u) -> f32 {
    return textureLoad(gbuffer_depth, pixel, 0);
}

fn gbuffer_surface_at(pixel: vec2u) -> Surface {
    let color = textureLoad(gbuffer_color, pixel, 0);
    let fields = textureLoad(gbuffer_packed, pixel, 0);
    var surface: Surface;
    surface.base_color = color.rgb;
    surface.alpha = 1.0;
    surface.occlusion = color.a;
    surface.normal = unpack_normal(fields.x);
    surface.roughness = f32(fields.y & 0xffffu) / 65535.0;
    surface.metallic = f32((fields.y >> 16u) & 0xffu) / 255.0;
    surface.emissive = unpack_emissive(fields.z);
    return surface;
}
