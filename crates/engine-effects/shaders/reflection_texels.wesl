// A bilateral filter over the half-resolution rays: it reads those that lie on the same surface as a pixel.

import engine::camera::{camera, relative_position};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_surface_at};
import engine::surface::Surface;

@group(1) @binding(1) var rays: texture_2d<f32>;

// A dielectric this rough reflects too little for rays to change its colour. Metals have no such limit.
const MAX_DIELECTRIC_ROUGHNESS = 0.7;

fn is_glossy(surface: Surface) -> bool {
    return !surface.is_unlit && (surface.metallic > 0.1 || (surface.roughness < MAX_DIELECTRIC_ROUGHNESS && surface.specular > 0.0));
}

fn relative_at(pixel: vec2u) -> vec3f {
    return relative_position((vec2f(pixel) + 0.5) / camera.size, max(gbuffer_depth_at(pixel), 1e-9));
}

var<private> sum: vec4f;
var<private> total: f32;

fn add_ray(surface: Surface, relative: vec3f, texel: vec2i, base_weight: f32) {
    let inside = vec2u(clamp(texel, vec2i(0), vec2i(textureDimensions(rays)) - 1));
    let other = gbuffer_surface_at(inside * 2u);
    let off_plane = abs(dot(relative_at(inside * 2u) - relative, surface.normal)) / (0.01 * length(relative));
    let similarity = saturate(1.0 - off_plane) * saturate(dot(other.normal, surface.normal) * 5.0 - 4.0) * saturate(1.0 - 4.0 * abs(other.roughness - surface.roughness));
    let weight = base_weight * similarity * f32(is_glossy(other));
    sum += textureLoad(rays, inside, 0) * weight;
    total += weight;
}

fn mean_ray() -> vec4f {
    return sum / max(total, 1e-4);
}
