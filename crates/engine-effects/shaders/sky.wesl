import engine::brdf::PI;
import engine::camera::{camera, view_ray};
import engine::fog::fog_on_ray;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::output::to_output;
import package::atmosphere::{sky_radiance, sky};

// The radii of the sun's and the moon's discs, in radians. Both are drawn larger than they are.
const SUN_RADIUS = 0.008;
const MOON_RADIUS = 0.02;
// The clamps on the discs' pre-exposed radiance. Bloom would spread the real sun's over the whole image.
const MAX_SUN_RADIANCE = 200.0;
const MAX_MOON_RADIANCE = 4.0;
// The number of the star grid's cells along a radius of the celestial sphere.
const STAR_CELLS = 70.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// The pre-exposed radiance of the sun's or the moon's disc. `light` is its illuminance.
fn disc(ray: vec3f, center: vec3f, radius: f32, light: vec3f, max_radiance: f32, pixel: f32) -> vec3f {
    let radiance = light / (PI * radius * radius);
    let dimming = min(max_radiance / max(max(radiance.r, radiance.g), max(radiance.b, 1e-9)), 1.0);
    return radiance * dimming * saturate((radius - distance(ray, center)) / pixel + 0.5);
}

// Procedural stars. Each cell of a grid holds at most one star, well inside the cell's bounds.
fn starlight(ray: vec3f, pixel: f32) -> f32 {
    let rotation = sky.world_to_stars;
    let coords = (ray + 2.0 * cross(rotation.xyz, cross(rotation.xyz, ray) + rotation.w * ray)) * STAR_CELLS;
    let cell = vec3u(vec3i(floor(coords)) + 128);
    var bits = (cell.x | (cell.y << 8u) | (cell.z << 16u)) * 747796405u;
    bits = (bits ^ (bits >> 15u)) * 2891336453u;
    bits = (bits ^ (bits >> 13u)) * 747796405u;
    let random = vec4f((vec4u(bits ^ (bits >> 16u)) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
    let radius = clamp(pixel * STAR_CELLS, 0.07, 0.3);
    let gap = distance(coords, floor(coords) + 0.3 + 0.4 * random.xyz);
    // A wider star is fainter, so that the night sky's total light is the same at any resolution.
    return saturate(1.0 - gap / radius) * pow(random.w + 1e-3, 6.0) * 0.03 / (radius * radius);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let ray = view_ray(in.uv);
    let pixel = 2.0 * camera.clip_to_view[1].y / camera.size.y;
    let scale = sky.brightness * camera.exposure;
    var beyond = disc(ray, sky.sun, SUN_RADIUS, sky.sunlight.rgb * scale, MAX_SUN_RADIANCE, pixel);
    if sky.stars > 0.0 {
        beyond += disc(ray, sky.moon, MOON_RADIUS, sky.moonlight.rgb * scale, MAX_MOON_RADIANCE, pixel);
        beyond += starlight(ray, pixel) * sky.stars * scale * saturate(ray.y * 5.0);
    }
    let light = min(sky_radiance(ray) * scale + beyond * saturate(ray.y / pixel + 0.5), vec3f(65000.0));
    let fog_term = fog_on_ray(vec3f(0.0), ray, 1e9);
    return to_output(vec4f(light * fog_term.a + fog_term.rgb, 1.0), in.position.xy);
}
