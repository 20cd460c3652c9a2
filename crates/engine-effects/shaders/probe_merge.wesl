// Adds a probe's two sums. While the probe has few rays, it also averages in the sums of those of its six neighbours
// that it sees.

import package::probe_batch::{BINS, Job, OFFSET_TEXEL, batch_tile, load_placement, neighbour_of, plane_margins};
import package::provided_probe_field::probe_tile;

@group(1) @binding(1) var first_sums: texture_2d<f32>;
@group(1) @binding(2) var later_sums: texture_2d<f32>;

struct Neighbourhood {
    @builtin(position) pixel: vec4f,
    // The preceding neighbour along each axis, and in w the probe itself.
    @location(0) @interpolate(flat, either) before: vec4u,
    @location(1) @interpolate(flat, either) after: vec3u,
    @location(2) @interpolate(flat, either) weight: f32,
}

// A neighbour's weight, as a multiple of the new rays' weight in the first bounce.
const NEIGHBOUR_WEIGHT = 5.0;

fn sees(index: u32, offset: vec3f) -> bool {
    return all(plane_margins(index, vec4f(offset, 1.0)) > vec4f(0.0));
}

// A neighbour's index, or the probe's own if the two do not see each other.
fn neighbour(job: Job, step: vec3f) -> u32 {
    let own = job.ids.x;
    let other = neighbour_of(job, step);
    return select(own, other, sees(own, step + load_placement(other, OFFSET_TEXEL).xyz) && sees(other, load_placement(own, OFFSET_TEXEL).xyz - step));
}

fn neighbours(job: Job, step: f32) -> vec3u {
    return vec3u(neighbour(job, vec3f(step, 0.0, 0.0)), neighbour(job, vec3f(0.0, step, 0.0)), neighbour(job, vec3f(0.0, 0.0, step)));
}

@vertex
fn vertex(job: Job) -> Neighbourhood {
    return Neighbourhood(batch_tile(job).pixel, vec4u(neighbours(job, -1.0), job.ids.x), neighbours(job, 1.0), min(NEIGHBOUR_WEIGHT * job.sampling.z, 1.0));
}

fn sum_of(index: u32, bin: vec2u) -> vec4f {
    let texel = probe_tile(index) * BINS + bin;
    return textureLoad(first_sums, texel, 0) + textureLoad(later_sums, texel, 0);
}

fn sum_of_three(indices: vec3u, bin: vec2u) -> vec4f {
    return sum_of(indices.x, bin) + sum_of(indices.y, bin) + sum_of(indices.z, bin);
}

@fragment
fn fragment(in: Neighbourhood) -> @location(0) vec4f {
    let bin = vec2u(in.pixel.xy) % BINS;
    return (sum_of(in.before.w, bin) + (sum_of_three(in.before.xyz, bin) + sum_of_three(in.after, bin)) * in.weight) / (1.0 + 6.0 * in.weight);
}
