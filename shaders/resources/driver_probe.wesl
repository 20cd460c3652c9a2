// Draws two texels, whose numbers show a driver's faults. `driver_probe.rs` has their right values.

@group(0) @binding(0) var<uniform> given: vec4u;
@group(0) @binding(1) var data: texture_2d<u32>;
@group(0) @binding(2) var depths: texture_depth_2d_array;
@group(0) @binding(3) var comparison: sampler_comparison;
@group(0) @binding(4) var resolved: texture_2d<f32>;

struct Between {
    @builtin(position) position: vec4f,
    @location(0) across: f32,
    @location(1) @interpolate(flat, either) loaded: u32,
}

struct Findings {
    @location(0) numbers: vec2u,
    // It keeps the outputs a struct.
    @location(1) unused: f32,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Between {
    let place = vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0;
    return Between(vec4f(place, 0.5, 1.0), place.x * 40.0 + 80.0, textureLoad(data, vec2u(instance, 0u), 0).x);
}

fn passes(layer: i32, depth: f32) -> u32 {
    return u32(round(textureSampleCompareLevel(depths, comparison, vec2f(0.5), layer, depth)));
}

@fragment
fn fragment(in: Between) -> Findings {
    let comparisons = passes(0, 0.1) | (passes(0, 0.5) << 1u) | (passes(1, 0.5) << 2u) | (passes(1, 0.9) << 3u);
    let bits = comparisons | (u32(round(textureLoad(resolved, vec2u(0u), 0).r)) << 4u);
    return Findings(select(vec2u(given.x, in.loaded + given.y), vec2u(bits, u32(round(in.across))), in.position.x > 1.0), 0.0);
}
