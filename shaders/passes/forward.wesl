import engine::geometry::{Fragment, Vertex, transform_vertex};
import engine::lighting::shade;
import engine::material::material_surface;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

// HDR colour has premultiplied alpha.
@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let surface = material_surface(in, is_front);
    return vec4f(shade(surface, in.position, in.pixel.xy), 1.0) * surface.alpha;
}
