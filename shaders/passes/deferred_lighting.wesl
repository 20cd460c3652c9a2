import engine::camera::relative_position;
import engine::fog::fog_before_relative;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_surface_at};
import engine::lighting::shade_relative;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let pixel = vec2u(in.position.xy);
    let depth = gbuffer_depth_at(pixel);
    if depth == 0.0 {
        discard;
    }
    let relative = relative_position(in.uv, depth);
    let haze = fog_before_relative(relative);
    return vec4f(shade_relative(gbuffer_surface_at(pixel), relative, in.position.xy) * haze.a + haze.rgb, 1.0);
}
