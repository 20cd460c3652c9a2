// Records of any length, in one array so that they take one texture at the fallback level: materials, poses, morph
// targets, and each node's tint and values.
@group(1) @binding(1) var<storage, read> object_data: array<vec4u>;

fn object_floats(texel: u32) -> vec4f {
    return bitcast<vec4f>(object_data[texel]);
}
