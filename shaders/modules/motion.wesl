// Where each pixel's surface was in the last frame. The step must `read_motion`.

import super::camera::{Camera, camera, previous_camera};
import super::gbuffer::gbuffer_depth_at;

// What objects add to the camera's own motion, as `Motion` has it. The texture is one texel if nothing has moved.
@group(0) @binding(18) var object_motion: texture_2d<f32>;

struct Motion {
    // From where the surface is to where it was, in shares of the picture's width and height, without the jitter.
    offset: vec2f,
    // How far in front of the last frame's camera the surface lay.
    distance: f32,
    // The reactive mask: how much of the pixel is covered by something see-through that moves, from 0 to 1. The pixel's
    // history is of that much less use.
    unrest: f32,
}

// The distance of a pixel where nothing was drawn.
const SKY_DISTANCE = 1e12;

// The camera's movement. Adding it to a position that is relative to `now` makes that relative to the last frame's
// camera.
fn way_travelled(now: Camera) -> vec3f {
    return (now.from_origin - previous_camera.from_origin) + (now.origin - previous_camera.origin);
}

// The place in the last frame's picture and the distance there, of a point that is relative to its camera. A direction has a w of 0.
fn previous_place(point: vec4f) -> vec3f {
    let clip = previous_camera.relative_to_clip * point;
    let distance = -dot(previous_camera.view_to_world[2].xyz, point.xyz);
    let uv = select(vec2f(-1.0), vec2f(clip.x, -clip.y) / clip.w * 0.5 + 0.5, clip.w > 0.0);
    return vec3f(uv, select(SKY_DISTANCE, distance / point.w, point.w > 0.0));
}

// A pixel's motion. `depth` is the pixel's own.
fn motion_with_depth(pixel: vec2u, depth: f32) -> Motion {
    let uv = (vec2f(pixel) + 0.5) / camera.size;
    let in_view = camera.clip_to_view * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, depth, 1.0);
    let relative = (camera.view_to_world * vec4f(in_view.xyz, 0.0)).xyz;
    let own = textureLoad(object_motion, min(pixel, textureDimensions(object_motion) - 1u), 0);
    let before = previous_place(vec4f(relative + way_travelled(camera) * in_view.w, in_view.w)) + own.xyz;
    return Motion(before.xy - uv + camera.jitter / camera.size, before.z, saturate(own.w));
}

fn motion_at(pixel: vec2u) -> Motion {
    return motion_with_depth(pixel, gbuffer_depth_at(pixel));
}
