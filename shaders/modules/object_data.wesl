// Records of any length, in one array so that they take one texture at the fallback level: materials, poses, morph
// targets, and each node's appearance.
@group(1) @binding(1) var<storage, read> object_data: array<vec4u>;

@if(with_previous_frame) @group(1) @binding(3) var<storage, read> previous_object_data: array<vec4u>;
@if(with_previous_frame) var<private> is_previous: bool;

fn object_words(texel: u32) -> vec4u {
    @if(with_previous_frame) if is_previous {
        return previous_object_data[texel];
    }
    return object_data[texel];
}

fn object_floats(texel: u32) -> vec4f {
    return bitcast<vec4f>(object_words(texel));
}
