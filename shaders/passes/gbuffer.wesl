import engine::gbuffer::{GBufferTexel, encode_gbuffer};
import engine::geometry::{Fragment, Vertex, transform_vertex};
import engine::material::material_surface;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

@if(only_fields || (only_channel && uint_channel)) alias Written = vec4u;
@elif(only_color || only_channel) alias Written = vec4f;

@if(only_color || only_fields || only_channel) @fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) Written {
    let texel = encode_gbuffer(material_surface(in, is_front));
    @if(only_color) return texel.color;
    @elif(only_fields) return texel.fields;
    @else return texel.channel;
}

@else @fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> GBufferTexel {
    return encode_gbuffer(material_surface(in, is_front));
}
