// Places each vertex as it is and as it was, from the last frame's camera, time and records. The flag
// `with_previous_frame` is set.

import engine::camera::{camera, current_camera, previous_camera};
import engine::geometry::{Fragment, Instance, Vertex, place_vertex, transform_vertex};
import engine::material::{SOLID_ALPHA, has_option, material_surface};
import engine::material_record::HAS_SOLID_PART;
import engine::motion::{previous_place, way_travelled};
import engine::object_data::is_previous;

@group(1) @binding(2) var<storage, read> previous_instances: array<Instance>;

@vertex
fn vertex(in: Vertex) -> Fragment {
    camera = previous_camera;
    is_previous = true;
    let before = place_vertex(in, previous_instances[in.instance]).relative;
    camera = current_camera;
    is_previous = false;
    var out = transform_vertex(in);
    out.to_previous = before - way_travelled(current_camera) - out.relative;
    return out;
}

@fragment
fn fragment(in: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    camera = current_camera;
    @if(masked || blended) let alpha = material_surface(in, is_front).alpha;
    @else let alpha = 1.0;
    @if(reactive_mask) {
        return vec4f(select(alpha, 0.0, alpha >= SOLID_ALPHA && has_option(in, HAS_SOLID_PART)));
    }
    @else {
        let still = in.relative + way_travelled(current_camera);
        let own = previous_place(vec4f(still + in.to_previous, 1.0)) - previous_place(vec4f(still, 1.0));
        return vec4f(clamp(own, vec3f(-6e4), vec3f(6e4)), 0.0);
    }
}
