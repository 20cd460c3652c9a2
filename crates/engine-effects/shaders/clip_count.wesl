// Counts, in the stencil buffer, the faces of solids that one clip plane leaves.

import engine::fade::is_faded_out;
import engine::geometry::{Fragment, Vertex, transform_vertex};

// The plane, which is the first member of `Section`.
@group(3) @binding(0) var<uniform> section: vec4f;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    if dot(vec4f(in.relative, 1.0), section) > 0.0 || is_faded_out(in) {
        discard;
    }
    return vec4f(0.0);
}
