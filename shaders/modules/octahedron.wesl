// Maps directions onto the square from -1 to 1, and back.

// Mirrors the lower half of the octahedron into the corners of the square, or back.
fn octahedron_fold(point: vec2f) -> vec2f {
    return (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0));
}

fn to_octahedron(direction: vec3f) -> vec2f {
    let point = direction.xy / max(abs(direction.x) + abs(direction.y) + abs(direction.z), 1e-30);
    return select(point, octahedron_fold(point), direction.z < 0.0);
}

fn from_octahedron(point: vec2f) -> vec3f {
    let z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3f(select(point, octahedron_fold(point), z < 0.0), z));
}
