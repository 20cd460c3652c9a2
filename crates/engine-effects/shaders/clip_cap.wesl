// Lights a clip plane where it lies inside a solid. Under `cap_mask` it only marks the pixels that the stencil test leaves.

import engine::camera::{camera, unnormalized_view_ray, view_height};
import engine::fog::fog_before_relative;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::lighting::shade_relative;
import engine::output::to_output;
import engine::surface::Surface;

// Planes are relative to the camera, and cut away their positive side.
struct Section {
    plane: vec4f,
    color: vec4f,
    others: array<vec4f, 16>,
}

@group(1) @binding(0) var<uniform> section: Section;
@group(1) @binding(1) var cap_shares: texture_2d<f32>;

@if(cap_mask) @vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// A plane's depth is linear across the picture, so the triangle can lie in the plane.
@else @vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    var out = fullscreen_vertex(index);
    var plane = vec4f((vec4f(section.plane.xyz, 0.0) * camera.view_to_world).xyz, section.plane.w);
    // A cut face is kept or discarded by whole pixels, so some of its samples lie a little above the plane.
    plane.w -= select(plane.z, plane.w, camera.eye.w > 0.0) * 3.0 * view_height(1.0) / camera.size.y;
    let in_clip = plane * camera.clip_to_view;
    out.position.z = -dot(in_clip.xyw, vec3f(out.position.xy, 1.0)) / in_clip.z;
    return out;
}

// Where a pixel's ray meets the plane.
fn on_plane(uv: vec2f) -> vec3f {
    let ray = unnormalized_view_ray(uv);
    let side = (camera.clip_to_view * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 1.0, 1.0)).xy;
    let start = (camera.view_to_world * vec4f(side * (1.0 - camera.eye.w), 0.0, 0.0)).xyz;
    return start - ray * (dot(vec4f(start, 1.0), section.plane) / min(dot(ray, section.plane.xyz), -1e-12));
}

@if(cap_mask) @fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(1.0);
}

@else @fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let share = textureLoad(cap_shares, vec2u(in.position.xy), 0).r;
    let relative = on_plane(in.uv);
    var is_kept = share > 0.0;
    for (var other = 0; is_kept && other < 16; other++) {
        is_kept = dot(vec4f(relative, 1.0), section.others[other]) <= 0.0;
    }
    if !is_kept {
        discard;
    }
    var found: Surface;
    found.base_color = saturate(section.color.rgb);
    found.normal = section.plane.xyz;
    found.roughness = 1.0;
    found.occlusion = 1.0;
    found.receives_shadow = true;
    let haze = fog_before_relative(relative);
    var color = to_output(vec4f(shade_relative(found, relative, in.position.xy) * haze.a + haze.rgb, 1.0), in.position.xy);
    @if(cap_coverage) color.a = share;
    return color;
}
