// Uses each name that the release documents, with its types spelt out. A release adds to it, and nothing else changes it.

import engine::ambient::{AmbientLight, ambient_light_of, captured_light, sky_light};
import engine::arrival::{Arrival, local_arrival, local_entries, sun_arrival, sun_count, uniform_ambient};
import engine::arrival::{local_arrival_relative, local_entries_relative, sun_arrival_relative};
import engine::brdf::{DIELECTRIC_F0, PI, ggx_distribution, schlick_weight, smith_visibility};
import engine::camera::{from_relative, lifted_off_faces, relative_distance, relative_position, relative_towards_viewer, to_relative};
import engine::camera::{camera, towards_viewer, view_distance, view_position, view_ray, world_position};
import engine::color::{for_display, linear_to_srgb, srgb_to_linear};
import engine::cube::{cube_direction, flip_for_cube};
import engine::dispatch::element_index;
import engine::environment::{linear_sampler, roughness_of_mip};
import engine::fog::{fog_before, fog_before_relative, fog_on_ray};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_distance_at, gbuffer_normal_at, gbuffer_surface_at};
import engine::geometry::{Fragment, Vertex, point_of, transform_vertex};
import engine::lighting::{shade, shade_relative};
import engine::material::material_surface;
import engine::motion::{Motion, motion_at};
import engine::noise::pixel_noise;
import engine::octahedron::{from_octahedron, to_octahedron};
import engine::output::to_output;
import engine::picture::{picture_at, picture_size};
import engine::point::Point;
import engine::real::{real, real2, real3, real4};
import engine::snapshot::{opaque_distance, opaque_radiance};
import engine::surface::Surface;

// The modules leave this group to a game.
@group(3) @binding(0) var own: texture_2d<f32>;

fn read_camera() {
    let matrices: array<mat4x4f, 4> = array(camera.world_to_clip, camera.world_to_view, camera.view_to_world, camera.clip_to_view);
    let eye: vec4f = camera.eye;
    let size: vec2f = camera.size;
    let numbers: array<f32, 3> = array(camera.exposure, camera.seconds, view_distance(vec3f()));
    let vectors: array<vec3f, 4> = array(world_position(vec2f(), 1f), view_position(vec2f(), 1f), view_ray(vec2f()), towards_viewer(vec3f()));
}

fn read_point(at: Point) {
    let vectors: array<vec3f, 4> = array(at.position, at.normal, at.local, at.origin);
    let pairs: array<vec2f, 3> = array(at.uv, at.second_uv, at.pixel);
    let fours: array<vec4f, 2> = array(at.color, at.values);
    let scale: f32 = at.scale;
}

fn read_surface(s: Surface) {
    let vectors: array<vec3f, 7> = array(s.base_color, s.normal, s.emissive, s.reflectance, s.clearcoat_normal, s.sheen_color, s.absorption);
    let base: array<f32, 5> = array(s.alpha, s.roughness, s.metallic, s.occlusion, s.specular);
    let layers: array<f32, 7> = array(s.clearcoat, s.clearcoat_roughness, s.sheen_roughness, s.transmission, s.transmission_roughness, s.ior, s.thickness);
    let flags: array<bool, 3> = array(s.is_unlit, s.receives_shadow, s.has_lightmap);
    let channel: vec4f = s.channel;
}

fn read_arrival(arrival: Arrival) {
    let is_lit: bool = arrival.is_lit;
    let vectors: array<vec3f, 2> = array(arrival.towards, arrival.illuminance);
}

fn use_relative(surface: Surface, at: vec3f, pixel: vec2f) {
    let matrix: mat4x4f = camera.relative_to_clip;
    let places: array<vec3f, 5> = array(to_relative(at), from_relative(at), lifted_off_faces(at), relative_position(pixel, 1f), relative_towards_viewer(at));
    let distance: f32 = relative_distance(at);
    read_arrival(local_arrival_relative(local_entries_relative(at, pixel).x, surface, at));
    read_arrival(sun_arrival_relative(0u, surface, at));
    let ambient: AmbientLight = ambient_light_of(surface, at, pixel);
    let light: array<vec3f, 5> = array(ambient.radiance, ambient.glossy, ambient.glossy_albedo, shade_relative(surface, at, pixel), sky_light(at, 1f));
    let fours: array<vec4f, 4> = array(captured_light(at, at, 1f), fog_before_relative(at), fog_on_ray(at, at, 1f), to_output(vec4f(), pixel));
}

fn use_helpers(uv: vec2f) {
    let motion: Motion = motion_at(vec2u(uv));
    let pairs: array<vec2f, 3> = array(motion.offset, camera.jitter, to_octahedron(from_octahedron(uv)));
    let numbers: array<f32, 4> = array(motion.distance, motion.unrest, camera.mip_bias, roughness_of_mip(1f));
    let terms: array<f32, 4> = array(DIELECTRIC_F0, ggx_distribution(1f, 1f), smith_visibility(1f, 1f, 1f), schlick_weight(1f));
    let direction: vec3f = flip_for_cube(cube_direction(0u, uv));
}

@vertex
fn scene_vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

@fragment
fn scene_fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let pixel: vec4f = in.pixel;
    let position: vec3f = in.position;
    let surface: Surface = material_surface(in, is_front);
    read_camera();
    use_relative(surface, in.relative + point_of(in).relative, pixel.xy);
    read_point(point_of(in));
    read_surface(surface);
    let entries: vec2u = local_entries(position, pixel.xy);
    read_arrival(local_arrival(entries.x, surface, position));
    read_arrival(sun_arrival(sun_count() - 1u, surface, position));
    let light: array<vec3f, 2> = array(shade(surface, position, pixel.xy), uniform_ambient());
    @if(masked) if surface.alpha < 0.5 { discard; }
    return fog_before(position);
}

@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn screen_fragment(in: Fullscreen) -> @location(0) vec4f {
    let position: vec4f = in.position;
    let uv: vec2f = in.uv;
    let pixel = vec2u(position.xy);
    read_surface(gbuffer_surface_at(pixel));
    let numbers: array<f32, 5> = array(gbuffer_depth_at(pixel), gbuffer_distance_at(pixel), opaque_distance(uv), pixel_noise(pixel), PI);
    let vectors: array<vec3f, 2> = array(gbuffer_normal_at(pixel), opaque_radiance(uv, 1f));
    let colors: array<vec3f, 3> = array(linear_to_srgb(vec3f()), srgb_to_linear(vec3f()), for_display(vec3f()));
    use_helpers(uv);
    let size: vec2f = picture_size();
    let element: u32 = element_index(vec3u(), vec3u(), 0u, 1u);
    let reals: real4 = real4(real3(real2(), real()), real());
    @if(core) let is_core = true;
    @if(compat) let is_compat = true;
    @if(fallback) let is_fallback = true;
    @if(f16) let half: f16 = real();
    return picture_at(uv) + textureSample(own, linear_sampler, uv);
}
