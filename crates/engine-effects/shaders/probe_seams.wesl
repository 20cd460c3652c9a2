// Copies a probe's tile to the atlas, without the clip planes of furniture.
//
// A clip plane has no edges. That of a table runs on across the wall beside it, where the light would step from the
// probes above to those below. So a plane is dropped if the probes on both of its sides see past the occluder, and have
// light that is alike. The table's top would then be lit by the probe just under it, so in directions that face the
// occluder, that probe takes the light from beyond.

import engine::octahedron::from_octahedron;
import package::probe_batch::{Job, OFFSET_TEXEL, field_tile, load_placement, neighbour_of, plane_margins};
import package::provided_probe_field::{GLOSSY_COLUMN, OFFSET_ROW, PLACEMENT_COLUMN, PROBE_TILE, SLOPE_ROW, probe_tile, texel_radiance};

@group(1) @binding(1) var convolved: texture_2d<f32>;

struct Seams {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) own: u32,
    // For each plane: whether it is dropped, the nearest probe behind it, and how much of that one's light is taken.
    @location(1) @interpolate(flat, either) dropped: vec4f,
    @location(2) @interpolate(flat, either) beyond: vec4u,
    @location(3) @interpolate(flat, either) taken: vec4f,
}

// Between these ratios of two probes' light, a plane comes back. A greater one is that of two rooms.
const CONTRAST = vec2f(6.0, 12.0);

// A plane that is sharper than this cuts off nothing that its probe sees, as a wall does. One that is softer than
// `LAST_RESORT` marks a probe that is enclosed.
const WALL_SHARPNESS = 0.99;
const LAST_RESORT = 0.01;

// The margin that a dropped plane gains, which puts all of the probe's range in front of it.
const CLEAR_MARGIN = 24.0;

fn texel_of(index: u32, texel: vec2u) -> vec4f {
    return textureLoad(convolved, probe_tile(index) * PROBE_TILE + texel, 0);
}

fn sharpness_of(index: u32) -> vec4f {
    let x = plane_margins(index, vec4f(1.0, 0.0, 0.0, 0.0));
    let y = plane_margins(index, vec4f(0.0, 1.0, 0.0, 0.0));
    let z = plane_margins(index, vec4f(0.0, 0.0, 1.0, 0.0));
    return sqrt(x * x + y * y + z * z);
}

fn are_walls(sharpness: vec4f) -> vec4<bool> {
    return (sharpness > vec4f(WALL_SHARPNESS)) | (sharpness < vec4f(LAST_RESORT));
}

fn first_of(flags: vec4<bool>) -> vec4<bool> {
    return flags & !vec4(false, flags.x, any(flags.xy), any(flags.xyz));
}

// The light on both sides of a level surface.
fn mean_light(index: u32) -> vec3f {
    let up = vec3f(0.0, 1.0, 0.0);
    return texel_radiance(texel_of(index, vec2u(3u, 6u)), up, 1.0) + texel_radiance(texel_of(index, vec2u(3u, 0u)), -up, 1.0) + 1e-12;
}

@vertex
fn vertex(job: Job) -> Seams {
    let own = job.ids.x;
    let own_light = mean_light(own);
    var dropped = vec4f(!are_walls(sharpness_of(own)));
    var beyond = vec4u(own);
    var taken = vec4f(0.0);
    var nearest = vec4f(1e9);
    for (var index = 0u; index < 27u && any(dropped > vec4f(0.0)); index++) {
        let step = vec3f(vec3u(index, index / 3u, index / 9u) % 3u) - 1.0;
        let other = neighbour_of(job, step);
        let place = step + load_placement(other, OFFSET_TEXEL).xyz;
        // One plane is enough to hide a probe, and the best one comes first.
        let is_behind = first_of(plane_margins(own, vec4f(place, 1.0)) < vec4f(0.0));
        if other == own || all(load_placement(other, 0u) == vec4f(0.0)) || !any(is_behind & (dropped > vec4f(0.0))) {
            continue;
        }
        let sharpness = sharpness_of(other);
        // How far this probe lies behind each of the other's planes, in cells.
        let depths = -plane_margins(other, vec4f(load_placement(own, OFFSET_TEXEL).xyz - step, 1.0)) / max(sharpness, vec4f(1e-6));
        let ratios = mean_light(other) / own_light;
        let contrast = max(dot(ratios, vec3f(1.0)), dot(1.0 / ratios, vec3f(1.0))) / 3.0;
        let alike = select(1.0 - smoothstep(CONTRAST.x, CONTRAST.y, contrast), 0.0, any((depths > vec4f(0.0)) & are_walls(sharpness)));
        dropped = select(dropped, min(dropped, vec4f(alike)), is_behind);
        let is_nearest = is_behind & (vec4f(dot(place, place)) < nearest);
        beyond = select(beyond, vec4u(other), is_nearest);
        // From half a cell on, the backface term keeps this probe off the occluder's far side.
        let depth = max(max(depths.x, depths.y), max(depths.z, depths.w));
        taken = select(taken, vec4f(f32(depth > 0.0) * (1.0 - smoothstep(0.2, 0.5, depth))), is_nearest);
        nearest = select(nearest, vec4f(dot(place, place)), is_nearest);
    }
    return Seams(field_tile(job).pixel, own, dropped, beyond, taken * dropped);
}

@fragment
fn fragment(in: Seams) -> @location(0) vec4f {
    let texel = vec2u(in.pixel.xy) % PROBE_TILE;
    var value = texel_of(in.own, texel);
    if texel.x >= PLACEMENT_COLUMN {
        let gain = in.dropped * in.dropped * in.dropped * CLEAR_MARGIN;
        return select(value + select(vec4f(0.0), gain, texel.y < SLOPE_ROW), select(vec4f(0.0), vec4f(1.0), texel.y < SLOPE_ROW), (in.dropped == vec4f(1.0)) & vec4(texel.y < OFFSET_ROW));
    }
    let direction = from_octahedron(vec2f(texel % GLOSSY_COLUMN) / 3.0 - 1.0);
    for (var index = 0u; index < 4u; index++) {
        if in.taken[index] > 0.0 {
            let weight = in.taken[index] * smoothstep(0.2, 0.8, -dot(direction, normalize(load_placement(in.own, index).xyz)));
            value = mix(value, texel_of(in.beyond[index], texel), weight);
        }
    }
    return value;
}
