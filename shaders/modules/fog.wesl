// Fog whose density falls exponentially with height.

import super::camera::{camera, towards_viewer, view_distance};

struct Fog {
    // Exposed.
    color: vec3f,
    density: f32,
    height: f32,
    @size(12) falloff: f32,
}

@group(0) @binding(10) var<uniform> fog: Fog;

// The fog's own light along a ray, and in alpha the share that gets through from the ray's end.
fn fog_along(start: vec3f, direction: vec3f, distance: f32) -> vec4f {
    @if(fog) {
        let at_start = clamp((fog.height - start.y) * fog.falloff, -40.0, 40.0);
        let fall = max(direction.y * distance * fog.falloff, -40.0);
        let mean = select((1.0 - exp(-fall)) / fall, 1.0, abs(fall) < 1e-3);
        let clear = exp(-fog.density * distance * min(exp(at_start) * mean, 1e20));
        return vec4f(fog.color * (1.0 - clear), clear);
    }
    @else {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
}

fn fog_before(position: vec3f) -> vec4f {
    let viewer = towards_viewer(position);
    let length = select(view_distance(position), distance(camera.eye.xyz, position), camera.eye.w > 0.0);
    return fog_along(position + viewer * length, -viewer, length);
}
