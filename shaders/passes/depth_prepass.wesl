import engine::geometry::{Fragment, Vertex, transform_vertex};
import engine::material::material_surface;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

@if(masked || blended || custom_code) @fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) {
    _ = material_surface(in, is_front);
}

// A render pass with a colour target needs a fragment stage.
@if(beside_color && !masked && !blended && !custom_code) @fragment
fn fragment() {}
