import engine::brdf::PI;
import engine::camera::{camera, view_ray};
import engine::fog::fog_on_ray;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::output::to_output;
import package::air::{air_light, sky};

// In radians. Both are drawn larger than they are.
const SUN_RADIUS = 0.008;
const MOON_RADIUS = 0.02;
// The most exposed radiance of a disc. Bloom would spread the real sun's over the whole picture.
const BRIGHTEST_SUN = 200.0;
const BRIGHTEST_MOON = 4.0;
// Along a radius of the sphere of stars.
const STAR_CELLS = 70.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// Exposed. `light` is its illuminance.
fn disc(ray: vec3f, center: vec3f, radius: f32, light: vec3f, brightest: f32, pixel: f32) -> vec3f {
    let radiance = light / (PI * radius * radius);
    let dimming = min(brightest / max(max(radiance.r, radiance.g), max(radiance.b, 1e-9)), 1.0);
    return radiance * dimming * saturate((radius - distance(ray, center)) / pixel + 0.5);
}

// A cell of a grid holds at most one, well within its walls.
fn starlight(ray: vec3f, pixel: f32) -> f32 {
    let turn = sky.to_heavens;
    let place = (ray + 2.0 * cross(turn.xyz, cross(turn.xyz, ray) + turn.w * ray)) * STAR_CELLS;
    let cell = vec3u(vec3i(floor(place)) + 128);
    var bits = (cell.x | (cell.y << 8u) | (cell.z << 16u)) * 747796405u;
    bits = (bits ^ (bits >> 15u)) * 2891336453u;
    bits = (bits ^ (bits >> 13u)) * 747796405u;
    let dice = vec4f((vec4u(bits ^ (bits >> 16u)) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0;
    let radius = clamp(pixel * STAR_CELLS, 0.07, 0.3);
    let gap = distance(place, floor(place) + 0.3 + 0.4 * dice.xyz);
    // A wider one is fainter, so that the night's light is the same at any resolution.
    return saturate(1.0 - gap / radius) * pow(dice.w + 1e-3, 6.0) * 0.03 / (radius * radius);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let ray = view_ray(in.uv);
    let pixel = 2.0 * camera.clip_to_view[1].y / camera.size.y;
    let scale = sky.brightness * camera.exposure;
    var beyond = disc(ray, sky.sun, SUN_RADIUS, sky.sunlight.rgb * scale, BRIGHTEST_SUN, pixel);
    if sky.stars > 0.0 {
        beyond += disc(ray, sky.moon, MOON_RADIUS, sky.moonlight.rgb * scale, BRIGHTEST_MOON, pixel);
        beyond += starlight(ray, pixel) * sky.stars * scale * saturate(ray.y * 5.0);
    }
    let light = min(air_light(ray) * scale + beyond * saturate(ray.y / pixel + 0.5), vec3f(65000.0));
    let haze = fog_on_ray(vec3f(0.0), ray, 1e9);
    return to_output(vec4f(light * haze.a + haze.rgb, 1.0), in.position.xy);
}
