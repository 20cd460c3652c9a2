// One direction of a contact map's Gaussian blur. Red is wide and follows the square of a caster's nearness to the ground;
// green is narrow and follows its eighth power.

import engine::fullscreen::{Fullscreen, fullscreen_vertex};

@group(1) @binding(0) var heights: texture_depth_2d;
@group(1) @binding(1) var rows: texture_2d<f32>;

const RADIUS = 8;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn darkness(texel: vec2i, step: i32) -> vec2f {
    @if(of_heights) {
        let place = clamp(texel + vec2i(step, 0), vec2i(0), vec2i(textureDimensions(heights)) - 1);
        let nearness = saturate(2.0 * textureLoad(heights, place, 0));
        let squared = nearness * nearness;
        return vec2f(squared, squared * squared * squared * squared);
    }
    @else {
        return textureLoad(rows, clamp(texel + vec2i(0, step), vec2i(0), vec2i(textureDimensions(rows)) - 1), 0).rg;
    }
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    var sums = vec4f(0.0);
    for (var step = -RADIUS; step <= RADIUS; step++) {
        let weights = exp(-f32(step * step) / vec2f(24.0, 4.0));
        sums += vec4f(darkness(vec2i(in.position.xy), step) * weights, weights);
    }
    return vec4f(sums.xy / sums.zw, 0.0, 1.0);
}
