// Image-based light. Mip 0 of `reflections` is a mirror, and its last mip has a roughness of 1. That lobe is a
// cosine, so the last mip is the diffuse light as well.

import super::cube::flip_for_cube;
import super::lights::lights;

const LAST_REFLECTION_MIP = 5.0;

// Smooth surfaces change fastest with roughness, so they get more of the mips: by a parabola with this slope at 0.
const FIRST_MIP_SLOPE = 1.6;

@group(0) @binding(3) var reflections: texture_cube<f32>;
@group(0) @binding(4) var linear_sampler: sampler;

fn roughness_of_mip(mip: f32) -> f32 {
    let share = mip / LAST_REFLECTION_MIP;
    return 2.0 * share / (FIRST_MIP_SLOPE + sqrt(FIRST_MIP_SLOPE * FIRST_MIP_SLOPE - 4.0 * (FIRST_MIP_SLOPE - 1.0) * share));
}

fn mip_of_roughness(roughness: f32) -> f32 {
    return roughness * mix(LAST_REFLECTION_MIP * FIRST_MIP_SLOPE, LAST_REFLECTION_MIP, roughness);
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
