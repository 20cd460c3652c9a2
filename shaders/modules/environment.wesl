// Image-based light. Mip 0 of `reflections` is a mirror, and its last mip has a roughness of 1. That lobe is a
// cosine, so the last mip is the diffuse light as well.

import super::cube::flip_for_cube;
import super::lights::lights;

const LAST_REFLECTION_MIP = 5.0;

// Smooth surfaces change fastest with roughness, so they get more of the mips.
const REFLECTION_MIP_CURVE = 0.75;

@group(0) @binding(3) var reflections: texture_cube<f32>;
@group(0) @binding(4) var linear_sampler: sampler;

fn roughness_of_mip(mip: f32) -> f32 {
    return pow(mip / LAST_REFLECTION_MIP, 1.0 / REFLECTION_MIP_CURVE);
}

fn mip_of_roughness(roughness: f32) -> f32 {
    return LAST_REFLECTION_MIP * pow(max(roughness, 1e-6), REFLECTION_MIP_CURVE);
}

// From a direction in the world to one in the environment's cubes.
fn environment_direction(direction: vec3f) -> vec3f {
    return flip_for_cube(lights.world_to_environment * direction);
}

// The environment's exposed radiance from a direction, prefiltered for a roughness.
fn environment_radiance(direction: vec3f, roughness: f32) -> vec3f {
    let texel = textureSampleLevel(reflections, linear_sampler, environment_direction(direction), mip_of_roughness(roughness));
    return texel.rgb * lights.environment_scale;
}
