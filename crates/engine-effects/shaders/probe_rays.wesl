// Traces one ray for each bin of a probe, and accumulates it. The first bounce is noisy, and needs a long running mean.
// Later bounces are read from the probes themselves, so they are smooth, and a short mean lets them converge sooner.

import engine::ambient::sky_light;
import engine::brdf::{DIELECTRIC_F0, PI, ggx_distribution, schlick_weight, smith_visibility};
import engine::camera::camera;
import engine::noise::pixel_noise;
import package::probe_batch::{BINS, Job, OFFSET_TEXEL, Tile, field_tile, square_to_sphere, load_placement};
import package::provided_probe_field::{ProbeQuery, probe_field, probes_around, texel_radiance};
import package::rays::{CASTS_SHADOW, HitMaterial, IS_SOLID, IS_WALL, face_at_hit, material_at_hit, trace};

struct RayLight {
    // The light's camera-relative position, and 1 / range^2. For a directional light: the direction towards it, and -1.
    place: vec4f,
    // The pre-exposed intensity, and in w a spot cone's scale.
    intensity: vec4f,
    // A spot cone's axis and offset.
    cone: vec4f,
    @size(16) casts_shadow: u32,
}

struct RayLights {
    list: array<RayLight, 128>,
    @size(16) count: u32,
}

@group(1) @binding(1) var<uniform> ray_lights: RayLights;

// Lights are divided into this many groups, and a hit samples one light of each.
const SHADOW_RAYS = 3u;

// The sky is sampled at this roughness, since too few rays would hit an unblurred sun in the environment.
const SKY_ROUGHNESS = 0.25;

// Roughness is clamped to at least this, since too few rays would hit a sharp highlight.
const MIN_HIT_ROUGHNESS = 0.4;

// The clamp on stored radiance. A half float holds the sum of a few such values.
const MAX_RADIANCE = 1e4;

struct Sums {
    // The first bounce, and in alpha the fraction of rays that reach the sky.
    @location(0) first: vec4f,
    @location(1) later: vec4f,
}

@vertex
fn vertex(job: Job) -> Tile {
    var tile = field_tile(job);
    tile.place += vec4f(load_placement(job.ids.x, OFFSET_TEXEL).xyz * job.place.w, 0.0);
    tile.pixel *= f32(any(load_placement(job.ids.x, 0u) != vec4f(0.0)));
    tile.pixel.w = 1.0;
    return tile;
}

// A light that is nearer to a surface than `nearest` is lifted off it. That keeps its power, and spreads a hot spot
// that few rays would hit.
fn illuminance(source: RayLight, point: vec3f, normal: vec3f, nearest: f32) -> vec3f {
    if source.place.w < 0.0 {
        return source.intensity.rgb * saturate(dot(source.place.xyz, normal));
    }
    let offset = source.place.xyz - point;
    let height = dot(offset, normal);
    let squared = max(dot(offset, offset), 1e-12);
    let reach = squared * source.place.w;
    let fade = saturate(1.0 - reach * reach) * saturate(dot(source.cone.xyz, -offset) * inverseSqrt(squared) * source.intensity.w + source.cone.w);
    let lifted = select(height, max(height, nearest), squared < 16.0 * nearest * nearest);
    let nearness = inverseSqrt(max(squared - height * height + lifted * lifted, 1e-12));
    return source.intensity.rgb * select(0.0, fade * fade * lifted * nearness * nearness * nearness, height > 0.0);
}

// The albedo of a dielectric's specular lobe, over all angles.
fn specular_albedo(hit_material: HitMaterial) -> f32 {
    return mix(0.085, 0.03, hit_material.roughness) * hit_material.specular * (1.0 - hit_material.metallic);
}

fn brdf(hit_material: HitMaterial, normal: vec3f, viewer: vec3f, light: vec3f) -> vec3f {
    let halfway = normalize(viewer + light + normal * 1e-6);
    let alpha = pow(max(hit_material.roughness, MIN_HIT_ROUGHNESS), 2.0);
    let lobe = ggx_distribution(saturate(dot(normal, halfway)), alpha) * smith_visibility(saturate(dot(normal, light)), saturate(dot(normal, viewer)), alpha);
    let grazing = schlick_weight(dot(viewer, halfway));
    let dielectric = hit_material.color * ((1.0 - specular_albedo(hit_material)) / PI) + mix(DIELECTRIC_F0, 1.0, grazing) * hit_material.specular * lobe;
    // A rough metal's single-scattering lobe loses energy, which is added back as diffuse light.
    return mix(dielectric, mix(hit_material.color, vec3f(1.0), grazing) * lobe + hit_material.color * hit_material.color * (0.6 * alpha / PI), hit_material.metallic);
}

fn direct_light(hit_material: HitMaterial, point: vec3f, normal: vec3f, viewer: vec3f, nearest: f32, random: f32) -> vec3f {
    var sum = vec3f(0.0);
    for (var group = 0u; group < min(SHADOW_RAYS, ray_lights.count); group++) {
        // Reservoir sampling, weighted by the illuminance's square root, since the brightest light may well be behind a
        // wall.
        var chosen = 0u;
        var light = vec3f(0.0);
        var total = 0.0;
        var left = random;
        for (var index = group; index < ray_lights.count; index += SHADOW_RAYS) {
            let arriving = illuminance(ray_lights.list[index], point, normal, nearest);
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
        let source = ray_lights.list[chosen];
        let is_sun = source.place.w < 0.0;
        let towards = select(source.place.xyz - point, source.place.xyz, is_sun);
        // A lamp with no shadows shines through walls, but its bounces would light the whole room behind one.
        if total > 0.0 && (source.casts_shadow != 0u || !is_sun) {
            total *= f32(trace(point, towards, select(0.995, 1e20, is_sun), select(IS_WALL, CASTS_SHADOW, source.casts_shadow != 0u), 0u).object == 0u);
        }
        if total > 0.0 {
            sum += light * total * brdf(hit_material, normal, viewer, normalize(towards));
        }
    }
    return sum;
}

// A NaN would stay in a sum for ever, and spread. Compilers may assume that there is none, so the bits are tested.
fn stored(light: vec3f) -> vec3f {
    return select(vec3f(0.0), min(light / probe_field.scale, vec3f(MAX_RADIANCE)), bitcast<vec3u>(light) <= vec3u(0x7f800000u));
}

@fragment
fn fragment(in: Tile) -> Sums {
    let pixel = vec2u(in.pixel.xy);
    let direction = square_to_sphere((vec2f(pixel % BINS) + in.sampling.xy) * (2.0 / f32(BINS)) - 1.0);
    let hit = trace(in.place.xyz, direction, 1e20, 0u, IS_SOLID);
    if hit.object == 0u {
        return Sums(vec4f(stored(sky_light(direction, SKY_ROUGHNESS)), 1.0) * in.sampling.z, vec4f(0.0));
    }
    let face = face_at_hit(hit, direction);
    if !face.is_drawn {
        return Sums(vec4f(0.0), vec4f(0.0));
    }
    let hit_material = material_at_hit(hit);
    let point = in.place.xyz + direction * hit.distance + face.normal * (0.002 * in.place.w + 1e-5 * hit.distance);
    let direct = direct_light(hit_material, point, face.normal, -direction, 0.3 * in.place.w, fract(pixel_noise(pixel) + in.sampling.x * 7.0));
    let query = ProbeQuery(face.normal, -direction, hit.distance, 0.0, face.normal, false);
    let indirect = texel_radiance(probes_around(point, query, 1.0).diffuse, face.normal, 1.0);
    let first = stored(hit_material.emitted * camera.exposure + direct);
    let albedo = mix(hit_material.color, vec3f(1.0), specular_albedo(hit_material));
    return Sums(vec4f(first * in.sampling.z, 0.0), vec4f(stored(albedo * indirect) * in.sampling.w, 0.0));
}
