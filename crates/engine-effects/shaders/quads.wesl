// Sprites or, with the flag `glyphs`, glyphs from a signed distance field.

import engine::camera::{camera, lifted_off_faces};
import engine::environment::linear_sampler;
import engine::fog::fog_before_relative;
import engine::output::to_output;
import package::quad::{quad_corner, overlay_visibility, premultiplied};

// The distance field's spread (`SPREAD` in `text/sdf.rs`), and the border's width, in texels.
const SPREAD = 6.0;
const BORDER = 3.5;

struct Quad {
    top_left: vec3f,
    is_premultiplied: f32,
    across: vec3f,
    coverage: f32,
    down: vec3f,
    is_on_top: f32,
    region: vec4f,
    color: vec4f,
    border: vec4f,
}

struct Varyings {
    @builtin(position) pixel: vec4f,
    @location(0) relative: vec3f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) border: vec4f,
    // The quad's `is_premultiplied`, `coverage` and `is_on_top`.
    @location(4) @interpolate(flat, either) options: vec3f,
}

@group(1) @binding(0) var<storage, read> quads: array<Quad>;
@group(1) @binding(1) var image: texture_2d<f32>;

fn premultiplied_color(color: vec4f) -> vec4f {
    return vec4f(max(color.rgb, vec3f(0.0)) / camera.adaptation, 1.0) * saturate(color.a);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) number: u32) -> Varyings {
    let quad = quads[number];
    let corner = quad_corner(index);
    let relative = quad.top_left + quad.across * corner.x + quad.down * corner.y;
    var pixel = camera.relative_to_clip * vec4f(lifted_off_faces(relative), 1.0);
    pixel.z = mix(pixel.z, pixel.w * 0.9999, quad.is_on_top);
    let options = vec3f(quad.is_premultiplied, quad.coverage, quad.is_on_top);
    return Varyings(pixel, relative, mix(quad.region.xy, quad.region.zw, corner), premultiplied_color(quad.color), premultiplied_color(quad.border), options);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    @if(glyphs) let texel = in.uv;
    @if(glyphs) let inside = (textureSampleLevel(image, linear_sampler, texel / vec2f(textureDimensions(image)), 0.0).r - 0.5) * 2.0 * SPREAD;
    // The filter width is clamped, since a pixel wider than the field's spread would show the whole quad.
    @if(glyphs) let pixel_width = clamp(length(vec4f(dpdx(texel), dpdy(texel))) * 0.7071, 1e-3, 2.0 * SPREAD);
    @if(glyphs) let fill = in.color * saturate(inside / pixel_width + 0.5);
    @if(glyphs) let color = fill + in.border * saturate((inside + BORDER) / min(pixel_width, 2.0 * (SPREAD - BORDER)) + 0.5) * (1.0 - fill.a);
    @else let color = premultiplied(textureSample(image, linear_sampler, in.uv), in.options.x) * in.color;
    let fog_term = mix(fog_before_relative(in.relative), vec4f(0.0, 0.0, 0.0, 1.0), in.options.z);
    let coverage = color.a * in.options.y;
    return to_output(vec4f(color.rgb * fog_term.a + fog_term.rgb * coverage, coverage), in.pixel.xy) * overlay_visibility(in.pixel);
}
