// glTF's metal/rough material. The material decides the flags `has_…_texture`, `masked` and `blended`.

import super::camera::{camera, towards_viewer};
import super::geometry::Fragment;
import super::surface::{Surface, normalize_or};

struct Material {
    base_color: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // One bit for each texture, in the order below: whether it uses the second set of coordinates.
    second_uv_set: u32,
}

@group(1) @binding(1) var<storage, read> materials: array<Material>;

@group(2) @binding(0) var base_color_texture: texture_2d<f32>;
@group(2) @binding(1) var base_color_sampler: sampler;
@group(2) @binding(2) var metallic_roughness_texture: texture_2d<f32>;
@group(2) @binding(3) var metallic_roughness_sampler: sampler;
@group(2) @binding(4) var normal_texture: texture_2d<f32>;
@group(2) @binding(5) var normal_sampler: sampler;
@group(2) @binding(6) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(7) var occlusion_sampler: sampler;
@group(2) @binding(8) var emissive_texture: texture_2d<f32>;
@group(2) @binding(9) var emissive_sampler: sampler;

fn texture_uv(in: Fragment, material: Material, texture_index: u32) -> vec2f {
    var uv = vec2f(0.0);
    @if(uv0) uv = in.uv0;
    @if(uv1) uv = select(uv, in.uv1, ((material.second_uv_set >> texture_index) & 1u) == 1u);
    return uv;
}

// The normal on the side that is seen. A mesh without normals is shaded flat.
fn visible_normal(in: Fragment, side: f32) -> vec3f {
    let viewer = towards_viewer(in.position);
    @if(normals) {
        return normalize_or(in.normal * side, viewer);
    }
    @else {
        let face = normalize_or(cross(dpdx(in.position), dpdy(in.position)), viewer);
        return faceForward(face, -viewer, face);
    }
}

// Tilts a normal by a texel whose x runs along u, and whose y runs up the image.
fn mapped_normal(in: Fragment, normal: vec3f, side: f32, uv: vec2f, texel: vec3f) -> vec3f {
    @if(tangents) {
        let tangent = normalize_or(in.tangent.xyz, vec3f(0.0));
        let bitangent = cross(normal, tangent) * in.tangent.w;
        return normalize_or(tangent * side * texel.x + bitangent * texel.y + normal * texel.z, normal);
    }
    @else {
        let across = dpdx(uv);
        let down = dpdy(uv);
        let orientation = sign(across.x * down.y - across.y * down.x) * side;
        let along_u = dpdx(in.position) * down.y - dpdy(in.position) * across.y;
        let along_v = dpdy(in.position) * across.x - dpdx(in.position) * down.x;
        let tangent = normalize_or(along_u - normal * dot(normal, along_u), vec3f(0.0));
        let bitangent = -normalize_or(along_v - normal * dot(normal, along_v), vec3f(0.0));
        return normalize_or((tangent * texel.x + bitangent * texel.y) * orientation + normal * texel.z, normal);
    }
}

fn material_surface(in: Fragment, is_front: bool) -> Surface {
    let material = materials[in.material];
    let side = select(-1.0, 1.0, is_front);
    var color = material.base_color;
    var roughness_metallic = vec2f(material.roughness, material.metallic);
    var surface: Surface;
    surface.normal = visible_normal(in, side);
    surface.emissive = material.emissive * camera.exposure;
    surface.occlusion = 1.0;

    @if(colors) color *= in.color;
    @if(has_base_color_texture) color *= textureSample(base_color_texture, base_color_sampler, texture_uv(in, material, 0u));
    @if(has_metallic_roughness_texture) {
        let uv = texture_uv(in, material, 1u);
        roughness_metallic *= textureSample(metallic_roughness_texture, metallic_roughness_sampler, uv).gb;
    }
    @if(has_normal_texture) {
        let uv = texture_uv(in, material, 2u);
        let texel = textureSample(normal_texture, normal_sampler, uv).xyz * 2.0 - 1.0;
        surface.normal = mapped_normal(in, surface.normal, side, uv, vec3f(texel.xy * material.normal_scale, texel.z));
    }
    @if(has_occlusion_texture) {
        let texel = textureSample(occlusion_texture, occlusion_sampler, texture_uv(in, material, 3u)).r;
        surface.occlusion = saturate(mix(1.0, texel, material.occlusion_strength));
    }
    @if(has_emissive_texture) surface.emissive *= textureSample(emissive_texture, emissive_sampler, texture_uv(in, material, 4u)).rgb;
    @if(masked) if color.a < material.alpha_cutoff {
        discard;
    }

    surface.base_color = saturate(color.rgb);
    surface.roughness = saturate(roughness_metallic.x);
    surface.metallic = saturate(roughness_metallic.y);
    @if(blended) surface.alpha = saturate(color.a);
    @else surface.alpha = 1.0;
    return surface;
}
