// Composites reflections: adds the rays' light, and subtracts the same fraction of the glossy light that the surface
// was lit with.

import engine::ambient::ambient_light_of;
import engine::fog::fog_before_relative;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_surface_at};
import engine::picture::picture_at;
import package::reflection_texels::{add_ray, is_glossy, mean_ray, relative_at};

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let pixel = vec2u(in.position.xy);
    let lit = picture_at(in.uv);
    let surface = gbuffer_surface_at(pixel);
    if gbuffer_depth_at(pixel) == 0.0 || !is_glossy(surface) {
        return lit;
    }
    let relative = relative_at(pixel);
    let first = vec2i(pixel / 2u);
    let beyond = vec2f(pixel % 2u);
    add_ray(surface, relative, first, 1.0);
    add_ray(surface, relative, first + vec2i(1, 0), beyond.x);
    add_ray(surface, relative, first + vec2i(0, 1), beyond.y);
    add_ray(surface, relative, first + 1, beyond.x * beyond.y);
    let reflected = mean_ray();
    if reflected.a <= 0.0 {
        return lit;
    }
    let ambient = ambient_light_of(surface, relative, in.position.xy);
    let change = ambient.glossy_albedo * (reflected.rgb - reflected.a * ambient.glossy) * fog_before_relative(relative).a;
    return vec4f(clamp(lit.rgb + change, vec3f(0.0), vec3f(65000.0)), lit.a);
}
