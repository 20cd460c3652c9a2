// The fog that a pass has provided: its own exposed light, and in alpha the share that gets through.

import super::camera::{camera, relative_distance, relative_towards_viewer, to_relative};

// The fog along a ray whose start is relative to the camera.
fn fog_on_ray(start: vec3f, direction: vec3f, distance: f32) -> vec4f {
    @if(provided_fog) return package::provided_fog::fog_along(start, direction, distance);
    @else return vec4f(0.0, 0.0, 0.0, 1.0);
}

fn fog_before_relative(relative: vec3f) -> vec4f {
    let viewer = relative_towards_viewer(relative);
    let span = select(relative_distance(relative), length(relative), camera.eye.w > 0.0);
    return fog_on_ray(relative + viewer * span, -viewer, span);
}

fn fog_along(start: vec3f, direction: vec3f, distance: f32) -> vec4f {
    return fog_on_ray(to_relative(start), direction, distance);
}

fn fog_before(position: vec3f) -> vec4f {
    return fog_before_relative(to_relative(position));
}
