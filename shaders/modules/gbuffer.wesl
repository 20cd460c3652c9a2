// The G-buffer. Position comes from depth. The packing is internal: games read it through `gbuffer_*_at`.
//
//   gbuffer_color   rgba8unorm-srgb   base colour | occlusion
//   gbuffer_packed  rgba32uint        x: normal, octahedral, 16 + 16 bits
//                                     y: roughness 16 | metallic 8 | unlit, receives shadow, lightmap
//                                     z: exposed emissive, 9 + 9 + 9 bits and a shared exponent of 5
//                                     w: the root of reflectance, 8 + 8 + 8 bits | specular 8

import super::camera::{camera, view_position};
import super::color::{HDR_MAX, clamp_hdr};
import super::octahedron::{from_octahedron, to_octahedron};
import super::surface::Surface;

struct GBufferTexel {
    @location(0) color: vec4f,
    @location(1) fields: vec4u,
    @if(float_channel) @location(2) channel: vec4f,
    @if(uint_channel) @location(2) channel: vec4u,
}

@group(0) @binding(13) var gbuffer_color: texture_2d<f32>;
@group(0) @binding(14) var gbuffer_packed: texture_2d<u32>;
@group(0) @binding(15) var gbuffer_depth: texture_depth_2d;

fn pack_normal(normal: vec3f) -> u32 {
    let bits = vec2u(round(to_octahedron(normal) * 32767.0 + 32767.0));
    return bits.x | (bits.y << 16u);
}

fn unpack_normal(bits: u32) -> vec3f {
    return from_octahedron(vec2f(vec2u(bits & 0xffffu, bits >> 16u)) / 32767.0 - 1.0);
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
    let flags = u32(surface.is_unlit) | (u32(surface.receives_shadow) << 1u) | (u32(surface.has_lightmap) << 2u);
    let material = u32(round(surface.roughness * 65535.0)) | (u32(round(surface.metallic * 255.0)) << 16u) | (flags << 24u);
    let bytes = vec4u(round(vec4f(sqrt(surface.reflectance), surface.specular) * 255.0)) << vec4u(0u, 8u, 16u, 24u);
    var out: GBufferTexel;
    out.color = vec4f(surface.base_color, surface.occlusion);
    out.fields = vec4u(pack_normal(surface.normal), material, pack_emissive(surface.emissive * camera.exposure), bytes.x | bytes.y | bytes.z | bytes.w);
    @if(float_channel) out.channel = surface.channel;
    @if(uint_channel) out.channel = vec4u(surface.channel);
    return out;
}

// A pixel's depth, which is 0 where nothing opaque was drawn.
fn gbuffer_depth_at(pixel: vec2u) -> f32 {
    return textureLoad(gbuffer_depth, pixel, 0);
}

// A pixel's distance in metres along the view, or HDR_MAX where nothing opaque was drawn.
fn gbuffer_distance_at(pixel: vec2u) -> f32 {
    let depth = gbuffer_depth_at(pixel);
    return select(HDR_MAX, min(-view_position((vec2f(pixel) + 0.5) / camera.size, depth).z, HDR_MAX), depth > 0.0);
}

fn gbuffer_normal_at(pixel: vec2u) -> vec3f {
    return unpack_normal(textureLoad(gbuffer_packed, pixel, 0).x);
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
    surface.emissive = unpack_emissive(fields.z) / camera.exposure;
    surface.is_unlit = (fields.y & 0x1000000u) != 0u;
    surface.receives_shadow = (fields.y & 0x2000000u) != 0u;
    surface.has_lightmap = (fields.y & 0x4000000u) != 0u;
    let dielectric = vec4f((vec4u(fields.w) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
    surface.reflectance = dielectric.rgb * dielectric.rgb;
    surface.specular = dielectric.w;
    return surface;
}
