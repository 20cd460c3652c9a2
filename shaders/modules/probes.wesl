// Local reflection probes: octahedral maps in `tables`, with the mips of `engine::environment`.

import super::camera::camera;
import super::environment::{LAST_REFLECTION_MIP, linear_sampler, mip_of_roughness};
import super::octahedron::to_octahedron;
import super::tables::tables;

struct Probe {
    // The rows of the matrix from relative positions to the probe's box, which spans -1 to 1.
    rows: mat3x4f,
    center: vec3f,
    layer: u32,
    // How fast the probe fades outside its box, along each axis.
    fade_rate: vec3f,
}

struct Probes {
    // The probes, from the smallest.
    list: array<Probe, 64>,
    count: u32,
}

@group(0) @binding(9) var<uniform> probes: Probes;

// In every mip the outer texels' centres lie on the fold, so filtering needs no neighbour across it.
fn probe_texel(point: vec2f, layer: u32, mip: f32) -> vec3f {
    let side = f32(textureDimensions(tables).x) * exp2(-mip);
    return textureSampleLevel(tables, linear_sampler, point * 0.5 * (1.0 - 1.0 / side) + 0.5, layer, mip).rgb;
}

// The exposed light of the probes at a position, and in alpha the share that they leave to the environment.
fn probe_radiance(relative: vec3f, direction: vec3f, roughness: f32) -> vec4f {
    let mip = mip_of_roughness(roughness);
    let finer = min(floor(mip), LAST_REFLECTION_MIP - 1.0);
    var sum = vec4f(0.0, 0.0, 0.0, 1.0);
    for (var index = 0u; index < probes.count && sum.a > 0.0; index++) {
        let probe = probes.list[index];
        let inside = vec4f(relative, 1.0) * probe.rows;
        let fades = saturate(1.0 - (abs(inside) - 1.0) * probe.fade_rate);
        let share = fades.x * fades.y * fades.z * sum.a;
        if share > 0.0 {
            let along = vec4f(direction, 0.0) * probe.rows;
            let to_walls = (1.0 - inside * select(vec3f(-1.0), vec3f(1.0), along >= vec3f(0.0))) / max(abs(along), vec3f(1e-12));
            let on_wall = relative + direction * max(min(to_walls.x, min(to_walls.y, to_walls.z)), 0.0) - probe.center;
            // Parallax correction fades with roughness, since a wide lobe meets no one point of a wall.
            let point = to_octahedron(mix(on_wall, normalize(direction) * length(on_wall), roughness * roughness));
            let radiance = mix(probe_texel(point, probe.layer, finer), probe_texel(point, probe.layer, finer + 1.0), mip - finer);
            sum += vec4f(radiance * camera.exposure, -1.0) * share;
        }
    }
    return sum;
}
