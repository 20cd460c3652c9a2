import engine::camera::view_ray;
import engine::color::clamp_hdr;
import engine::environment::environment_radiance;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::gbuffer_distance_at;
import engine::picture::picture;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let texel = textureLoad(picture, vec2u(in.position.xy), 0);
    var color = texel.rgb;
    // Glass shows the environment even where the background is transparent.
    @if(environment) color += environment_radiance(view_ray(in.uv), 0.0) * (1.0 - texel.a);
    return vec4f(clamp_hdr(color), gbuffer_distance_at(vec2u(in.position.xy)));
}
