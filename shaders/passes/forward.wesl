import engine::camera::camera;
import engine::color::clamp_hdr;
import engine::fade::opacity_of;
import engine::fog::fog_before_relative;
import engine::geometry::{Fragment, Vertex, point_of, transform_vertex};
import engine::lighting::shade_relative;
import engine::material::{SOLID_ALPHA, has_option, material_surface};
import engine::material_record::{HAS_SOLID_PART, IS_ADDITIVE, IS_PREMULTIPLIED};
import engine::output::to_output;
import engine::surface::Surface;

@vertex
fn vertex(in: Vertex) -> Fragment {
    return transform_vertex(in);
}

// A game's `light`, and the emission, which that is not given and so cannot forget or add twice.
@if(custom_light) fn custom_light(found: Surface, in: Fragment) -> vec3f {
    var given = found;
    given.emissive = select(vec3f(0.0), found.base_color, found.is_unlit);
    return package::engine_hooks::engine_light(given, point_of(in), in.object.x) + (found.emissive - given.emissive) * camera.exposure;
}

// HDR colour has premultiplied alpha.
@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let found = material_surface(in, is_front);
    @if(blended && !solid_part) if found.alpha >= SOLID_ALPHA && has_option(in, HAS_SOLID_PART) {
        discard;
    }
    let haze = fog_before_relative(in.relative);
    @if(multiply) {
        return vec4f(mix(vec3f(1.0), found.base_color, found.alpha * haze.a), 1.0);
    }
    @else {
        @if(custom_light) var color = clamp_hdr(custom_light(found, in));
        @elif(unlit && !custom_surface) var color = clamp_hdr(found.emissive * camera.exposure);
        @else var color = shade_relative(found, in.relative, in.pixel.xy);
        @if(custom_final_color) color = clamp_hdr(package::engine_hooks::engine_final_color(color, found, point_of(in), in.object.x));
        @if(fading_alpha) color *= select(found.alpha, opacity_of(in), has_option(in, IS_PREMULTIPLIED));
        @elif(blended) color *= select(found.alpha, 1.0, has_option(in, IS_PREMULTIPLIED));
        @if(blended) let cover = select(found.alpha, 0.0, has_option(in, IS_ADDITIVE));
        @if(blended) return to_output(vec4f(color * haze.a + haze.rgb * cover, cover), in.pixel.xy);
        @else return vec4f(to_output(vec4f(color * haze.a + haze.rgb, 1.0), in.pixel.xy).rgb, found.alpha);
    }
}
