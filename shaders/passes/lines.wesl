import engine::camera::{camera, lifted_off_faces};
import engine::output::to_output;

struct LineEnd {
    relative: vec3f,
    color: vec3f,
}

struct Line {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@group(1) @binding(0) var<storage, read> ends: array<LineEnd>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Line {
    return Line(camera.relative_to_clip * vec4f(lifted_off_faces(ends[index].relative), 1.0), ends[index].color / camera.adaptation);
}

@fragment
fn fragment(in: Line) -> @location(0) vec4f {
    return to_output(vec4f(in.color, 1.0), in.position.xy);
}
