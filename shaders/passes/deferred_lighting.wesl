import engine::camera::world_position;
import engine::fog::fog_before;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_surface_at};
import engine::lighting::shade;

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
    let position = world_position(in.uv, depth);
    let haze = fog_before(position);
    return vec4f(shade(gbuffer_surface_at(pixel), position, in.position.xy) * haze.a + haze.rgb, 1.0);
}
