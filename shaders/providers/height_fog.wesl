// Fog whose density falls exponentially with height.

struct Fog {
    // The fog's exposed colour.
    color: vec3f,
    density: f32,
    // The fog's reference height, above the camera.
    height: f32,
    @size(12) falloff: f32,
}

@group(0) @binding(10) var<uniform> fog: Fog;

fn fog_along(start: vec3f, direction: vec3f, distance: f32) -> vec4f {
    if fog.density == 0.0 {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    let at_start = clamp((fog.height - start.y) * fog.falloff, -40.0, 40.0);
    let fall = max(direction.y * distance * fog.falloff, -40.0);
    let mean = select((1.0 - exp(-fall)) / fall, 1.0, abs(fall) < 1e-3);
    let clear = exp(-fog.density * distance * min(exp(at_start) * mean, 1e20));
    return vec4f(fog.color * (1.0 - clear), clear);
}
