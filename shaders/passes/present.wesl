// Copies a picture to a target of any size. Four taps make a box filter for a source of up to twice the size.

import engine::camera::camera;
import engine::color::{clamp_hdr, for_display};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::picture::{picture, picture_at, picture_size};

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn premultiplied(texel: vec2f) -> vec4f {
    let color = textureLoad(picture, vec2u(clamp(texel, vec2f(0.0), picture_size() - 1.0)), 0);
    return vec4f(color.rgb * color.a, color.a);
}

// With the flag `weigh_alpha` the picture's alpha is straight, and a sampler would mix in the colour of nothing.
fn tap(uv: vec2f) -> vec4f {
    @if(weigh_alpha) {
        let place = uv * picture_size() - 0.5;
        let first = floor(place);
        let upper = mix(premultiplied(first), premultiplied(first + vec2f(1.0, 0.0)), place.x - first.x);
        let lower = mix(premultiplied(first + vec2f(0.0, 1.0)), premultiplied(first + 1.0), place.x - first.x);
        return mix(upper, lower, place.y - first.y);
    }
    @else {
        return picture_at(uv);
    }
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    @if(shrink) let reach = vec2f(abs(dpdx(in.uv.x)), abs(dpdy(in.uv.y))) / 4.0;
    @if(shrink) var texel = (tap(in.uv + reach) + tap(in.uv - reach) + tap(in.uv + vec2f(reach.x, -reach.y)) + tap(in.uv + vec2f(-reach.x, reach.y))) / 4.0;
    @else var texel = tap(in.uv);
    @if(weigh_alpha) texel = vec4f(texel.rgb / max(texel.a, 1e-4), texel.a);
    @if(as_radiance) return vec4f(clamp_hdr(texel.rgb / camera.exposure), texel.a);
    @elif(premultiply) return vec4f(texel.rgb * texel.a, texel.a);
    @else return vec4f(for_display(texel.rgb), texel.a);
}
