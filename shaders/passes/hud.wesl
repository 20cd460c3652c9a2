// egui's colours are premultiplied, and are blended as sRGB bytes where the target allows.

import engine::camera::camera;
import engine::color::srgb_to_linear;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) color: vec4f,
}

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

@vertex
fn vertex(@location(0) pixel: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Corner {
    return Corner(vec4f((pixel / camera.size * 2.0 - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), uv, color);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let color = in.color * textureSample(image, image_sampler, in.uv);
    @if(encode_srgb) return color;
    @else return vec4f(srgb_to_linear(color.rgb), color.a);
}
