// A place on a mesh, as a custom material is given it.
struct Point {
    // The position in world space, after skinning and morphing.
    position: vec3f,
    // The normal in world space, of unit length.
    normal: vec3f,
    // The position as the mesh holds it.
    local: vec3f,
    // Where the node is in the world, and the mean of its scales.
    origin: vec3f,
    scale: f32,
    uv: vec2f,
    second_uv: vec2f,
    // The vertex colour.
    color: vec4f,
    // The node's four free numbers.
    values: vec4f,
    // The pixel, from the picture's top left. It is zero in `displace`.
    pixel: vec2f,
    // `position` less the camera's, which is precise far from the world's centre. `displace` may move either.
    relative: vec3f,
}
