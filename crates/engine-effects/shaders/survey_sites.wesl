// Chooses each probe's four best planes. Each texel repeats the choices before its own.

import package::probe_batch::{Job, SITE_TILE, Tile, field_tile};
import package::provided_probe_field::{OFFSET_TEXEL, probe_tile};
import package::survey::{MOST_BACKS, SURVEY_RAYS, SURVEY_SIDE, moved_ray, relocation, survey_direction, survey_texel};

@group(1) @binding(3) var scores: texture_2d<f32>;

const NO_PLANE = vec4f(0.0, 0.0, 0.0, 1.0);

@vertex
fn vertex(job: Job) -> Tile {
    var tile = field_tile(job);
    tile.place = vec4f(relocation(job.ids.y), 0.0);
    return tile;
}

// Whether an earlier plane has cut a hit off, or is much the same as the hit's own.
fn is_covered(plane: vec4f, point: vec3f, normal: vec3f) -> bool {
    return dot(plane, vec4f(point, 1.0)) < select(-0.02, 0.1, dot(plane.xyz, normal) > 0.8);
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let own = u32(in.pixel.x) % SITE_TILE.x;
    if own == OFFSET_TEXEL {
        return in.place;
    }
    var last = NO_PLANE;
    var earlier = NO_PLANE;
    var earliest = NO_PLANE;
    var backs = 0u;
    var best_score = 0.0;
    for (var choice = 0u; choice <= own; choice++) {
        var best = NO_PLANE;
        best_score = 0.0;
        backs = 0u;
        for (var index = 0u; index < SURVEY_RAYS; index++) {
            let ray = moved_ray(in.ids.y, survey_texel(index));
            let score = textureLoad(scores, probe_tile(in.ids.y) * SURVEY_SIDE + survey_texel(index), 0).r;
            backs += u32(ray.w < 0.0);
            if score > best_score {
                let point = in.place.xyz + survey_direction(survey_texel(index)) * abs(ray.w);
                if !(is_covered(last, point, ray.xyz) || is_covered(earlier, point, ray.xyz) || is_covered(earliest, point, ray.xyz)) {
                    best = vec4f(ray.xyz, -dot(ray.xyz, point));
                    best_score = score;
                }
            }
        }
        earliest = earlier;
        earlier = last;
        last = best;
        if best_score == 0.0 {
            break;
        }
    }
    // Where a plane also cuts off what the probe sees, it would leave a seam, so it is made softer.
    let sharpness = clamp(best_score / 20.0, 0.25, 1.0);
    return select(last * sharpness, vec4f(0.0), backs > MOST_BACKS);
}
