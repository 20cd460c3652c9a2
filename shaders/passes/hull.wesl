// The inverted hull of an outline: back faces, moved outwards, in one colour.

import engine::fog::fog_before_relative;
import engine::geometry::{Fragment, Vertex, transform_vertex};
import engine::material::material_surface;
import engine::object_data::object_floats;
import engine::output::to_output;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4f {
    @if(masked) _ = material_surface(in, true);
    let haze = fog_before_relative(in.relative);
    return to_output(vec4f(object_floats(in.object.y + 3u).rgb * haze.a + haze.rgb, 1.0), in.pixel.xy);
}
