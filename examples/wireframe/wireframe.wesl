import engine::camera::camera;
import engine::output::to_output;

// Tightly packed, as a vec3f would not be.
struct Position {
    x: f32,
    y: f32,
    z: f32,
}

@group(1) @binding(0) var<uniform> to_world: mat4x4f;
@group(1) @binding(1) var<storage, read> positions: array<Position>;
@group(1) @binding(2) var<storage, read> indices: array<u32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) barycentric: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let point = positions[indices[index]];
    var position = camera.world_to_clip * to_world * vec4f(point.x, point.y, point.z, 1.0);
    // A little nearer, so that the lines win against the surface that they lie on.
    position.z *= 1.001;
    return Corner(position, vec3f(vec3u(index % 3u) == vec3u(0u, 1u, 2u)));
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let pixels_from_edge = in.barycentric / fwidth(in.barycentric);
    let line = saturate(1.2 - min(pixels_from_edge.x, min(pixels_from_edge.y, pixels_from_edge.z)));
    return to_output(vec4f(2.0, 1.4, 0.3, 1.0) * line, in.position.xy);
}
