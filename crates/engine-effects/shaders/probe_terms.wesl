// The two lighting terms that the probes provide: indirect light and reflections.

import package::provided_probe_lighting::{probe_diffuse, probe_glossy};

fn indirect_light(relative: vec3f, normal: vec3f, pixel: vec2f) -> vec3f {
    return probe_diffuse(relative, normal);
}

fn reflection(relative: vec3f, towards: vec3f, roughness: f32, pixel: vec2f) -> vec3f {
    return probe_glossy(relative, towards, roughness);
}
