// The picture before anything blended was drawn, for blended materials and for passes that read `opaque_color`. Glass,
// and what is drawn over glass, find in it the blended things behind that glass as well.

import super::camera::camera;
import super::environment::linear_sampler;
import super::gbuffer::gbuffer_distance_at;

// Exposed colour, with mips. Alpha is the distance in front of the camera.
@group(0) @binding(12) var opaque_color: texture_2d<f32>;

// The radiance at a place in the picture, from (0, 0) at its top left to (1, 1), blurred over some pixels.
fn opaque_radiance(uv: vec2f, blur: f32) -> vec3f {
    let mip = log2(max(blur / 2.0, 1.0));
    let offset = blur / 4.0 / camera.size;
    var sum = vec3f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let side = vec2f(vec2u(corner, corner >> 1u) & vec2u(1u)) * 2.0 - 1.0;
        sum += textureSampleLevel(opaque_color, linear_sampler, uv + side * offset, mip).rgb;
    }
    return sum / 4.0 / camera.exposure;
}

// How far in front of the camera the opaque surface at a pixel lies, to 1 part in 2,000. The sky is at 65,000.
fn opaque_distance(pixel: vec2f) -> f32 {
    let inside = vec2u(clamp(pixel, vec2f(0.0), camera.size - 1.0));
    @if(multisampled) return gbuffer_distance_at(inside);
    @else return textureLoad(opaque_color, inside, 0).a;
}
