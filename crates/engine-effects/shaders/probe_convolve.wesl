// Convolves a probe's radiance bins into its tile of the atlas.

import engine::ambient::sky_light;
import engine::octahedron::from_octahedron;
import package::probe_batch::{BINS, Job, OFFSET_TEXEL, Tile, field_tile, load_placement, plane_margins, sphere_to_square, square_to_sphere};
import package::provided_probe_field::{GLOSSY_COLUMN, GLOSSY_ROUGHNESS, MARGIN_RANGE, OFFSET_ROW, PLACEMENT_COLUMN, PROBE_TILE, SLOPE_ROW, probe_field, probe_tile};

@group(1) @binding(1) var merged: texture_2d<f32>;

// How far the cosine varies within a bin.
const BIN_RADIUS = 0.15;

// How far in front of a sharp clip plane a probe has its full weight, in cells.
const PLANE_SOFTNESS = 0.15;

@vertex
fn vertex(job: Job) -> Tile {
    return field_tile(job);
}

// Loads a bin with octahedral wrapping: beyond an edge of the square lies the same edge, reversed.
fn bin_at(job: u32, bin: vec2i) -> vec4f {
    let last = i32(BINS) - 1;
    let inside = clamp(bin, vec2i(0), vec2i(last));
    return textureLoad(merged, probe_tile(job) * BINS + vec2u(select(inside, last - inside, (inside != bin).yx)), 0);
}

fn glossy(job: u32, direction: vec3f) -> vec4f {
    let coords = (sphere_to_square(direction) + 1.0) * (f32(BINS) / 2.0) - 0.5;
    let bin = vec2i(floor(coords));
    let fraction = fract(coords);
    let upper = mix(bin_at(job, bin), bin_at(job, bin + vec2i(1, 0)), fraction.x);
    return mix(upper, mix(bin_at(job, bin + vec2i(0, 1)), bin_at(job, bin + 1), fraction.x), fraction.y);
}

// The cosine convolution of the bins. It takes four at a time, which are mirror images of each other.
fn diffuse(job: u32, normal: vec3f) -> vec4f {
    let half = BINS / 2u;
    let middle = probe_tile(job) * BINS + half;
    var sum = vec4f(0.0);
    var total = 0.0;
    for (var index = 0u; index < half * half; index++) {
        let bin = vec2u(index % half, index / half);
        let parts = square_to_sphere((vec2f(bin) + 0.5) / f32(half)) * normal;
        let cosines = parts.x * vec4f(1.0, -1.0, 1.0, -1.0) + parts.y * vec4f(1.0, 1.0, -1.0, -1.0) + parts.z;
        let risen = clamp(cosines + BIN_RADIUS, vec4f(0.0), vec4f(2.0 * BIN_RADIUS));
        let weights = max(cosines, risen * risen / (4.0 * BIN_RADIUS));
        let high = middle + bin;
        let low = middle - bin - 1u;
        sum += mat4x4f(textureLoad(merged, high, 0), textureLoad(merged, vec2u(low.x, high.y), 0), textureLoad(merged, vec2u(high.x, low.y), 0), textureLoad(merged, low, 0)) * weights;
        total += dot(weights, vec4f(1.0));
    }
    return sum / total;
}

fn placement_texel(index: u32, texel: vec2u) -> vec4f {
    if texel.y >= OFFSET_ROW {
        return load_placement(index, OFFSET_TEXEL);
    }
    let corner = (vec2f(texel) * 2.0 - 1.0) * MARGIN_RANGE;
    return plane_margins(index, select(vec4f(corner.x, 0.0, corner.y, 1.0), vec4f(0.0, 1.0, 0.0, 0.0), texel.y >= SLOPE_ROW)) / PLANE_SOFTNESS;
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let texel = vec2u(in.pixel.xy) % PROBE_TILE;
    if texel.x >= PLACEMENT_COLUMN {
        return placement_texel(in.ids.x, texel - vec2u(PLACEMENT_COLUMN, 0u));
    }
    let direction = from_octahedron(vec2f(texel % GLOSSY_COLUMN) / 3.0 - 1.0);
    if texel.x < GLOSSY_COLUMN {
        let light = diffuse(in.ids.y, direction);
        let sky = sky_light(direction, 1.0) / probe_field.scale;
        let residual = max(light.rgb - light.a * sky, vec3f(-6e4));
        // Under an open sky, a residual smaller than the sky's own light is mostly the bins' error at bright spots near
        // the horizon, so it is faded out.
        let is_slight = 1.0 - smoothstep(0.4, 0.8, length(residual) / max(length(sky), 1e-9));
        return vec4f(residual * (1.0 - is_slight * smoothstep(0.92, 0.97, light.a)), light.a);
    }
    // Under an open sky, the glossy residual would be only noise.
    let light = glossy(in.ids.y, direction);
    return vec4f(max(light.rgb - light.a * sky_light(direction, GLOSSY_ROUGHNESS) / probe_field.scale, vec3f(0.0)) * saturate(4.0 - 4.0 * light.a), light.a);
}
