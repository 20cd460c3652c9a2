// glTF's material, and then a game's own code. The material decides the flags `masked`, `blended`, `unlit`, those of its
// layers, and those of its custom code. Its record in `object_data` is:
//
//   0  base colour, alpha                    5  sheen colour, its roughness
//   1  emissive, alpha cutoff                6  transmission, thickness, depth bias, options
//   2  metallic, roughness,                  7  absorption, dispersion
//      normal scale, occlusion strength      8  iridescence, its ior, its two thicknesses    | only under
//   3  reflectance, specular                 9  anisotropy's cosine and sine, its strength   | `long_record`
//   4  clearcoat, its roughness,            10  diffuse transmission's colour, its share     |
//      its normal scale, ior                    and then the texture transforms
//
// A custom material's parameters lie just before its record.

import super::camera::camera;
import super::cut_out::{cover_threshold, minification};
import super::geometry::{FLASHES, Fragment, RECEIVES_SHADOW, point_of};
import super::material_textures::{base_color_texture, sample_material};
import super::normals::{filtered_roughness, mapped_normal, tangent_frame, visible_normal};
import super::object_data::object_floats;
import super::surface::{Surface, brightest, normalize_or};

// The material's options. They are bits of a number and not shader flags, so that materials that differ in them share a
// draw.
const IS_PREMULTIPLIED = 1u;
const IS_ADDITIVE = 2u;
const HAS_SOLID_PART = 4u;
// These options describe the base colour's texture.
const IS_WEIGHTED = 8u;
const MIPS_HOLD_COVER = 16u;
const HAS_MIPS = 32u;
const IGNORES_ALPHA = 64u;

// From this alpha up, a blended surface hides what lies behind it.
const SOLID_ALPHA = 0.99;

// What is left of a cut-out's pixel, for alpha to coverage.
@if(coverage) var<private> far_cover: f32 = 1.0;

fn has_option(record: u32, option: u32) -> bool {
    return (u32(object_floats(record + 6u).w) & option) != 0u;
}

// The base colour's texel, with straight alpha.
fn see_through_texel(in: Fragment, texel: vec4f, uv: vec2f) -> vec4f {
    let record = in.object.x;
    let color = select(texel.rgb, saturate(texel.rgb / max(texel.a, 1e-4)), has_option(record, IS_WEIGHTED));
    var alpha = select(texel.a, 1.0, has_option(record, IGNORES_ALPHA));
    @if(masked) {
        let far = minification(uv * vec2f(textureDimensions(base_color_texture))) * f32(has_option(record, HAS_MIPS));
        // Mips that were not made for this cutoff say too little to take anything away.
        let is_whole = !has_option(record, MIPS_HOLD_COVER) && alpha >= object_floats(record + 1u).w;
        let cover = select(alpha, 1.0, is_whole);
        // Devices round an alpha to their four samples in different ways.
        @if(coverage) far_cover = select(1.0, floor(4.0 * cover + cover_threshold(in.pixel.xy, in.relative)) / 4.0, far > 0.5);
        @if(coverage) alpha = select(alpha, f32(cover > 0.02), far > 0.5);
        @else alpha = mix(alpha, select(0.0, select(1.0, alpha, is_whole), cover > cover_threshold(in.pixel.xy, in.relative)), far);
    }
    return vec4f(color, alpha);
}

fn standard_surface(in: Fragment, is_front: bool) -> Surface {
    let record = in.object.x;
    let side = select(-1.0, 1.0, is_front);
    @if(long_record) var texels = sample_material(in, record + 11u);
    @else var texels = sample_material(in, record + 8u);
    @if(has_base_color_texture && (masked || blended)) texels.base_color = see_through_texel(in, texels.base_color, texels.base_color_uv);
    let numbers = object_floats(record + 2u);
    let dielectric = object_floats(record + 3u);
    let normal = visible_normal(in, side);
    var color = object_floats(record) * object_floats(in.object.y) * texels.base_color;
    @if(colors) color *= in.color;

    var out: Surface;
    out.base_color = color.rgb;
    out.alpha = color.a;
    out.normal = normal;
    out.emissive = object_floats(record + 1u).rgb * texels.emissive.rgb;
    out.metallic = numbers.x * texels.metallic_roughness.b;
    out.roughness = numbers.y * texels.metallic_roughness.g;
    out.occlusion = mix(1.0, texels.occlusion.r, numbers.w);
    out.reflectance = dielectric.rgb * texels.specular_color.rgb;
    out.specular = dielectric.w * texels.specular.a;
    out.receives_shadow = (in.object.z & RECEIVES_SHADOW) != 0u;
    out.clearcoat_normal = normal;
    @if(unlit) out.is_unlit = true;
    @if(has_normal_texture) out.normal = mapped_normal(in, normal, side, texels.normal_uv, texels.normal, numbers.z);
    @if(has_lightmap_texture) {
        let under_coat = 1.0 - saturate(brightest(out.reflectance)) * out.specular;
        out.emissive += texels.lightmap.rgb * saturate(out.base_color) * saturate(1.0 - out.metallic) * under_coat;
        out.has_lightmap = true;
    }
    @if(clearcoat) {
        let coat = object_floats(record + 4u);
        out.clearcoat = saturate(coat.x * texels.clearcoat.r);
        out.clearcoat_roughness = saturate(coat.y * texels.clearcoat_roughness.g);
        @if(has_clearcoat_normal_texture) out.clearcoat_normal = mapped_normal(in, normal, side, texels.clearcoat_normal_uv, texels.clearcoat_normal, coat.z);
    }
    @if(sheen) {
        let fibres = object_floats(record + 5u);
        out.sheen_color = saturate(fibres.rgb * texels.sheen_color.rgb);
        out.sheen_roughness = saturate(fibres.w * texels.sheen_roughness.a);
    }
    @if(transmission || diffuse_transmission) {
        let glass = object_floats(record + 6u);
        out.transmission = saturate(glass.x * texels.transmission.r);
        out.thickness = glass.y * texels.thickness.g * bitcast<f32>(in.object.w);
        out.ior = object_floats(record + 4u).w;
        out.absorption = object_floats(record + 7u).rgb;
        out.dispersion = object_floats(record + 7u).w;
    }
    @if(iridescence) {
        let film = object_floats(record + 8u);
        out.iridescence_ior = film.y;
        out.iridescence_thickness = max(mix(film.z, film.w, texels.iridescence_thickness.g), 0.0);
        out.iridescence = saturate(film.x * texels.iridescence.r) * f32(out.iridescence_thickness > 0.0);
    }
    @if(anisotropy) {
        let brush = object_floats(record + 9u);
        var uv = vec2f(0.0);
        var along = vec2f(1.0, 0.0);
        @if(uv0) uv = in.uv0;
        @if(has_anisotropy_texture) uv = texels.anisotropy_uv;
        @if(has_anisotropy_texture) along = texels.anisotropy.rg * 2.0 - 1.0;
        out.anisotropy = saturate(brush.z * texels.anisotropy.b);
        out.anisotropy_direction = tangent_frame(in, normal, side, uv) * (mat2x2f(brush.x, brush.y, -brush.y, brush.x) * along);
    }
    @if(diffuse_transmission) {
        let leaf = object_floats(record + 10u);
        out.diffuse_transmission = saturate(leaf.w * texels.diffuse_transmission.a);
        out.diffuse_transmission_color = saturate(leaf.rgb * texels.diffuse_transmission_color.rgb);
    }
    return out;
}

// The material's surface at a fragment. Discards the fragments that a mask cuts away.
fn material_surface(in: Fragment, is_front: bool) -> Surface {
    var out = standard_surface(in, is_front);
    @if(custom_surface) {
        let normal = out.normal;
        out = package::material::engine_custom_surface(out, point_of(in), in.object.x);
        out.normal = normalize_or(out.normal, normal);
    }
    out.roughness = saturate(out.roughness);
    out.transmission_roughness = out.roughness;
    @if(specular_anti_aliasing) out.roughness = filtered_roughness(out.roughness, out.normal);
    @if(specular_anti_aliasing && clearcoat) out.clearcoat_roughness = filtered_roughness(out.clearcoat_roughness, out.clearcoat_normal);
    @if(coverage) {
        // The cut is sharpened to the width of a pixel.
        out.alpha = (out.alpha - object_floats(in.object.x + 1u).w) / max(fwidth(out.alpha), 1e-4) + select(0.5, 1.0, fwidth(out.alpha) == 0.0);
        out.alpha = saturate(out.alpha) * far_cover;
        if out.alpha <= 0.0 {
            discard;
        }
    }
    @elif(masked) {
        if out.alpha < object_floats(in.object.x + 1u).w {
            discard;
        }
    }
    @if(solid_part) if out.alpha < SOLID_ALPHA {
        discard;
    }
    out.emissive += select(vec3f(0.0), out.base_color, out.is_unlit);
    if (in.object.z & FLASHES) != 0u {
        out.emissive += object_floats(in.object.y + 2u).rgb / camera.exposure;
    }
    out.base_color = saturate(out.base_color);
    out.metallic = saturate(out.metallic);
    out.occlusion = saturate(out.occlusion);
    out.reflectance = saturate(out.reflectance);
    out.specular = saturate(out.specular);
    @if((blended && !solid_part) || coverage) out.alpha = saturate(out.alpha);
    @else out.alpha = 1.0;
    return out;
}
