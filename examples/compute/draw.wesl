import engine::camera::camera;

override brightness: f32;

struct Point {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) velocity: vec3f) -> Point {
    let warmth = saturate(length(velocity) / length(position) * 0.6);
    let color = mix(vec3f(0.1, 0.25, 1.0), vec3f(0.7, 0.35, 0.12), warmth * warmth);
    return Point(camera.world_to_clip * vec4f(position, 1.0), color * brightness);
}

@fragment
fn fragment(in: Point) -> @location(0) vec4f {
    return vec4f(in.color, 0.0);
}
