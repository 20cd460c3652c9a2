import engine::camera::{camera, view_position};
import engine::color::{for_display, srgb_to_linear};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_surface_at};
import engine::lights::{cluster_entries, lights};
@if(sun_shadows) import package::provided_shadows::shadows;

const GREY = vec3f(0.2);

// The nearest and the farthest distance, or zeros.
@group(1) @binding(0) var<uniform> depth_range: vec4f;

fn depth_shade(distance: f32) -> f32 {
    if depth_range.x <= 0.0 || depth_range.y <= depth_range.x {
        return 10.0 / (10.0 + distance);
    }
    // The farthest distance stays apart from the black of where nothing was drawn.
    return mix(1.0, 0.1, saturate(log2(distance / depth_range.x) / log2(depth_range.y / depth_range.x)));
}

fn cascade_color(camera_distance: f32) -> vec3f {
    @if(sun_shadows) for (var first = 0u; first < lights.sun_count * 4u; first += 4u) {
        for (var cascade = 0u; cascade < shadows.maps[first].count; cascade++) {
            if camera_distance < shadows.maps[first + cascade].fade_end {
                return vec3f(vec3<bool>(cascade % 3u == 0u, cascade % 2u == 1u, cascade == 2u));
            }
        }
    }
    return GREY;
}

fn cluster_color(pixel: vec2f, camera_distance: f32) -> vec3f {
    @if(local_lights) {
        let entries = cluster_entries(pixel, camera_distance);
        if entries.y > entries.x {
            let heat = min(log2(f32(entries.y - entries.x)) / 2.0, 2.0);
            return saturate(1.0 - abs(heat - vec3f(2.0, 1.0, 0.0)));
        }
    }
    return GREY;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

// Colours are shown as colours. Data is shown so that a pixel's byte is the value times 255.
@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let pixel = vec2u(in.position.xy);
    let depth = gbuffer_depth_at(pixel);
    if depth == 0.0 {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    let surface = gbuffer_surface_at(pixel);
    var color = surface.base_color;
    @if(show_emissive) color = surface.emissive * camera.exposure;
    @if(show_normal) color = srgb_to_linear(surface.normal * 0.5 + 0.5);
    @if(show_roughness) color = srgb_to_linear(vec3f(surface.roughness));
    @if(show_metallic) color = srgb_to_linear(vec3f(surface.metallic));
    @if(show_occlusion) color = srgb_to_linear(vec3f(surface.occlusion));
    @if(show_depth) color = srgb_to_linear(vec3f(depth_shade(abs(view_position(in.uv, depth).z))));
    // Shaded by the normal, so that shapes can be told apart.
    let relief = 0.6 + 0.4 * surface.normal.y;
    @if(show_cascades) color = cascade_color(-view_position(in.uv, depth).z) * relief;
    @if(show_clusters) color = cluster_color(in.position.xy, -view_position(in.uv, depth).z) * relief;
    return vec4f(for_display(color), 1.0);
}
