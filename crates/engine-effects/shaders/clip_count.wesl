// Counts, in the stencil buffer, the faces of solids that one clip plane leaves.

import engine::camera::camera;
import engine::fade::is_faded_out;
import engine::geometry::{Fragment, Vertex, transform_vertex};

// The plane, which is the first member of `Section`.
@group(3) @binding(0) var<uniform> section: vec4f;

@vertex
fn vertex(in: Vertex) -> Fragment {
    // The plane becomes the near plane, which clips each sample exactly, as a discard cannot. Depth stays above 0 for 1 km.
    var out = transform_vertex(in);
    out.pixel.z = out.pixel.w + dot(vec4f(out.relative, 1.0), section) * select(1e-3, 1e-2, camera.eye.w > 0.0);
    return out;
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    @if(fading) if is_faded_out(in) {
        discard;
    }
    return vec4f(0.0);
}
