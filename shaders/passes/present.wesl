// Copies a picture to a target of any size. Four taps make a box filter for a source of up to twice the size.

import engine::camera::camera;
import engine::color::{clamp_hdr, for_display};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::picture_at;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    @if(shrink) let reach = vec2f(abs(dpdx(in.uv.x)), abs(dpdy(in.uv.y))) / 4.0;
    @if(shrink) let texel = (picture_at(in.uv + reach) + picture_at(in.uv - reach) + picture_at(in.uv + vec2f(reach.x, -reach.y)) + picture_at(in.uv + vec2f(-reach.x, reach.y))) / 4.0;
    @else let texel = picture_at(in.uv);
    @if(as_radiance) return vec4f(clamp_hdr(texel.rgb / camera.exposure), texel.a);
    @elif(premultiply) return vec4f(texel.rgb * texel.a, texel.a);
    @else return vec4f(for_display(texel.rgb), texel.a);
}
