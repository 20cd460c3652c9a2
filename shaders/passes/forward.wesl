import engine::camera::camera;
import engine::color::clamp_hdr;
import engine::fog::fog_before_relative;
import engine::geometry::{Fragment, Vertex, point_of, transform_vertex};
import engine::lighting::shade_relative;
import engine::material::material_surface;
import engine::output::to_output;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

// HDR colour has premultiplied alpha.
@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let found = material_surface(in, is_front);
    let haze = fog_before_relative(in.relative);
    @if(multiply) {
        return vec4f(mix(vec3f(1.0), found.base_color, found.alpha * haze.a), 1.0);
    }
    @else {
        @if(custom_light) var color = clamp_hdr(package::material::engine_custom_light(found, point_of(in), in.object.x));
        @elif(unlit && !custom_surface) var color = clamp_hdr(found.emissive * camera.exposure);
        @else var color = shade_relative(found, in.relative, in.pixel.xy);
        @if(blended && !premultiplied) color *= found.alpha;
        @if(additive) return to_output(vec4f(color * haze.a, 0.0), in.pixel.xy);
        @elif(blended) return to_output(vec4f(color * haze.a + haze.rgb * found.alpha, found.alpha), in.pixel.xy);
        @else return vec4f(to_output(vec4f(color * haze.a + haze.rgb, 1.0), in.pixel.xy).rgb, found.alpha);
    }
}
