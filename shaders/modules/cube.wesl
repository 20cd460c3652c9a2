// The direction that samples a point of a cube face. Faces are +X, -X, +Y, -Y, +Z and -Z.
fn cube_direction(face: u32, uv: vec2f) -> vec3f {
    let p = uv * 2.0 - 1.0;
    let side = select(1.0, -1.0, (face & 1u) == 1u);
    if face < 2u {
        return vec3f(side, -p.y, -side * p.x);
    }
    if face < 4u {
        return vec3f(p.x, side, side * p.y);
    }
    return vec3f(side * p.x, -p.y, side);
}

// Converts between a world direction and a cube's, either way. Cube faces are laid out for a left-handed
// world, and ours is right-handed: without this, a picture seen from inside would be mirrored.
fn flip_for_cube(direction: vec3f) -> vec3f {
    return vec3f(direction.xy, -direction.z);
}
