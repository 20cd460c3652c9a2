// egui's colours are premultiplied, and are blended as sRGB bytes where the target allows.

import engine::camera::camera;
import engine::color::{linear_to_srgb, srgb_to_linear};
import engine::output::tone_mapped;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;
// For a texture of the scene: the exposure, and 1 if it is premultiplied.
@group(1) @binding(2) var<uniform> light: vec4f;

@vertex
fn vertex(@location(0) pixel: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f((pixel / camera.size * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), uv, color);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    var texel = textureSample(image, image_sampler, in.uv);
    @if(of_scene) let shown = tone_mapped(texel.rgb * light.x / mix(1.0, max(texel.a, 1e-4), light.y), in.position.xy);
    @if(of_scene && encode_srgb) texel = vec4f(shown, 1.0) * texel.a;
    @elif(of_scene) texel = vec4f(linear_to_srgb(shown), 1.0) * texel.a;
    let color = in.color * texel;
    @if(encode_srgb) return color;
    @else return vec4f(srgb_to_linear(color.rgb), color.a);
}
