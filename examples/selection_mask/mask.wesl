import engine::geometry::{Fragment, Vertex, transform_vertex};

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    return vec4f(1.0);
}
