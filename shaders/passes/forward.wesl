import engine::camera::camera;
import engine::color::clamp_hdr;
import engine::fog::fog_before;
import engine::geometry::{Fragment, Vertex, point_of, transform_vertex};
import engine::lighting::shade;
import engine::material::material_surface;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

// HDR colour has premultiplied alpha.
@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let found = material_surface(in, is_front);
    let haze = fog_before(in.position);
    @if(multiply) {
        return vec4f(mix(vec3f(1.0), found.base_color, found.alpha * haze.a), 1.0);
    }
    @else {
        @if(custom_light) var color = clamp_hdr(package::material::engine_custom_light(found, point_of(in), in.object.x));
        @elif(unlit && !custom_surface) var color = clamp_hdr(found.emissive * camera.exposure);
        @else var color = shade(found, in.position, in.pixel.xy);
        @if(!premultiplied) color *= found.alpha;
        @if(additive) return vec4f(color * haze.a, 0.0);
        @else return vec4f(color * haze.a + haze.rgb * found.alpha, found.alpha);
    }
}
