import engine::camera::camera;

struct LineEnd {
    position: vec3f,
    color: vec3f,
}

struct Line {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@group(1) @binding(0) var<storage, read> ends: array<LineEnd>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Line {
    return Line(camera.world_to_clip * vec4f(ends[index].position, 1.0), ends[index].color);
}

@fragment
fn fragment(in: Line) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
