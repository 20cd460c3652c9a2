// A material's textures, in the order of `TextureRole`. The material decides the flags `has_…_texture`,
// `packed_occlusion` and `textures_in_arrays`.

import super::camera::camera;
import super::geometry::{Fragment, centroid_correction, uv_sets_of};
import super::material_record::{FIRST_MAPPING, MAPPING_TEXELS, mapped_uv};
import super::object_data::object_floats;

@if(textures_in_arrays) @group(2) @binding(0) var base_color_texture: texture_2d_array<f32>;
@else @group(2) @binding(0) var base_color_texture: texture_2d<f32>;
@group(2) @binding(1) var base_color_sampler: sampler;
@if(textures_in_arrays) @group(2) @binding(2) var normal_texture: texture_2d_array<f32>;
@else @group(2) @binding(2) var normal_texture: texture_2d<f32>;
@group(2) @binding(3) var normal_sampler: sampler;
@if(textures_in_arrays) @group(2) @binding(4) var metallic_roughness_texture: texture_2d_array<f32>;
@else @group(2) @binding(4) var metallic_roughness_texture: texture_2d<f32>;
@group(2) @binding(5) var metallic_roughness_sampler: sampler;
@if(textures_in_arrays) @group(2) @binding(6) var emissive_texture: texture_2d_array<f32>;
@else @group(2) @binding(6) var emissive_texture: texture_2d<f32>;
@group(2) @binding(7) var emissive_sampler: sampler;
@group(2) @binding(8) var lightmap_texture: texture_2d<f32>;
@group(2) @binding(9) var lightmap_sampler: sampler;
@group(2) @binding(10) var transmission_texture: texture_2d<f32>;
@group(2) @binding(11) var transmission_sampler: sampler;
@if(textures_in_arrays) @group(2) @binding(12) var occlusion_texture: texture_2d_array<f32>;
@else @group(2) @binding(12) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(13) var occlusion_sampler: sampler;
@group(2) @binding(14) var clearcoat_texture: texture_2d<f32>;
@group(2) @binding(15) var clearcoat_sampler: sampler;
@group(2) @binding(16) var sheen_color_texture: texture_2d<f32>;
@group(2) @binding(17) var sheen_color_sampler: sampler;
@group(2) @binding(18) var specular_color_texture: texture_2d<f32>;
@group(2) @binding(19) var specular_color_sampler: sampler;
@group(2) @binding(20) var specular_texture: texture_2d<f32>;
@group(2) @binding(21) var specular_sampler: sampler;
@group(2) @binding(22) var clearcoat_roughness_texture: texture_2d<f32>;
@group(2) @binding(23) var clearcoat_roughness_sampler: sampler;
@group(2) @binding(24) var clearcoat_normal_texture: texture_2d<f32>;
@group(2) @binding(25) var clearcoat_normal_sampler: sampler;
@group(2) @binding(26) var sheen_roughness_texture: texture_2d<f32>;
@group(2) @binding(27) var sheen_roughness_sampler: sampler;
@group(2) @binding(28) var thickness_texture: texture_2d<f32>;
@group(2) @binding(29) var thickness_sampler: sampler;
@group(2) @binding(30) var iridescence_texture: texture_2d<f32>;
@group(2) @binding(31) var iridescence_sampler: sampler;
@group(2) @binding(32) var iridescence_thickness_texture: texture_2d<f32>;
@group(2) @binding(33) var iridescence_thickness_sampler: sampler;
@group(2) @binding(34) var anisotropy_texture: texture_2d<f32>;
@group(2) @binding(35) var anisotropy_sampler: sampler;
@group(2) @binding(36) var diffuse_transmission_texture: texture_2d<f32>;
@group(2) @binding(37) var diffuse_transmission_sampler: sampler;
@group(2) @binding(38) var diffuse_transmission_color_texture: texture_2d<f32>;
@group(2) @binding(39) var diffuse_transmission_color_sampler: sampler;

// One sample of each of a material's textures. An absent texture gives white.
struct MaterialTexels {
    base_color: vec4f,
    normal: vec4f,
    metallic_roughness: vec4f,
    emissive: vec4f,
    lightmap: vec4f,
    transmission: vec4f,
    occlusion: vec4f,
    clearcoat: vec4f,
    sheen_color: vec4f,
    specular_color: vec4f,
    specular: vec4f,
    clearcoat_roughness: vec4f,
    clearcoat_normal: vec4f,
    sheen_roughness: vec4f,
    thickness: vec4f,
    iridescence: vec4f,
    iridescence_thickness: vec4f,
    anisotropy: vec4f,
    diffuse_transmission: vec4f,
    diffuse_transmission_color: vec4f,
    base_color_uv: vec2f,
    normal_uv: vec2f,
    clearcoat_normal_uv: vec2f,
    anisotropy_uv: vec2f,
}

// The next texture's coordinates, by its mapping in the record.
fn next_uv(in: Fragment, texel: ptr<function, u32>) -> vec2f {
    *texel += MAPPING_TEXELS;
    @if(uvs_per_vertex) return in.mapped_uvs.xy * centroid_correction(in);
    @else return mapped_uv(*texel - MAPPING_TEXELS, uv_sets_of(in));
}

// As `next_uv`, for occlusion and the lightmap, which are often baked to a set of their own.
fn next_baked_uv(in: Fragment, texel: ptr<function, u32>) -> vec2f {
    let uv = next_uv(in, texel);
    @if(uvs_per_vertex) return in.mapped_uvs.zw * centroid_correction(in);
    @else return uv;
}

fn last_layer(texel: u32) -> u32 {
    return u32(object_floats(texel - 1u).w);
}

// Samples the material's textures. No helper takes them: Dawn would count every pairing of its arguments against
// compat's limit of 16.
fn sample_material(in: Fragment) -> MaterialTexels {
    @if(mip_biased) let bias = camera.mip_bias;
    @else const bias = 0.0;
    let w = vec4f(1.0);
    var out = MaterialTexels(w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, w, vec2f(), vec2f(), vec2f(), vec2f());
    var texel = in.object.x + FIRST_MAPPING + 2u * MAPPING_TEXELS;
    @if(has_base_color_texture) out.base_color_uv = next_uv(in, &texel);
    @if(has_base_color_texture && textures_in_arrays) out.base_color = textureSampleBias(base_color_texture, base_color_sampler, out.base_color_uv, last_layer(texel), bias);
    @elif(has_base_color_texture) out.base_color = textureSampleBias(base_color_texture, base_color_sampler, out.base_color_uv, bias);
    @if(has_normal_texture) out.normal_uv = next_uv(in, &texel);
    @if(has_normal_texture && textures_in_arrays) out.normal = textureSampleBias(normal_texture, normal_sampler, out.normal_uv, last_layer(texel), bias);
    @elif(has_normal_texture) out.normal = textureSampleBias(normal_texture, normal_sampler, out.normal_uv, bias);
    @if(has_metallic_roughness_texture && textures_in_arrays) out.metallic_roughness = textureSampleBias(metallic_roughness_texture, metallic_roughness_sampler, next_uv(in, &texel), last_layer(texel), bias);
    @elif(has_metallic_roughness_texture) out.metallic_roughness = textureSampleBias(metallic_roughness_texture, metallic_roughness_sampler, next_uv(in, &texel), bias);
    @if(has_emissive_texture && textures_in_arrays) out.emissive = textureSampleBias(emissive_texture, emissive_sampler, next_uv(in, &texel), last_layer(texel), bias);
    @elif(has_emissive_texture) out.emissive = textureSampleBias(emissive_texture, emissive_sampler, next_uv(in, &texel), bias);
    @if(has_lightmap_texture) out.lightmap = textureSampleBias(lightmap_texture, lightmap_sampler, next_baked_uv(in, &texel), bias);
    @if(has_transmission_texture) out.transmission = textureSampleBias(transmission_texture, transmission_sampler, next_uv(in, &texel), bias);
    @if(has_occlusion_texture && textures_in_arrays) out.occlusion = textureSampleBias(occlusion_texture, occlusion_sampler, next_baked_uv(in, &texel), last_layer(texel), bias);
    @elif(has_occlusion_texture) out.occlusion = textureSampleBias(occlusion_texture, occlusion_sampler, next_baked_uv(in, &texel), bias);
    @if(packed_occlusion) out.occlusion = out.metallic_roughness;
    @if(has_clearcoat_texture) out.clearcoat = textureSampleBias(clearcoat_texture, clearcoat_sampler, next_uv(in, &texel), bias);
    @if(has_sheen_color_texture) out.sheen_color = textureSampleBias(sheen_color_texture, sheen_color_sampler, next_uv(in, &texel), bias);
    @if(has_specular_color_texture) out.specular_color = textureSampleBias(specular_color_texture, specular_color_sampler, next_uv(in, &texel), bias);
    @if(has_specular_texture) out.specular = textureSampleBias(specular_texture, specular_sampler, next_uv(in, &texel), bias);
    @if(has_clearcoat_roughness_texture) out.clearcoat_roughness = textureSampleBias(clearcoat_roughness_texture, clearcoat_roughness_sampler, next_uv(in, &texel), bias);
    @if(has_clearcoat_normal_texture) out.clearcoat_normal_uv = next_uv(in, &texel);
    @if(has_clearcoat_normal_texture) out.clearcoat_normal = textureSampleBias(clearcoat_normal_texture, clearcoat_normal_sampler, out.clearcoat_normal_uv, bias);
    @if(has_sheen_roughness_texture) out.sheen_roughness = textureSampleBias(sheen_roughness_texture, sheen_roughness_sampler, next_uv(in, &texel), bias);
    @if(has_thickness_texture) out.thickness = textureSampleBias(thickness_texture, thickness_sampler, next_uv(in, &texel), bias);
    @if(has_iridescence_texture) out.iridescence = textureSampleBias(iridescence_texture, iridescence_sampler, next_uv(in, &texel), bias);
    @if(has_iridescence_thickness_texture) out.iridescence_thickness = textureSampleBias(iridescence_thickness_texture, iridescence_thickness_sampler, next_uv(in, &texel), bias);
    @if(has_anisotropy_texture) out.anisotropy_uv = next_uv(in, &texel);
    @if(has_anisotropy_texture) out.anisotropy = textureSampleBias(anisotropy_texture, anisotropy_sampler, out.anisotropy_uv, bias);
    @if(has_diffuse_transmission_texture) out.diffuse_transmission = textureSampleBias(diffuse_transmission_texture, diffuse_transmission_sampler, next_uv(in, &texel), bias);
    @if(has_diffuse_transmission_color_texture) out.diffuse_transmission_color = textureSampleBias(diffuse_transmission_color_texture, diffuse_transmission_color_sampler, next_uv(in, &texel), bias);
    return out;
}
