import engine::camera::{camera, view_position};
import engine::color::{for_display, srgb_to_linear};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_surface_at};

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
    @if(show_depth) color = srgb_to_linear(vec3f(10.0 / (10.0 + abs(view_position(in.uv, depth).z))));
    return vec4f(for_display(color), 1.0);
}
