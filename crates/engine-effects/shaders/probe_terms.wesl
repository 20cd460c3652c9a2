// The two lighting terms that the probes provide: indirect light and reflections.

import engine::ambient::captured_light;
import engine::camera::{camera, relative_distance, relative_towards_viewer, view_height};
import package::provided_probe_field::{GLOSSY_ROUGHNESS, ProbeQuery, probe_field, probes_around, texel_radiance};

// The sine of the lowest elevation of a glossy lookup. Glossy light is blurred, so a lower one would show the surface
// itself.
const MIN_LOBE_ELEVATION = 0.5;

// From this roughness on, a lobe is as wide as the diffuse light, and needs no samples of its own.
const MATT_ROUGHNESS = 0.75;

// How far a point may lie behind the wall beside its own, in pixels along the view ray.
const PIXEL_ERROR = 4.0;

fn indirect_light_and_reflection(relative: vec3f, normal: vec3f, towards: vec3f, roughness: f32, pixel: vec2f) -> mat2x3f {
    let distance = relative_distance(relative);
    let query = ProbeQuery(
        normal,
        relative_towards_viewer(relative),
        select(1e9, distance, camera.eye.w > 0.0),
        PIXEL_ERROR * view_height(distance) / camera.size.y,
        towards + normal * saturate(MIN_LOBE_ELEVATION - dot(towards, normal)),
        roughness < MATT_ROUGHNESS,
    );
    let texels = probes_around(relative, query, probe_field.fade_in);
    let glossy = mix(texels.glossy, texels.diffuse, smoothstep(GLOSSY_ROUGHNESS - 0.1, MATT_ROUGHNESS, roughness));
    let captured = captured_light(relative, towards, roughness);
    return mat2x3f(texel_radiance(texels.diffuse, normal, 1.0), captured.rgb + captured.a * texel_radiance(glossy, towards, roughness));
}

fn indirect_light(relative: vec3f, normal: vec3f, pixel: vec2f) -> vec3f {
    return indirect_light_and_reflection(relative, normal, normal, 1.0, pixel)[0];
}

fn reflection(relative: vec3f, towards: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    // The normal that reflects the view along the lobe.
    let normal = normalize(towards + relative_towards_viewer(relative) * 0.99);
    return indirect_light_and_reflection(relative, normal, towards, roughness, pixel)[1];
}
