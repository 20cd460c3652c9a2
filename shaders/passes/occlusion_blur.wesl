// Averages half-size occlusion over texels that lie on the same surface: 4x4 of them at half size or, with the
// flag `upsample`, 2x2 at full size.

import engine::camera::{camera, view_position};
import engine::fullscreen::{Fullscreen, fullscreen_vertex};
import engine::gbuffer::{gbuffer_depth_at, gbuffer_normal_at};

@group(1) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

fn seen_at(pixel: vec2i) -> vec3f {
    return view_position((vec2f(pixel) + 0.5) / camera.size, max(gbuffer_depth_at(vec2u(pixel)), 1e-9));
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    @if(upsample) let pixel = vec2i(in.position.xy);
    @else let pixel = vec2i(in.position.xy) * 2;
    @if(upsample) let taps = vec2i(0, 2);
    @else let taps = vec2i(-2, 2);
    var sum = vec4f(vec3f(127.0 / 255.0), 1.0) * 1e-6;
    var total = 1e-6;
    if gbuffer_depth_at(vec2u(pixel)) > 0.0 {
        let center = seen_at(pixel);
        let normal = (camera.world_to_view * vec4f(gbuffer_normal_at(vec2u(pixel)), 0.0)).xyz;
        let pixel_width = 2.0 * camera.clip_to_view[1].y * select(1.0, -center.z, camera.eye.w > 0.0) / camera.size.y;
        for (var y = taps.x; y < taps.y; y++) {
            for (var x = taps.x; x < taps.y; x++) {
                let texel = clamp(pixel / 2 + vec2i(x, y), vec2i(0), vec2i(textureDimensions(source)) - 1);
                let off_plane = dot(seen_at(texel * 2) - center, normal) / (4.0 * pixel_width);
                let weight = 1.0 / (1.0 + min(off_plane * off_plane * off_plane * off_plane, 1e12));
                sum += textureLoad(source, texel, 0) * weight;
                total += weight;
            }
        }
    }
    return sum / total;
}
