// Shades a surface, for the deferred and the forward path alike. `View::with_lighting` sets its flags.

import super::ambient::ambient_light;
import super::arrival::{local_arrival_relative, local_entries_relative, sun_arrival_relative, sun_count};
import super::camera::{camera, relative_towards_viewer, to_relative};
import super::color::clamp_hdr;
import super::reflector::{reflected, reflector_of};
import super::surface::Surface;

// The exposed radiance that a surface at a relative position sends to a pixel.
fn shade_relative(surface: Surface, relative: vec3f, pixel: vec2f) -> vec3f {
    let emitted = clamp_hdr(surface.emissive * camera.exposure);
    if surface.is_unlit {
        return emitted;
    }
    let reflector = reflector_of(surface, relative_towards_viewer(relative));
    var radiance = emitted * (1.0 - reflector.coat_albedo) + ambient_light(surface, reflector, relative, pixel).radiance;
    for (var sun = 0u; sun < sun_count(); sun++) {
        let light = sun_arrival_relative(sun, surface, relative);
        if light.is_lit {
            radiance += reflected(surface, reflector, light.towards) * light.illuminance;
        }
    }
    @if(local_lights) {
        let entries = local_entries_relative(relative, pixel);
        for (var entry = entries.x; entry < entries.y; entry++) {
            let light = local_arrival_relative(entry, surface, relative);
            if light.is_lit {
                radiance += reflected(surface, reflector, light.towards) * light.illuminance;
            }
        }
    }
    return clamp_hdr(radiance);
}

fn shade(surface: Surface, position: vec3f, pixel: vec2f) -> vec3f {
    return shade_relative(surface, to_relative(position), pixel);
}
