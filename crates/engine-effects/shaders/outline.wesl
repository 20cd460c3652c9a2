// A separable distance transform: first along each row of the mask, and then, with the flag `line`, across the rows.

import engine::camera::camera;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::output::to_output;

// A byte holds a distance in eighths of a pixel.
const MAX_DISTANCE = 255.0 / 8.0;

struct Outline {
    color: vec4f,
    @size(16) width: f32,
}

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var<uniform> outline: Outline;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn source_at(pixel: vec2f) -> f32 {
    return textureLoad(source, vec2u(clamp(pixel, vec2f(0.0), vec2f(textureDimensions(source) - 1u))), 0).r;
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let radius = ceil(outline.width);
    var nearest = MAX_DISTANCE;
    for (var offset = -radius; offset <= radius; offset += 1.0) {
        @if(line) nearest = min(nearest, length(vec2f(offset, source_at(in.position.xy + vec2f(0.0, offset)) * MAX_DISTANCE)));
        @else {
            let coverage = source_at(in.position.xy + vec2f(offset, 0.0));
            nearest = min(nearest, select(MAX_DISTANCE, abs(offset) + 1.0 - coverage, coverage > 0.0));
        }
    }
    @if(line) {
        let outside = saturate(source_at(in.position.xy) * MAX_DISTANCE);
        let alpha = saturate(outline.color.a) * saturate(outline.width + 1.0 - nearest) * outside;
        return to_output(vec4f(max(outline.color.rgb, vec3f(0.0)) / camera.adaptation, 1.0), in.position.xy) * alpha;
    }
    @else {
        return vec4f(nearest / MAX_DISTANCE);
    }
}
