// Shades a surface, for the deferred and the forward path alike. The view decides the flags `local_lights`
// and `environment`.

import super::brdf::{DIELECTRIC_F0, MIN_ROUGHNESS, Reflector, reflected};
import super::camera::{towards_viewer, view_distance};
import super::color::clamp_hdr;
import super::environment::{environment_radiance, linear_sampler};
import super::lights::{arrival, cluster_entries, lights};
import super::surface::Surface;

// What the specular lobe reflects in all, as f0 * x + y, by the root of n.v across and roughness down.
@group(0) @binding(5) var albedo_table: texture_2d<f32>;

fn lobe_albedo(n_dot_v: f32, roughness: f32) -> vec2f {
    let size = vec2f(textureDimensions(albedo_table));
    let uv = (vec2f(sqrt(n_dot_v), roughness) * (size - 1.0) + 0.5) / size;
    return textureSampleLevel(albedo_table, linear_sampler, uv, 0.0).xy;
}

// What a lobe reflects after more than one bounce (Fdez-Aguera, 2019).
fn scattered_albedo(f0: vec3f, lobe: vec2f) -> vec3f {
    let lost = 1.0 - lobe.x - lobe.y;
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return (f0 * lobe.x + lobe.y) * lost * mean_fresnel / (1.0 - lost * mean_fresnel);
}

fn ambient_light(surface: Surface, reflector: Reflector, lobe: vec2f) -> vec3f {
    var glossy = lights.ambient;
    var diffuse = lights.ambient;
    @if(environment) {
        // A rough lobe leans from the mirror direction towards the normal (Lagarde and de Rousiers, 2014).
        let smoothness = 1.0 - reflector.alpha;
        let mirrored = reflect(-reflector.viewer, surface.normal);
        let peak = mix(surface.normal, mirrored, smoothness * (sqrt(smoothness) + reflector.alpha));
        glossy += environment_radiance(peak, surface.roughness) * lights.environment_scale;
        diffuse += environment_radiance(surface.normal, 1.0) * lights.environment_scale;
    }
    let coat_scattered = scattered_albedo(vec3f(DIELECTRIC_F0), lobe);
    let under_coat = 1.0 - (DIELECTRIC_F0 * lobe.x + lobe.y) - coat_scattered;
    let scattered = mix(coat_scattered, scattered_albedo(surface.base_color, lobe), surface.metallic);
    return (reflector.f0 * lobe.x + lobe.y) * glossy + (scattered + reflector.diffuse_color * under_coat) * diffuse;
}

// The exposed radiance that a surface at a position in the world sends to a pixel.
fn shade(surface: Surface, position: vec3f, pixel: vec2f) -> vec3f {
    var reflector: Reflector;
    reflector.normal = surface.normal;
    reflector.viewer = towards_viewer(position);
    reflector.n_dot_v = clamp(abs(dot(surface.normal, reflector.viewer)), 1e-4, 1.0);
    reflector.alpha = max(surface.roughness, MIN_ROUGHNESS) * max(surface.roughness, MIN_ROUGHNESS);
    reflector.diffuse_color = surface.base_color * (1.0 - surface.metallic);
    reflector.f0 = mix(vec3f(DIELECTRIC_F0), surface.base_color, surface.metallic);
    let lobe = lobe_albedo(reflector.n_dot_v, surface.roughness);
    reflector.multiple_scattering = 1.0 + reflector.f0 * (1.0 / (lobe.x + lobe.y) - 1.0);

    var radiance = surface.emissive + ambient_light(surface, reflector, lobe) * surface.occlusion;
    for (var sun = 0u; sun < lights.sun_count; sun++) {
        radiance += reflected(reflector, lights.suns[sun].towards) * lights.suns[sun].illuminance;
    }
    @if(local_lights) {
        let entries = cluster_entries(pixel, view_distance(position));
        for (var entry = entries.x; entry < entries.y; entry++) {
            let light = arrival(entry, position, surface.normal);
            if light.is_lit {
                radiance += reflected(reflector, light.towards) * light.illuminance;
            }
        }
    }
    return clamp_hdr(radiance);
}
