import engine::environment::linear_sampler;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};

@group(1) @binding(0) var mask: texture_2d<f32>;
@group(1) @binding(1) var<uniform> color: vec4f;

const WIDTH = 3.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    var nearby = 0.0;
    for (var step = 0.0; step < 12.0; step += 1.0) {
        let angle = radians(step * 30.0);
        let offset = vec2f(cos(angle), sin(angle)) * WIDTH / vec2f(textureDimensions(mask));
        nearby += textureSampleLevel(mask, linear_sampler, in.uv + offset, 0.0).r;
    }
    let is_outside = 1.0 - textureLoad(mask, vec2u(in.position.xy), 0).r;
    return vec4f(color.rgb, color.a * saturate(nearby) * is_outside);
}
