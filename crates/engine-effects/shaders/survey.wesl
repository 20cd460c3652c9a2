// What the steps of a survey share. It moves a probe out of walls, and finds the planes that bound its view.
//
// A ray's texel holds the normal that it met, and its length in cells. That is negative if it met a back.

import package::probe_batch::from_square;
import package::provided_probe_field::probe_tile;

@group(1) @binding(1) var first_rays: texture_2d<f32>;
@group(1) @binding(2) var moved_rays: texture_2d<f32>;

const SURVEY_SIDE = 12u;
const SURVEY_RAYS = SURVEY_SIDE * SURVEY_SIDE;

// A probe that sees more backs than this is within something.
const MOST_BACKS = SURVEY_RAYS / 4u;

// These are in cells.
const SURVEY_REACH = 3.0;
const CLEARANCE = 0.1;
const FURTHEST_MOVE = 0.6;

fn survey_texel(ray: u32) -> vec2u {
    return vec2u(ray % SURVEY_SIDE, ray / SURVEY_SIDE);
}

fn survey_direction(texel: vec2u) -> vec3f {
    return from_square((vec2f(texel) + vec2f(0.47, 0.5)) * (2.0 / f32(SURVEY_SIDE)) - 1.0);
}

fn moved_ray(job: u32, texel: vec2u) -> vec4f {
    return textureLoad(moved_rays, probe_tile(job) * SURVEY_SIDE + texel, 0);
}

fn relocation(job: u32) -> vec3f {
    var backs = 0u;
    var way_out = vec4f(0.0, 0.0, 0.0, FURTHEST_MOVE);
    var pushed = vec3f(0.0);
    for (var index = 0u; index < SURVEY_RAYS; index++) {
        let ray = textureLoad(first_rays, probe_tile(job) * SURVEY_SIDE + survey_texel(index), 0);
        backs += u32(ray.w < 0.0);
        if abs(ray.w) < way_out.w {
            let gap = -dot(ray.xyz, survey_direction(survey_texel(index))) * abs(ray.w);
            if ray.w < 0.0 {
                way_out = vec4f(-ray.xyz * (gap + CLEARANCE), -ray.w);
            } else if ray.w < 2.0 * CLEARANCE {
                pushed += ray.xyz * max(CLEARANCE - gap - dot(pushed, ray.xyz), 0.0);
            }
        }
    }
    return select(clamp(pushed, vec3f(-2.0 * CLEARANCE), vec3f(2.0 * CLEARANCE)), way_out.xyz, backs > MOST_BACKS);
}
