// Shades a surface, for the deferred and the forward path alike. `View::with_lighting` sets its flags.

import super::ambient::ambient_light;
import super::arrival::{local_arrival, local_entries, sun_arrival, sun_count};
import super::camera::{camera, towards_viewer};
import super::color::clamp_hdr;
import super::reflector::{reflected, reflector_of};
import super::surface::Surface;

// The exposed radiance that a surface at a position in the world sends to a pixel.
fn shade(surface: Surface, position: vec3f, pixel: vec2f) -> vec3f {
    let emitted = clamp_hdr(surface.emissive * camera.exposure);
    if surface.is_unlit {
        return emitted;
    }
    let reflector = reflector_of(surface, towards_viewer(position));
    var radiance = emitted * (1.0 - reflector.coat_albedo) + ambient_light(surface, reflector, position, pixel);
    for (var sun = 0u; sun < sun_count(); sun++) {
        let light = sun_arrival(sun, surface, position);
        if light.is_lit {
            radiance += reflected(surface, reflector, light.towards) * light.illuminance;
        }
    }
    @if(local_lights) {
        let entries = local_entries(position, pixel);
        for (var entry = entries.x; entry < entries.y; entry++) {
            let light = local_arrival(entry, surface, position);
            if light.is_lit {
                radiance += reflected(surface, reflector, light.towards) * light.illuminance;
            }
        }
    }
    return clamp_hdr(radiance);
}
