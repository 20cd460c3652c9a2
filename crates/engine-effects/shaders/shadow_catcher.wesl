// A black ground whose alpha is the share of its light that casters take away.

import engine::ambient::sky_light;
import engine::arrival::{Arrival, local_arrival_relative, local_entries_relative, sun_arrival_relative, sun_count};
import engine::brdf::PI;
import engine::point::Point;
import engine::surface::Surface;

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

fn matt(light: Arrival, normal: vec3f) -> f32 {
    return luminance(light.illuminance) * saturate(dot(light.towards, normal)) / PI;
}

fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
    var open = found;
    open.receives_shadow = false;
    // What a matt ground would show: with shadows in x, and without them in y.
    var shown = vec2f(luminance(sky_light(found.normal, 1.0)));
    for (var sun = 0u; sun < sun_count(); sun++) {
        shown += vec2f(matt(sun_arrival_relative(sun, found, at.relative), found.normal), matt(sun_arrival_relative(sun, open, at.relative), found.normal));
    }
    let entries = local_entries_relative(at.relative, at.pixel);
    for (var entry = entries.x; entry < entries.y; entry++) {
        shown += vec2f(matt(local_arrival_relative(entry, found, at.relative), found.normal), matt(local_arrival_relative(entry, open, at.relative), found.normal));
    }
    let shadow = parameters.shadow * (shown.y - shown.x) / max(shown.y, 1e-6);
    let contact = parameters.contact * dot(textureSampleLevel(contact_map, contact_map_sampler, 0.5 + at.local.xz * vec2f(1.0, -1.0), 0.0).rg, vec2f(0.5));
    let inside = 1.0 - smoothstep(vec2f(0.4), vec2f(0.5), abs(at.local.xz));
    var out = found;
    out.alpha = (1.0 - (1.0 - shadow) * (1.0 - contact)) * inside.x * inside.y;
    return out;
}

fn light(found: Surface, at: Point, parameters: Parameters) -> vec3f {
    return vec3f(0.0);
}
