// Light from all around: the scene's ambient light, the environment and probes, less what is occluded.

import super::camera::relative_towards_viewer;
import super::environment::environment_radiance;
import super::lights::lights;
import super::probes::probe_radiance;
import super::reflector::{Reflector, entering_share, facing, reflector_of};
import super::surface::{Surface, brightest, normalize_or};
import super::tables::lobe_fit;
import super::transmission::transmitted;

struct AmbientLight {
    // All ambient light that leaves a surface.
    radiance: vec3f,
    // The glossy part of `radiance` is the product of these two: what the lobe reflects, and what arrives in it.
    glossy_albedo: vec3f,
    glossy: vec3f,
}

// The exposed radiance of the environment and the scene's ambient light from a direction, as blurred as a lobe of a
// roughness sees it. At 1 it is the diffuse light.
fn sky_light(direction: vec3f, roughness: f32) -> vec3f {
    @if(environment) return environment_radiance(direction, roughness) + lights.ambient;
    @else return lights.ambient;
}

// As `sky_light`, for the scene's probes. Alpha is the share that they leave to the sky.
fn captured_light(relative: vec3f, direction: vec3f, roughness: f32) -> vec4f {
    @if(probes) return probe_radiance(relative, direction, roughness);
    @else return vec4f(0.0, 0.0, 0.0, 1.0);
}

fn surrounding_light(relative: vec3f, direction: vec3f, roughness: f32) -> vec3f {
    var light = captured_light(relative, direction, roughness);
    @if(environment) light += vec4f(environment_radiance(direction, roughness) * light.a, 0.0);
    return light.rgb + lights.ambient;
}

fn diffuse_light(relative: vec3f, normal: vec3f, pixel: vec2f) -> vec3f {
    @if(provided_indirect_light) return package::provided_indirect_light::indirect_light(relative, normal, pixel);
    @else return surrounding_light(relative, normal, 1.0);
}

// The glossy light that arrives in a lobe, whose direction is in xyz and whose roughness is in w.
fn glossy_light(relative: vec3f, lobe: vec4f, pixel: vec2f) -> vec3f {
    @if(provided_reflections) return package::provided_reflections::reflection(relative, lobe.xyz, lobe.w, pixel);
    @else return surrounding_light(relative, lobe.xyz, lobe.w);
}

// Both of those. A provider of both terms may find them in one lookup.
fn diffuse_and_glossy_light(relative: vec3f, normal: vec3f, lobe: vec4f, pixel: vec2f) -> mat2x3f {
    @if(joint_indirect_light && joint_reflections) return package::provided_indirect_light::indirect_light_and_reflection(relative, normal, lobe.xyz, lobe.w, pixel);
    @else return mat2x3f(diffuse_light(relative, normal, pixel), glossy_light(relative, lobe, pixel));
}

// The direction and, in w, the roughness with which the surroundings are read for a GGX lobe.
fn fitted_lobe(normal: vec3f, viewer: vec3f, roughness: f32, parts: vec2f) -> vec4f {
    let fit = lobe_fit(facing(normal, viewer), roughness, parts);
    // This is `mix(normal, reflect(-viewer, normal), fit.x)`. A cube takes a direction of any length.
    let direction = normal * mix(1.0, 2.0 * dot(normal, viewer), fit.x) - viewer * fit.x;
    @if(probes || provided_reflections || provided_occlusion) return vec4f(normalize_or(direction, normal), fit.y);
    @else return vec4f(direction, fit.y);
}

// On the roughest surfaces, what f0 reflects is as wide as the diffuse light, and is read with it. That leaves the one
// glossy sample to the far narrower part that f90 reflects.
fn sharp_parts(lobe: vec2f, roughness: f32) -> vec2f {
    let alpha = roughness * roughness;
    return vec2f(lobe.x * (1.0 - alpha * alpha * alpha), lobe.y);
}

// What a lobe reflects after more than one bounce (Fdez-Aguera, 2019).
fn scattered_albedo(f0: vec3f, f90: f32, lobe: vec2f) -> vec3f {
    let lost = 1.0 - lobe.x - lobe.y;
    let mean_fresnel = f0 + (f90 - f0) / 21.0;
    return (f0 * lobe.x + f90 * lobe.y) * lost * mean_fresnel / (1.0 - lost * mean_fresnel);
}

// Multi-bounce occlusion. The occluder is taken to be like the surface itself, and as open, so its bounces are a
// geometric series.
fn with_bounces(open: f32, albedo: vec3f) -> vec3f {
    return open / max(1.0 - albedo * (1.0 - open), vec3f(1e-3));
}

// Specular occlusion: the share of a lobe that lies within the cone of open directions, against that which lies above
// the surface.
fn open_share(peak: vec3f, roughness: f32, normal: vec3f, bent: vec3f, open: f32) -> f32 {
    let width = 0.2 + 1.4 * roughness * roughness;
    let margins = vec2f(asin(sqrt(open)), 1.5707963) - acos(clamp(vec2f(dot(peak, bent), dot(peak, normal)), vec2f(-1.0), vec2f(1.0)));
    let shares = smoothstep(vec2f(-width), vec2f(width), margins);
    return mix(saturate(shares.x / max(shares.y, 1e-3)), open, roughness * roughness);
}

// The bent normal for anisotropy. A stretched lobe reflects as a cylinder does whose axis lies across the stretch
// (McAuley, 2015).
@if(anisotropy) fn stretched_normal(surface: Surface, reflector: Reflector) -> vec3f {
    let axis = reflector.frame[1];
    let of_cylinder = normalize_or(reflector.viewer - axis * dot(axis, reflector.viewer), surface.normal);
    let unbent = 1.0 - surface.anisotropy * (1.0 - surface.roughness);
    return normalize_or(mix(of_cylinder, surface.normal, unbent * unbent * unbent * unbent), surface.normal);
}

fn ambient_light(surface: Surface, reflector: Reflector, relative: vec3f, pixel: vec2f) -> AmbientLight {
    let lobe = reflector.lobe;
    @if(anisotropy) let mirror = stretched_normal(surface, reflector);
    @else let mirror = surface.normal;
    let sharp = sharp_parts(lobe, surface.roughness);
    let peak = fitted_lobe(mirror, reflector.viewer, surface.roughness, vec2f(brightest(reflector.f0), reflector.f90) * sharp);
    var glossy_albedo = reflector.f0 * sharp.x + reflector.f90 * sharp.y;
    let of_dielectric = scattered_albedo(surface.reflectance * surface.specular, surface.specular, lobe);
    let entering = entering_share(surface, reflector, dot(reflector.dielectric_fresnel, lobe) + brightest(of_dielectric));
    var scattered = mix(of_dielectric, scattered_albedo(surface.base_color, 1.0, lobe), surface.metallic);
    scattered += reflector.f0 * (lobe.x - sharp.x);
    @if(iridescence) {
        glossy_albedo = mix(glossy_albedo, reflector.film * (lobe.x + lobe.y), surface.iridescence);
        scattered = mix(scattered, scattered_albedo(reflector.film, 1.0, vec2f(lobe.x + lobe.y, 0.0)), surface.iridescence);
    }
    let matt_albedo = scattered + select(reflector.diffuse_color * entering, vec3f(0.0), surface.has_lightmap);

    var bent = surface.normal;
    var matt_open = vec3f(surface.occlusion);
    var glossy_open = matt_open;
    @if(provided_occlusion) {
        let occlusion = clamp(package::provided_occlusion::occlusion(relative, surface.normal, pixel), vec4f(vec3f(-1.0), 0.0), vec4f(1.0));
        let albedo = saturate(glossy_albedo + matt_albedo);
        bent = normalize_or(bent + occlusion.xyz, bent);
        // The material's and the screen's occlusion find the same creases, so they are not multiplied.
        matt_open = min(matt_open, with_bounces(occlusion.a, albedo));
        let open = open_share(peak.xyz, peak.w, surface.normal, bent, occlusion.a);
        glossy_open = min(glossy_open, mix(albedo * matt_open, vec3f(1.0), open));
    }
    let arriving = diffuse_and_glossy_light(relative, bent, peak, pixel);
    let matt = arriving[0] * matt_open;
    let glossy = arriving[1] * glossy_open;
    var radiance = matt_albedo * matt + glossy_albedo * glossy;
    @if(transmission) radiance += transmitted(surface, relative, reflector.viewer) * reflector.passed_through * entering;
    @if(diffuse_transmission) radiance += diffuse_light(relative, -surface.normal, pixel) * reflector.scattered_through * (entering * surface.occlusion);
    radiance *= reflector.under_layers;
    @if(sheen) radiance += reflector.sheen_albedo * matt * (1.0 - reflector.coat_albedo);
    @if(clearcoat) {
        let coat = fitted_lobe(surface.clearcoat_normal, reflector.viewer, surface.clearcoat_roughness, reflector.coat_parts);
        radiance += reflector.coat_albedo * glossy_light(relative, coat, pixel) * glossy_open;
    }
    return AmbientLight(radiance, glossy_albedo * reflector.under_layers, glossy);
}

// A surface's ambient light, as `shade_relative` finds it.
fn ambient_light_of(surface: Surface, relative: vec3f, pixel: vec2f) -> AmbientLight {
    return ambient_light(surface, reflector_of(surface, relative_towards_viewer(relative)), relative, pixel);
}
