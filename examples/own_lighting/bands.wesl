import engine::camera::camera;

// The fog's radiance, and the depth of a band in metres.
@group(0) @binding(10) var<uniform> bands: vec4f;

fn fog_along(start: vec3f, direction: vec3f, distance: f32) -> vec4f {
    let thickness = saturate((floor(distance / bands.w) - 1.0) / 5.0);
    return vec4f(bands.rgb * camera.exposure * thickness, 1.0 - thickness);
}
