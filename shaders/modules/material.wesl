// glTF's material, and then a game's own code. The material decides the flags `alpha_tested`, `blended`, `unlit`, those of its
// layers, and those of its custom code. `dielectric` and `gray_specular` only name constants, which lets a compiler drop
// a third of the lighting's arithmetic. The node decides `fading`, or `fading_alpha` if the material blends.

import super::cut_out::{cover_threshold, minification};
import super::fade::{is_faded_out, opacity_of};
import super::geometry::{Fragment, point_of};
import super::material_record::{HAS_MIPS, IGNORES_ALPHA, IS_WEIGHTED, MIPS_HOLD_COVER, RECEIVES_SHADOW, factors_of, flash_of};
import super::material_textures::{base_color_texture, sample_material};
import super::normals::{filtered_roughness, mapped_normal, tangent_frame, visible_normal};
import super::object_data::object_floats;
import super::surface::{Surface, brightest, normalize_or};

// From this alpha up, a blended surface hides what lies behind it.
const SOLID_ALPHA = 0.99;

// What is left of a cut-out's pixel, for alpha to coverage.
@if(coverage) var<private> far_cover: f32 = 1.0;

fn has_option(in: Fragment, option: u32) -> bool {
    return (in.object.z & option) != 0u;
}

fn factors_at(in: Fragment) -> mat4x4f {
    @if(factors_per_vertex) return mat4x4f(in.tinted_color, in.emission, in.numbers, in.dielectric);
    @else return factors_of(in.object.xyz);
}

fn alpha_cutoff(in: Fragment) -> f32 {
    return factors_at(in)[1].w;
}

// The base colour's texel, with straight alpha.
fn see_through_texel(in: Fragment, texel: vec4f, uv: vec2f) -> vec4f {
    let color = select(texel.rgb, saturate(texel.rgb / max(texel.a, 1e-4)), has_option(in, IS_WEIGHTED));
    var alpha = select(texel.a, 1.0, has_option(in, IGNORES_ALPHA));
    @if(alpha_tested) {
        let far = minification(uv * vec2f(textureDimensions(base_color_texture))) * f32(has_option(in, HAS_MIPS));
        // Mips that were not made for this cutoff say too little to take anything away.
        let is_whole = !has_option(in, MIPS_HOLD_COVER) && alpha >= alpha_cutoff(in);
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
    var texels = sample_material(in);
    @if(has_base_color_texture && (alpha_tested || blended)) texels.base_color = see_through_texel(in, texels.base_color, texels.base_color_uv);
    let factors = factors_at(in);
    let numbers = factors[2];
    let dielectric = factors[3];
    let normal = visible_normal(in, side);
    var color = factors[0] * texels.base_color;
    @if(colors) color *= in.color;

    var out: Surface;
    out.base_color = color.rgb;
    out.alpha = color.a;
    out.normal = normal;
    out.emissive = factors[1].rgb * texels.emissive.rgb;
    @if(!dielectric) out.metallic = numbers.x * texels.metallic_roughness.b;
    out.roughness = numbers.y * texels.metallic_roughness.g;
    out.occlusion = mix(1.0, texels.occlusion.r, numbers.w);
    @if(gray_specular) out.reflectance = dielectric.rrr;
    @else out.reflectance = dielectric.rgb * texels.specular_color.rgb;
    out.specular = dielectric.w * texels.specular.a;
    out.receives_shadow = has_option(in, RECEIVES_SHADOW);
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

// The material's surface at a fragment. Discards the fragments that a mask, a fade or a game's code cuts away.
fn material_surface(in: Fragment, is_front: bool) -> Surface {
    var out = standard_surface(in, is_front);
    @if(custom_surface) out = package::engine_hooks::engine_surface(out, point_of(in), in.object.x);
    out.roughness = saturate(out.roughness);
    out.transmission_roughness = out.roughness;
    // A flat-shaded face's normal does not turn.
    @if(specular_anti_aliasing && (normals || has_normal_texture || custom_surface)) out.roughness = filtered_roughness(out.roughness, out.normal);
    @if(specular_anti_aliasing && clearcoat) out.clearcoat_roughness = filtered_roughness(out.clearcoat_roughness, out.clearcoat_normal);
    @if(coverage) {
        // The cut is sharpened to the width of a pixel.
        out.alpha = (out.alpha - alpha_cutoff(in)) / max(fwidth(out.alpha), 1e-4) + select(0.5, 1.0, fwidth(out.alpha) == 0.0);
        out.alpha = saturate(out.alpha) * far_cover;
        if out.alpha <= 0.0 {
            discard;
        }
    }
    @elif(alpha_tested) {
        if out.alpha < alpha_cutoff(in) {
            discard;
        }
    }
    @if(custom_cut) if package::engine_hooks::engine_is_cut_away(point_of(in), in.object.x) {
        discard;
    }
    @if(fading) if is_faded_out(in) {
        discard;
    }
    @if(fading_alpha) out.alpha = saturate(out.alpha) * opacity_of(in);
    @if(solid_part) if out.alpha < SOLID_ALPHA {
        discard;
    }
    out.emissive += select(vec3f(0.0), out.base_color, out.is_unlit);
    @if(!factors_per_vertex || has_emissive_texture) out.emissive += flash_of(in.object.xyz);
    out.base_color = saturate(out.base_color);
    out.metallic = saturate(out.metallic);
    out.occlusion = saturate(out.occlusion);
    out.reflectance = saturate(out.reflectance);
    out.specular = saturate(out.specular);
    @if((blended && !solid_part) || coverage) out.alpha = saturate(out.alpha);
    @else out.alpha = 1.0;
    return out;
}
