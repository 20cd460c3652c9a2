// Shared by the steps of probe placement, which relocates a probe out of walls, and finds the clip planes that bound
// its view.
//
// A ray's texel holds the normal at its hit, and the hit distance in cells. The distance is negative for a backface.

import package::probe_batch::square_to_sphere;
import package::provided_probe_field::probe_tile;

@group(1) @binding(1) var first_rays: texture_2d<f32>;
@group(1) @binding(2) var moved_rays: texture_2d<f32>;

const PLACEMENT_SIDE = 12u;
const PLACEMENT_RAYS = PLACEMENT_SIDE * PLACEMENT_SIDE;

// A probe whose rays hit more near backfaces than this is inside a wall.
const MAX_BACKFACES = PLACEMENT_RAYS / 4u;

// These four lengths are in cells.
const PLACEMENT_RANGE = 3.0;
const CLEARANCE = 0.1;
const MAX_RELOCATION = 0.6;
const NEAR_BACKFACE = 1.2;

// Far backfaces are those of a box around the whole place, which cannot be seen from within.
fn is_near_backface(span: f32) -> bool {
    return span < 0.0 && span > -NEAR_BACKFACE;
}

fn placement_ray_texel(ray: u32) -> vec2u {
    return vec2u(ray % PLACEMENT_SIDE, ray / PLACEMENT_SIDE);
}

fn placement_ray_direction(texel: vec2u) -> vec3f {
    return square_to_sphere((vec2f(texel) + vec2f(0.47, 0.5)) * (2.0 / f32(PLACEMENT_SIDE)) - 1.0);
}

fn moved_ray(job: u32, texel: vec2u) -> vec4f {
    return textureLoad(moved_rays, probe_tile(job) * PLACEMENT_SIDE + texel, 0);
}

fn relocation(job: u32) -> vec3f {
    var backfaces = 0u;
    var way_out = vec4f(0.0, 0.0, 0.0, MAX_RELOCATION);
    var pushed = vec3f(0.0);
    for (var index = 0u; index < PLACEMENT_RAYS; index++) {
        let ray = textureLoad(first_rays, probe_tile(job) * PLACEMENT_SIDE + placement_ray_texel(index), 0);
        backfaces += u32(is_near_backface(ray.w));
        if abs(ray.w) < way_out.w {
            let gap = -dot(ray.xyz, placement_ray_direction(placement_ray_texel(index))) * abs(ray.w);
            if ray.w < 0.0 {
                way_out = vec4f(-ray.xyz * (gap + CLEARANCE), -ray.w);
            } else if ray.w < 2.0 * CLEARANCE {
                pushed += ray.xyz * max(CLEARANCE - gap - dot(pushed, ray.xyz), 0.0);
            }
        }
    }
    return select(clamp(pushed, vec3f(-2.0 * CLEARANCE), vec3f(2.0 * CLEARANCE)), way_out.xyz, backfaces > MAX_BACKFACES);
}
