// A texel of half-size ambient occlusion, which stands for the top left of four pixels.
//
//   x: the bits of its distance from the camera
//   y: how the open directions lean away from the normal, 8 + 8 + 8 bits | the share that is open, 8 bits

// The distance where nothing was drawn.
const NOTHING = 1e15;

fn pack_occlusion(distance: f32, occlusion: vec4f) -> vec2u {
    let bytes = vec4u(clamp(occlusion * vec4f(vec3f(127.0), 255.0) + vec4f(vec3f(127.5), 0.5), vec4f(0.0), vec4f(255.0))) << vec4u(0u, 8u, 16u, 24u);
    return vec2u(bitcast<u32>(distance), bytes.x | bytes.y | bytes.z | bytes.w);
}

// The four bytes of a texel's y, which can be averaged before they are decoded.
fn occlusion_bytes(bits: u32) -> vec4f {
    return vec4f((vec4u(bits) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u));
}

fn decode_occlusion(bytes: vec4f) -> vec4f {
    return bytes / vec4f(vec3f(127.0), 255.0) - vec4f(1.0, 1.0, 1.0, 0.0);
}
