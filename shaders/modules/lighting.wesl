// Shades a surface, for the deferred and the forward path alike. `View::with_lighting` sets its flags.

import super::ambient::ambient_light;
import super::arrival::{Arrival, local_arrival_relative, local_entries_relative, sun_arrival_relative, sun_count};
import super::camera::{camera, relative_towards_viewer, to_relative};
import super::color::clamp_hdr;
import super::reflector::{Reflector, reflected, reflector_of};
import super::surface::Surface;

fn with_light(radiance: vec3f, surface: Surface, reflector: Reflector, light: Arrival) -> vec3f {
    if !light.is_lit {
        return radiance;
    }
    return radiance + reflected(surface, reflector, light.towards) * light.illuminance;
}

// The exposed radiance that a surface at a relative position sends to a pixel.
fn shade_relative(surface: Surface, relative: vec3f, pixel: vec2f) -> vec3f {
    let emitted = clamp_hdr(surface.emissive * camera.exposure);
    if surface.is_unlit {
        return emitted;
    }
    // Shadows are read first, while few registers are in use. An absent sun has no direction, and lights nothing.
    @if(!several_suns) let sunlight = sun_arrival_relative(0u, surface, relative);
    let reflector = reflector_of(surface, relative_towards_viewer(relative));
    var radiance = emitted * (1.0 - reflector.coat_albedo);
    @if(!provided_indirect_light) radiance += ambient_light(surface, reflector, relative, pixel).radiance;
    @if(several_suns) for (var sun = 0u; sun < sun_count(); sun++) {
        radiance = with_light(radiance, surface, reflector, sun_arrival_relative(sun, surface, relative));
    }
    @else radiance = with_light(radiance, surface, reflector, sunlight);
    @if(local_lights) {
        let entries = local_entries_relative(relative, pixel);
        for (var entry = entries.x; entry < entries.y; entry++) {
            radiance = with_light(radiance, surface, reflector, local_arrival_relative(entry, surface, relative));
        }
    }
    // A provider's lookup needs many registers, so it comes when little else is left to do.
    @if(provided_indirect_light) radiance += ambient_light(surface, reflector, relative, pixel).radiance;
    return clamp_hdr(radiance);
}

fn shade(surface: Surface, position: vec3f, pixel: vec2f) -> vec3f {
    return shade_relative(surface, to_relative(position), pixel);
}
