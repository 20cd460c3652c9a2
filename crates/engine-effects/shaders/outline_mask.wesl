import engine::geometry::{Fragment, Vertex, transform_vertex};
import engine::material::material_surface;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

@if(only_depth && masked) @fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) {
    _ = material_surface(in, is_front);
}

@elif(!only_depth) @fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    @if(masked) let kept = material_surface(in, is_front);
    return vec4f(1.0);
}
