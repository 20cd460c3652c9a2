// A surface as it is seen from one direction: GGX over Lambert or transmission, under sheen, under a clear coat.

import super::brdf::{DIELECTRIC_F0, MIN_ROUGHNESS, PI, ggx_fraction, schlick_weight, sheen_lobe, smith_fraction, stretched_ggx};
import super::surface::{Surface, brightest, normalize_or};
import super::tables::lobe_albedo;
import super::thin_film::film_fresnel;

// The terms of the BRDF that do not change from one light to the next.
struct Reflector {
    viewer: vec3f,
    n_dot_v: f32,
    // The diffuse colour, without what is transmitted.
    diffuse_color: vec3f,
    // The Fresnel term head-on and at a grazing angle, and the same for the dielectric part alone.
    f0: vec3f,
    f90: f32,
    dielectric_fresnel: vec2f,
    lobe: vec2f,
    // Energy compensation: gives back the light that one bounce among the microfacets loses.
    multiple_scattering: vec3f,
    // What each layer reflects in all, and what they leave for the base.
    sheen_albedo: vec3f,
    coat_albedo: f32,
    under_layers: f32,
    // What the coat's f0 and f90 reflect.
    coat_parts: vec2f,
    // The Fresnel term under a thin film.
    @if(iridescence) film: vec3f,
    // The anisotropy's frame: along the stretch, across it, and the normal.
    @if(anisotropy) frame: mat3x3f,
    // What light from behind is multiplied by, as it scatters and as it goes on.
    @if(diffuse_transmission) scattered_through: vec3f,
    @if(transmission) passed_through: vec3f,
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
    @if(iridescence) out.film = film_fresnel(out.n_dot_v, surface.iridescence_ior, surface.iridescence_thickness, out.f0);
    @if(anisotropy) {
        let any_side = normalize_or(cross(surface.normal, vec3f(0.0, 1.0, 0.0)), vec3f(1.0, 0.0, 0.0));
        let across = normalize_or(cross(surface.normal, surface.anisotropy_direction), any_side);
        out.frame = mat3x3f(cross(across, surface.normal), across, surface.normal);
    }
    @if(transmission || diffuse_transmission) let unabsorbed = exp(-surface.absorption * surface.thickness) * (1.0 - surface.metallic);
    @if(transmission) out.passed_through = surface.base_color * unabsorbed * surface.transmission;
    @if(diffuse_transmission) {
        out.diffuse_color *= 1.0 - surface.diffuse_transmission;
        out.scattered_through = surface.diffuse_transmission_color * unabsorbed * (surface.diffuse_transmission * (1.0 - surface.transmission));
    }
    return out;
}

// The GGX lobe, with the cosine and without the Fresnel term.
fn ggx_lobe(normal: vec3f, viewer: vec3f, light: vec3f, halfway: vec3f, roughness: f32) -> f32 {
    let alpha = max(roughness, MIN_ROUGHNESS) * max(roughness, MIN_ROUGHNESS);
    let n_dot_l = saturate(dot(normal, light));
    let fraction = ggx_fraction(saturate(dot(normal, halfway)), alpha) * smith_fraction(n_dot_l, facing(normal, viewer), alpha);
    return fraction.x * n_dot_l / fraction.y;
}

fn halfway_between(viewer: vec3f, light: vec3f) -> vec3f {
    let sum = viewer + light;
    return sum * inverseSqrt(max(dot(sum, sum), 1e-12));
}

// The share of light that the dielectric's surface does not reflect.
fn entering_share(surface: Surface, reflector: Reflector, reflected: f32) -> f32 {
    @if(iridescence) return 1.0 - mix(reflected, brightest(reflector.film), surface.iridescence);
    @else return 1.0 - reflected;
}

// What a surface transmits of a light behind it. A thin sheet's lobe is the mirror image of the one that it reflects.
fn let_through(surface: Surface, reflector: Reflector, light: vec3f) -> vec3f {
    let mirrored = reflect(light, surface.normal);
    let halfway = halfway_between(reflector.viewer, mirrored);
    var radiance = vec3f(0.0);
    @if(diffuse_transmission) radiance += reflector.scattered_through * (saturate(dot(surface.normal, mirrored)) / PI);
    @if(transmission) {
        let roughness = surface.roughness * sqrt(saturate(2.0 * surface.ior - 2.0));
        radiance += reflector.passed_through * ggx_lobe(surface.normal, reflector.viewer, mirrored, halfway, roughness);
    }
    let fresnel = mix(reflector.dielectric_fresnel.x, reflector.dielectric_fresnel.y, schlick_weight(dot(reflector.viewer, halfway)));
    return radiance * (entering_share(surface, reflector, fresnel) * reflector.under_layers);
}

// The radiance that leaves towards the viewer for each lux from a direction.
fn reflected(surface: Surface, reflector: Reflector, light: vec3f) -> vec3f {
    let n_dot_l = saturate(dot(surface.normal, light));
    let halfway = halfway_between(reflector.viewer, light);
    let weight = schlick_weight(dot(reflector.viewer, halfway));
    @if(anisotropy) let alpha = pow(max(surface.roughness, MIN_ROUGHNESS), 2.0);
    @if(anisotropy) let lobe = n_dot_l * stretched_ggx(
        vec3f((reflector.viewer * reflector.frame).xy, reflector.n_dot_v),
        vec3f((light * reflector.frame).xy, n_dot_l),
        halfway * reflector.frame,
        vec2f(mix(alpha, 1.0, surface.anisotropy * surface.anisotropy), alpha),
    );
    @else let lobe = ggx_lobe(surface.normal, reflector.viewer, light, halfway, surface.roughness);
    var fresnel = mix(reflector.f0, vec3f(reflector.f90), weight);
    @if(iridescence) fresnel = mix(fresnel, reflector.film, surface.iridescence);
    let entering = entering_share(surface, reflector, mix(reflector.dielectric_fresnel.x, reflector.dielectric_fresnel.y, weight));
    var radiance = (fresnel * reflector.multiple_scattering * lobe + reflector.diffuse_color * (entering * n_dot_l / PI)) * reflector.under_layers;
    @if(transmission || diffuse_transmission) radiance += let_through(surface, reflector, light);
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
