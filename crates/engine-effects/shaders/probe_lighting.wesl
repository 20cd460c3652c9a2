// The probes' diffuse and glossy light, for the lighting's indirect light and reflection terms.

import engine::ambient::captured_light;
import engine::camera::{camera, relative_towards_viewer};
import package::provided_probe_field::{DIFFUSE_COLUMN, GLOSSY_COLUMN, GLOSSY_ROUGHNESS, ProbeBlend, blended_texel, texel_radiance, probe_field, probes_around};

// Selecting probes costs more than sampling them, so a pixel caches its selection.
var<private> probes_of_pixel: ProbeBlend;
// The normal of the cached selection. It is zero until probes are selected.
var<private> normal_of_pixel: vec3f;

// The sine of the lowest elevation of a glossy lookup. Glossy light is blurred, so a lower one would show the surface
// itself.
const MIN_LOBE_ELEVATION = 0.5;

fn probes_for(relative: vec3f, normal: vec3f) -> ProbeBlend {
    let clear_distance = select(1e9, length(relative), camera.eye.w > 0.0);
    return probes_around(relative, normal, relative_towards_viewer(relative), clear_distance, probe_field.fade_in);
}

fn probe_diffuse(relative: vec3f, normal: vec3f) -> vec3f {
    let blend = probes_for(relative, normal);
    if all(normal_of_pixel == vec3f(0.0)) {
        probes_of_pixel = blend;
        normal_of_pixel = normal;
    }
    return texel_radiance(blended_texel(blend, DIFFUSE_COLUMN, normal), normal, 1.0);
}

fn probe_glossy(relative: vec3f, towards: vec3f, roughness: f32) -> vec3f {
    if all(normal_of_pixel == vec3f(0.0)) {
        probes_of_pixel = probes_for(relative, towards);
    }
    let width = smoothstep(GLOSSY_ROUGHNESS - 0.1, 0.85, roughness);
    var texel = vec4f(0.0);
    if width < 1.0 {
        let raised = towards + normal_of_pixel * saturate(MIN_LOBE_ELEVATION - dot(towards, normal_of_pixel));
        texel += blended_texel(probes_of_pixel, GLOSSY_COLUMN, raised) * (1.0 - width);
    }
    if width > 0.0 {
        texel += blended_texel(probes_of_pixel, DIFFUSE_COLUMN, towards) * width;
    }
    let captured = captured_light(relative, towards, roughness);
    return captured.rgb + captured.a * texel_radiance(texel, towards, roughness);
}
