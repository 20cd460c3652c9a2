// Calls a game's kernel for each element: in a compute shader, or in a fragment pass to a data texture or to a texture.

import engine::dispatch::element_index;
import engine::fullscreen::{Fullscreen, fullscreen_vertex};

// The array's length and, in y, its data texture's width.
@group(2) @binding(0) var<uniform> engine_length: vec4u;
@if(as_compute) @group(2) @binding(1) var<storage, read_write> engine_output: array<vec4f>;

const WORKGROUP_SIZE = 64u;

@if(as_compute) @compute @workgroup_size(WORKGROUP_SIZE)
fn compute(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) local_index: u32,
) {
    let index = element_index(workgroup, workgroups, local_index, WORKGROUP_SIZE);
    if index < engine_length.x {
        engine_output[index] = package::kernel::kernel(index);
    }
}

@if(!as_compute) @vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    return fullscreen_vertex(index);
}

@if(to_texture) @fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    return package::kernel::kernel(vec2u(in.position.xy));
}

@elif(!as_compute) @fragment
fn fragment(in: Fullscreen) -> @location(0) vec4u {
    let index = u32(in.position.y) * engine_length.y + u32(in.position.x);
    if index >= engine_length.x {
        return vec4u(engine_length.x * 16u, 0u, 0u, 0u);
    }
    return bitcast<vec4u>(package::kernel::kernel(index));
}
