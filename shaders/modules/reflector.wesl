// A surface as it is seen from one direction: GGX over Lambert, under sheen, under a clear coat.

import super::brdf::{DIELECTRIC_F0, MIN_ROUGHNESS, PI, ggx_distribution, schlick_weight, sheen_lobe, smith_visibility};
import super::surface::{Surface, brightest};
import super::tables::lobe_albedo;

// What does not change from one light to the next.
struct Reflector {
    viewer: vec3f,
    n_dot_v: f32,
    // Without what is transmitted.
    diffuse_color: vec3f,
    // The Fresnel term head-on and at a grazing angle, and the same for the dielectric part alone.
    f0: vec3f,
    f90: f32,
    dielectric_fresnel: vec2f,
    lobe: vec2f,
    // Gives back the light that one bounce among the microfacets loses.
    multiple_scattering: vec3f,
    // What each layer reflects in all, and what they leave for the base.
    sheen_albedo: vec3f,
    coat_albedo: f32,
    under_layers: f32,
    // What the coat's f0 and f90 reflect.
    coat_parts: vec2f,
}

fn facing(normal: vec3f, viewer: vec3f) -> f32 {
    return clamp(abs(dot(normal, viewer)), 1e-4, 1.0);
}

fn reflector_of(surface: Surface, viewer: vec3f) -> Reflector {
    var out: Reflector;
    out.viewer = viewer;
    out.n_dot_v = facing(surface.normal, viewer);
    out.diffuse_color = surface.base_color * (1.0 - surface.metallic) * (1.0 - surface.transmission);
    out.f0 = mix(surface.reflectance * surface.specular, surface.base_color, surface.metallic);
    out.f90 = mix(surface.specular, 1.0, surface.metallic);
    out.dielectric_fresnel = vec2f(brightest(surface.reflectance), 1.0) * surface.specular;
    out.lobe = lobe_albedo(out.n_dot_v, surface.roughness).xy;
    out.multiple_scattering = 1.0 + out.f0 * (1.0 / (out.lobe.x + out.lobe.y) - 1.0);
    @if(sheen) out.sheen_albedo = surface.sheen_color * lobe_albedo(out.n_dot_v, surface.sheen_roughness).z;
    @if(clearcoat) {
        let lobe = lobe_albedo(facing(surface.clearcoat_normal, viewer), surface.clearcoat_roughness);
        out.coat_parts = vec2f(DIELECTRIC_F0, 1.0) * lobe.xy;
        out.coat_albedo = surface.clearcoat * (out.coat_parts.x + out.coat_parts.y);
    }
    out.under_layers = (1.0 - brightest(out.sheen_albedo)) * (1.0 - out.coat_albedo);
    return out;
}

// With the cosine, and without the Fresnel term.
fn ggx_lobe(normal: vec3f, viewer: vec3f, light: vec3f, halfway: vec3f, roughness: f32) -> f32 {
    let alpha = max(roughness, MIN_ROUGHNESS) * max(roughness, MIN_ROUGHNESS);
    let n_dot_l = saturate(dot(normal, light));
    return ggx_distribution(saturate(dot(normal, halfway)), alpha) * smith_visibility(n_dot_l, facing(normal, viewer), alpha) * n_dot_l;
}

// The radiance that leaves towards the viewer for each lux from a direction.
fn reflected(surface: Surface, reflector: Reflector, light: vec3f) -> vec3f {
    let n_dot_l = saturate(dot(surface.normal, light));
    let sum = reflector.viewer + light;
    let halfway = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    let weight = schlick_weight(dot(reflector.viewer, halfway));
    let lobe = ggx_lobe(surface.normal, reflector.viewer, light, halfway, surface.roughness);
    let specular = mix(reflector.f0, vec3f(reflector.f90), weight) * reflector.multiple_scattering * lobe;
    let entering = 1.0 - mix(reflector.dielectric_fresnel.x, reflector.dielectric_fresnel.y, weight);
    var radiance = (specular + reflector.diffuse_color * (entering * n_dot_l / PI)) * reflector.under_layers;
    @if(sheen) {
        let fibres = sheen_lobe(saturate(dot(surface.normal, halfway)), n_dot_l, reflector.n_dot_v, surface.sheen_roughness);
        radiance += surface.sheen_color * (fibres * n_dot_l * (1.0 - reflector.coat_albedo));
    }
    @if(clearcoat) {
        let coat = ggx_lobe(surface.clearcoat_normal, reflector.viewer, light, halfway, surface.clearcoat_roughness);
        radiance += surface.clearcoat * mix(DIELECTRIC_F0, 1.0, weight) * coat;
    }
    return radiance;
}
