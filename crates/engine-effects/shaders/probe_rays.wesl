// Adds a ray to each bin of a probe. The first bounce is noisy, and needs a long mean. The others come from the probes
// themselves, so they are smooth, and a short mean lets them converge sooner.

import engine::ambient::sky_light;
import engine::brdf::{DIELECTRIC_F0, PI, ggx_distribution, schlick_weight, smith_visibility};
import engine::camera::camera;
import engine::noise::pixel_noise;
import package::probe_batch::{BINS, Job, Tile, field_tile, from_square, site_of};
import package::provided_probe_field::{DIFFUSE_COLUMN, OFFSET_TEXEL, blended_texel, light_of_texel, probe_field, probes_around};
import package::rays::{Paint, face_of, paint_of, trace};

struct Lamp {
    // Its relative position, and 1 / range^2. For a sun, the direction towards it, and -1.
    place: vec4f,
    // Exposed. With w, a cone's scale.
    power: vec4f,
    // A cone's axis and offset.
    cone: vec4f,
    @size(16) casts_shadow: u32,
}

struct Lamps {
    list: array<Lamp, 32>,
    @size(16) count: u32,
}

@group(1) @binding(1) var<uniform> lamps: Lamps;

// Lamps are dealt into so many groups, and a hit asks one lamp of each.
const SHADOW_RAYS = 3u;

// A sun in the environment would be met by too few rays, unless it were blurred.
const SKY_ROUGHNESS = 0.25;

// Likewise a highlight.
const LEAST_ROUGHNESS = 0.4;

// A half float holds a few of these.
const BRIGHTEST = 1e4;

struct Sums {
    // With the share of rays that reach the sky.
    @location(0) first: vec4f,
    @location(1) later: vec4f,
}

@vertex
fn vertex(job: Job) -> Tile {
    var tile = field_tile(job);
    tile.place += vec4f(site_of(job.ids.x, OFFSET_TEXEL).xyz * job.place.w, 0.0);
    tile.pixel *= f32(any(site_of(job.ids.x, 0u) != vec4f(0.0)));
    tile.pixel.w = 1.0;
    return tile;
}

// A lamp that is nearer to a surface than `nearest` is lifted off it. That keeps its power, and spreads a spot that few rays would meet.
fn illuminance(lamp: Lamp, point: vec3f, normal: vec3f, nearest: f32) -> vec3f {
    if lamp.place.w < 0.0 {
        return lamp.power.rgb * saturate(dot(lamp.place.xyz, normal));
    }
    let offset = lamp.place.xyz - point;
    let height = dot(offset, normal);
    let squared = max(dot(offset, offset), 1e-12);
    let reach = squared * lamp.place.w;
    let fade = saturate(1.0 - reach * reach) * saturate(dot(lamp.cone.xyz, -offset) * inverseSqrt(squared) * lamp.power.w + lamp.cone.w);
    let lifted = select(height, max(height, nearest), squared < 16.0 * nearest * nearest);
    let nearness = inverseSqrt(max(squared - height * height + lifted * lifted, 1e-12));
    return lamp.power.rgb * select(0.0, fade * fade * lifted * nearness * nearness * nearness, height > 0.0);
}

// What a dielectric's lobe reflects over all angles.
fn gloss_of(paint: Paint) -> f32 {
    return mix(0.085, 0.03, paint.roughness) * paint.specular * (1.0 - paint.metallic);
}

fn brdf(paint: Paint, normal: vec3f, viewer: vec3f, light: vec3f) -> vec3f {
    let halfway = normalize(viewer + light + normal * 1e-6);
    let alpha = pow(max(paint.roughness, LEAST_ROUGHNESS), 2.0);
    let lobe = ggx_distribution(saturate(dot(normal, halfway)), alpha) * smith_visibility(saturate(dot(normal, light)), saturate(dot(normal, viewer)), alpha);
    let grazing = schlick_weight(dot(viewer, halfway));
    let dielectric = paint.color * ((1.0 - gloss_of(paint)) / PI) + mix(DIELECTRIC_F0, 1.0, grazing) * paint.specular * lobe;
    // A rough metal's lobe loses light, which it scatters instead.
    return mix(dielectric, mix(paint.color, vec3f(1.0), grazing) * lobe + paint.color * paint.color * (0.6 * alpha / PI), paint.metallic);
}

fn direct_light(paint: Paint, point: vec3f, normal: vec3f, viewer: vec3f, nearest: f32, random: f32) -> vec3f {
    var sum = vec3f(0.0);
    for (var group = 0u; group < min(SHADOW_RAYS, lamps.count); group++) {
        // Reservoir sampling, by the root of the light, since the brightest may well be behind a wall.
        var chosen = 0u;
        var light = vec3f(0.0);
        var total = 0.0;
        var left = random;
        for (var index = group; index < lamps.count; index += SHADOW_RAYS) {
            let arriving = illuminance(lamps.list[index], point, normal, nearest);
            let weight = sqrt(arriving.r + arriving.g + arriving.b);
            if weight > 0.0 {
                total += weight;
                let chance = weight / total;
                if left < chance {
                    chosen = index;
                    light = arriving / weight;
                    left /= chance;
                } else {
                    left = (left - chance) / max(1.0 - chance, 1e-6);
                }
            }
        }
        let lamp = lamps.list[chosen];
        let is_sun = lamp.place.w < 0.0;
        let towards = select(lamp.place.xyz - point, lamp.place.xyz, is_sun);
        if total > 0.0 && lamp.casts_shadow != 0u {
            total *= f32(trace(point, towards, select(0.995, 1e20, is_sun), true).object == 0u);
        }
        if total > 0.0 {
            sum += light * total * brdf(paint, normal, viewer, normalize(towards));
        }
    }
    return sum;
}

// A NaN would stay in a sum for ever, and spread. Compilers may assume that there is none, so its bits are tested.
fn stored(light: vec3f) -> vec3f {
    return select(vec3f(0.0), min(light / probe_field.scale, vec3f(BRIGHTEST)), bitcast<vec3u>(light) <= vec3u(0x7f800000u));
}

@fragment
fn fragment(in: Tile) -> Sums {
    let pixel = vec2u(in.pixel.xy);
    let direction = from_square((vec2f(pixel % BINS) + in.draw.xy) * (2.0 / f32(BINS)) - 1.0);
    let hit = trace(in.place.xyz, direction, 1e20, false);
    if hit.object == 0u {
        return Sums(vec4f(stored(sky_light(direction, SKY_ROUGHNESS)), 1.0) * in.draw.z, vec4f(0.0));
    }
    let face = face_of(hit, direction);
    if !face.is_drawn {
        return Sums(vec4f(0.0), vec4f(0.0));
    }
    let paint = paint_of(hit);
    let point = in.place.xyz + direction * hit.distance + face.normal * (0.002 * in.place.w + 1e-5 * hit.distance);
    let direct = direct_light(paint, point, face.normal, -direction, 0.3 * in.place.w, fract(pixel_noise(pixel) + in.draw.x * 7.0));
    let blend = probes_around(point, face.normal, -direction, hit.distance, 1.0);
    let indirect = light_of_texel(blended_texel(blend, DIFFUSE_COLUMN, face.normal), face.normal, 1.0);
    let first = stored(paint.emitted * camera.exposure + direct);
    let albedo = mix(paint.color, vec3f(1.0), gloss_of(paint));
    return Sums(vec4f(first * in.draw.z, 0.0), vec4f(stored(albedo * indirect) * in.draw.w, 0.0));
}
