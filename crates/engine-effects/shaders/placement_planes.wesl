// Chooses each probe's four best clip planes. Each texel recomputes the choices that come before its own.

import package::probe_batch::{Job, OFFSET_TEXEL, PLACEMENT_TILE, Tile, field_tile};
import package::provided_probe_field::probe_tile;
import package::probe_placement::{MAX_BACKFACES, PLACEMENT_RAYS, PLACEMENT_SIDE, is_near_backface, moved_ray, relocation, placement_ray_direction, placement_ray_texel};

@group(1) @binding(3) var scores: texture_2d<f32>;

const NO_PLANE = vec4f(0.0, 0.0, 0.0, 1.0);

// A probe that needs a fifth clip plane leaks light through it. If that plane is a wall, or the probe is enclosed as in
// a cupboard, its last plane is made so soft that any other probe outweighs it.
const WALL_SCORE = 45.0;
const LONG_RAY = 1.5;
const FEW_RAYS = PLACEMENT_RAYS / 10u;
const FALLBACK_SHARPNESS = 2e-4;

// A probe whose rays hit more backfaces than this, near or far, is inside a curved object, which planes cannot bound.
// A flat face fills less than half of a probe's view.
const ENCLOSING_BACKFACES = PLACEMENT_RAYS / 2u;

struct Choice {
    plane: vec4f,
    score: f32,
}

@vertex
fn vertex(job: Job) -> Tile {
    var tile = field_tile(job);
    tile.place = vec4f(relocation(job.ids.y), 0.0);
    return tile;
}

// Whether one of `planes` already cuts a hit off, or nearly equals the hit's own plane.
fn is_covered(planes: mat4x4f, point: vec3f, normal: vec3f) -> bool {
    return any(vec4f(point, 1.0) * planes < select(vec4f(-0.02), vec4f(0.1), vec4f(normal, 0.0) * planes > vec4f(0.8)));
}

fn best_plane(tile: Tile, earlier: mat4x4f) -> Choice {
    var best = Choice(NO_PLANE, 0.0);
    for (var index = 0u; index < PLACEMENT_RAYS; index++) {
        let score = textureLoad(scores, probe_tile(tile.ids.y) * PLACEMENT_SIDE + placement_ray_texel(index), 0).r;
        if score > best.score {
            let ray = moved_ray(tile.ids.y, placement_ray_texel(index));
            let point = tile.place.xyz + placement_ray_direction(placement_ray_texel(index)) * abs(ray.w);
            if !is_covered(earlier, point, ray.xyz) {
                best = Choice(vec4f(ray.xyz, -dot(ray.xyz, point)), score);
            }
        }
    }
    return best;
}

@fragment
fn fragment(in: Tile) -> @location(0) vec4f {
    let own = u32(in.pixel.x) % PLACEMENT_TILE.x;
    if own == OFFSET_TEXEL {
        return in.place;
    }
    var planes = mat4x4f(NO_PLANE, NO_PLANE, NO_PLANE, NO_PLANE);
    var best = Choice(NO_PLANE, 0.0);
    for (var choice = 0u; choice <= own && (choice == 0u || best.score > 0.0); choice++) {
        best = best_plane(in, planes);
        planes = mat4x4f(best.plane, planes[0], planes[1], planes[2]);
    }
    var backfaces = 0u;
    var near_backfaces = 0u;
    var long_rays = 0u;
    for (var index = 0u; index < PLACEMENT_RAYS; index++) {
        let span = moved_ray(in.ids.y, placement_ray_texel(index)).w;
        backfaces += u32(span < 0.0);
        near_backfaces += u32(is_near_backface(span));
        long_rays += u32(abs(span) > LONG_RAY);
    }
    // A plane that also cuts off space that the probe sees would leave a seam, so it is made softer.
    var sharpness = clamp(best.score / 20.0, 0.25, 1.0);
    if own == 3u && best.score > 0.0 && best_plane(in, planes).score > select(WALL_SCORE, 0.0, long_rays < FEW_RAYS) {
        sharpness = FALLBACK_SHARPNESS;
    }
    return select(best.plane * sharpness, vec4f(0.0), near_backfaces > MAX_BACKFACES || backfaces > ENCLOSING_BACKFACES);
}
