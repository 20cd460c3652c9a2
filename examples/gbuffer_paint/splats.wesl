import engine::camera::{camera, towards_viewer, world_position};
import engine::gbuffer::gbuffer_depth_at;

struct Splat {
    center: vec3f,
    radius: f32,
    color: vec4f,
}

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) index: u32,
}

@group(1) @binding(0) var<storage, read> splats: array<Splat>;

// A square in front of the splat's sphere, which covers it in the picture.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let splat = splats[index / 6u];
    let corner = index % 3u + index % 6u / 3u;
    let side = vec2f(vec2u(corner % 2u, corner / 2u)) * 2.0 - 1.0;
    let offset = (camera.view_to_world * vec4f(side, 0.0, 0.0)).xyz + towards_viewer(splat.center);
    return Corner(camera.world_to_clip * vec4f(splat.center + offset * splat.radius, 1.0), index / 6u);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let splat = splats[in.index];
    let depth = max(gbuffer_depth_at(vec2u(in.pixel.xy)), 1e-9);
    let offset = (world_position(in.pixel.xy / camera.size, depth) - splat.center) / splat.radius;
    let edge = 0.75 + 0.06 * dot(sin(offset * 9.0 + splat.center * 20.0), vec3f(1.0));
    return vec4f(splat.color.rgb, saturate((edge - length(offset)) * 40.0));
}
