// What each light sends to a surface, after its shadow. A custom material's `light` function can use these.

import super::camera::{relative_distance, to_relative};
import super::lights::{cluster_entries, light_data, lights};
import super::surface::Surface;

struct Arrival {
    is_lit: bool,
    towards: vec3f,
    // The exposed illuminance on a surface that faces the light.
    illuminance: vec3f,
}

// The normal of the side or the layer that a light would meet. The normal faces away if there is none.
fn lit_normal(surface: Surface, towards: vec3f) -> vec3f {
    let faces = dot(towards, surface.normal) > 0.0;
    @if((transmission || diffuse_transmission) && !custom_light) return select(-surface.normal, surface.normal, faces);
    @elif(clearcoat && !custom_light) return select(surface.clearcoat_normal, surface.normal, faces);
    @else return surface.normal;
}

// The scene's ambient light, exposed.
fn uniform_ambient() -> vec3f {
    return lights.ambient;
}

fn sun_count() -> u32 {
    return lights.sun_count;
}

fn sun_arrival_relative(sun: u32, surface: Surface, relative: vec3f) -> Arrival {
    let towards = lights.suns[sun].towards;
    let normal = lit_normal(surface, towards);
    var lit = f32(dot(towards, normal) > 0.0);
    @if(provided_shadows) if lit > 0.0 && surface.receives_shadow {
        lit = package::provided_shadows::sun_shadow(sun, relative, normal, towards);
    }
    return Arrival(lit > 0.0, towards, lights.suns[sun].illuminance * lit);
}

// The range of entries for the point and spot lights that may reach a pixel.
fn local_entries_relative(relative: vec3f, pixel: vec2f) -> vec2u {
    @if(local_lights) return cluster_entries(pixel, relative_distance(relative));
    @else return vec2u(0u);
}

fn local_arrival_relative(entry: u32, surface: Surface, relative: vec3f) -> Arrival {
    var out: Arrival;
    @if(local_lights) {
        let texel = light_data[entry / 4u][entry % 4u];
        let place = bitcast<vec4f>(light_data[texel]);
        let offset = place.xyz - relative;
        let distance_squared = dot(offset, offset);
        let reach = distance_squared * place.w;
        let normal = lit_normal(surface, offset);
        if reach >= 1.0 || dot(offset, normal) <= 0.0 {
            return out;
        }
        let nearness = inverseSqrt(distance_squared);
        let towards = offset * nearness;
        let power = bitcast<vec4f>(light_data[texel + 1u]);
        var fade = 1.0 - reach * reach;
        if power.w > 0.0 {
            let cone = bitcast<vec4f>(light_data[texel + 2u]);
            fade *= saturate(dot(cone.xyz, -towards) * power.w + cone.w);
        }
        // A light is no brighter within a centimetre.
        let falloff = fade * min(nearness, 100.0);
        var share = falloff * falloff;
        @if(provided_shadows) if share > 0.0 && surface.receives_shadow {
            share *= package::provided_shadows::local_shadow((texel - lights.first_light_texel) / 3u, relative, normal, towards);
        }
        out = Arrival(share > 0.0, towards, power.rgb * share);
    }
    return out;
}

// The three functions above, for a position in the world.
fn sun_arrival(sun: u32, surface: Surface, position: vec3f) -> Arrival {
    return sun_arrival_relative(sun, surface, to_relative(position));
}

fn local_entries(position: vec3f, pixel: vec2f) -> vec2u {
    return local_entries_relative(to_relative(position), pixel);
}

fn local_arrival(entry: u32, surface: Surface, position: vec3f) -> Arrival {
    return local_arrival_relative(entry, surface, to_relative(position));
}
