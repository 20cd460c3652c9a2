// glTF's material, and then a game's own code. The material decides the flags `masked`, `blended`, `unlit`,
// `clearcoat`, `sheen`, `transmission` and `custom_…`. Its record in `object_data` is:
//
//   0  base colour, alpha                    4  clearcoat, its roughness, its normal scale, ior
//   1  emissive, alpha cutoff                5  sheen colour, its roughness
//   2  metallic, roughness,                  6  transmission, thickness, depth bias
//      normal scale, occlusion strength      7  absorption
//   3  reflectance, specular                 8… texture transforms
//
// A custom material's parameters lie just before it.

import super::geometry::{Fragment, point_of};
import super::material_textures::sample_material;
import super::normals::{filtered_roughness, mapped_normal, visible_normal};
import super::object_data::object_floats;
import super::surface::{Surface, brightest, normalize_or};

fn standard_surface(in: Fragment, is_front: bool) -> Surface {
    let record = in.object.x;
    let side = select(-1.0, 1.0, is_front);
    let texels = sample_material(in, record + 8u);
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
    out.receives_shadow = in.object.z != 0u;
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
    @if(transmission) {
        let glass = object_floats(record + 6u);
        out.transmission = saturate(glass.x * texels.transmission.r);
        out.thickness = glass.y * texels.thickness.g * bitcast<f32>(in.object.w);
        out.ior = object_floats(record + 4u).w;
        out.absorption = object_floats(record + 7u).rgb;
    }
    return out;
}

// It discards what a mask cuts away.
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
        if out.alpha <= 0.0 {
            discard;
        }
    }
    @elif(masked) {
        if out.alpha < object_floats(in.object.x + 1u).w {
            discard;
        }
    }
    out.emissive += select(vec3f(0.0), out.base_color, out.is_unlit);
    out.base_color = saturate(out.base_color);
    out.metallic = saturate(out.metallic);
    out.occlusion = saturate(out.occlusion);
    out.reflectance = saturate(out.reflectance);
    out.specular = saturate(out.specular);
    @if(blended || coverage) out.alpha = saturate(out.alpha);
    @else out.alpha = 1.0;
    return out;
}
