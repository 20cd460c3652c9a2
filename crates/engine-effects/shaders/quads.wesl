// Sprites or, with the flag `glyphs`, letters from a signed distance field.

import engine::camera::{camera, lifted_off_faces};
import engine::environment::linear_sampler;
import engine::fog::fog_before_relative;
import engine::output::to_output;
import package::quad::{corner_of, open_share, premultiplied};

// `SPREAD` in `text/field.rs`, and the border's width, in texels.
const SPREAD = 6.0;
const BORDER = 3.5;

struct Quad {
    top_left: vec3f,
    is_premultiplied: f32,
    across: vec3f,
    cover: f32,
    down: vec3f,
    is_on_top: f32,
    region: vec4f,
    color: vec4f,
    border: vec4f,
}

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) relative: vec3f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) border: vec4f,
    // `is_premultiplied`, `cover` and `is_on_top`.
    @location(4) @interpolate(flat, either) options: vec3f,
}

@group(1) @binding(0) var<storage, read> quads: array<Quad>;
@group(1) @binding(1) var image: texture_2d<f32>;

fn weighted(color: vec4f) -> vec4f {
    return vec4f(max(color.rgb, vec3f(0.0)), 1.0) * saturate(color.a);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) number: u32) -> Corner {
    let quad = quads[number];
    let corner = corner_of(index);
    let relative = quad.top_left + quad.across * corner.x + quad.down * corner.y;
    var pixel = camera.relative_to_clip * vec4f(lifted_off_faces(relative), 1.0);
    pixel.z = mix(pixel.z, pixel.w * 0.9999, quad.is_on_top);
    let options = vec3f(quad.is_premultiplied, quad.cover, quad.is_on_top);
    return Corner(pixel, relative, mix(quad.region.xy, quad.region.zw, corner), weighted(quad.color), weighted(quad.border), options);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    @if(glyphs) let texel = in.uv;
    @if(glyphs) let inside = (textureSampleLevel(image, linear_sampler, texel / vec2f(textureDimensions(image)), 0.0).r - 0.5) * 2.0 * SPREAD;
    // Wider than the field, a pixel would show the whole quad.
    @if(glyphs) let pixel_width = clamp(length(vec4f(dpdx(texel), dpdy(texel))) * 0.7071, 1e-3, 2.0 * SPREAD);
    @if(glyphs) let fill = in.color * saturate(inside / pixel_width + 0.5);
    @if(glyphs) let color = fill + in.border * saturate((inside + BORDER) / min(pixel_width, 2.0 * (SPREAD - BORDER)) + 0.5) * (1.0 - fill.a);
    @else let color = premultiplied(textureSample(image, linear_sampler, in.uv), in.options.x) * in.color;
    let haze = mix(fog_before_relative(in.relative), vec4f(0.0, 0.0, 0.0, 1.0), in.options.z);
    let cover = color.a * in.options.y;
    return to_output(vec4f(color.rgb * haze.a + haze.rgb * cover, cover), in.pixel.xy) * open_share(in.pixel);
}
