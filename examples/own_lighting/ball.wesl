import engine::camera::to_relative;

// Its centre in the world, and its radius.
@group(0) @binding(11) var<uniform> ball: vec4f;

// A ball hides its solid angle, weighted by the cosine.
fn occlusion(relative: vec3f, normal: vec3f, pixel: vec2f) -> vec4f {
    let offset = to_relative(ball.xyz) - relative;
    let hidden = saturate(dot(normal, normalize(offset))) * ball.w * ball.w / dot(offset, offset);
    return vec4f(0.0, 0.0, 0.0, 1.0 - hidden);
}
