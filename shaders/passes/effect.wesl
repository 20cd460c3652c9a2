import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::picture;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    return package::effect::effect(textureLoad(picture, vec2u(in.position.xy), 0), in.uv);
}
