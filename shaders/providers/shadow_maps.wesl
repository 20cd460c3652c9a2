// Shadow maps with PCF: a layer for each cascade, and tiles of other layers for point and spot lights.

import engine::camera::relative_distance;

struct ShadowMap {
    relative_to_clip: mat4x4f,
    // Its corner and its side as shares of a layer, and the layer.
    tile: vec4f,
    // A texel's width in the world, where clip space's w is 1.
    texel: f32,
    // The distances from the camera over which a cascade gives way to the next.
    fade_start: f32,
    fade_end: f32,
    // How many maps its light has.
    count: u32,
}

struct Shadows {
    // 4 for each of 4 suns, and then 6 for each of 24 point or spot lights.
    maps: array<ShadowMap, 160>,
    // For each map: a penumbra's radius in texels, for each unit of depth between the caster and the surface.
    spreads: array<vec4f, 40>,
}

const FIRST_LOCAL_MAP = 16u;
const MAX_LOCAL_SHADOWS = 24u;

@group(0) @binding(6) var<uniform> shadows: Shadows;
@group(0) @binding(7) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(8) var shadow_sampler: sampler_comparison;

// A 5x5 tent from 3x3 bilinear comparisons (Castano, 2013). Returns each tap's offset and weight along one axis.
fn tent_taps(fraction: f32) -> mat2x3f {
    let weights = vec3f(4.0 - 3.0 * fraction, 7.0, 1.0 + 3.0 * fraction);
    return mat2x3f(vec3f(3.0 - 2.0 * fraction, 3.0 + fraction, fraction) / weights + vec3f(-2.0, 0.0, 2.0), weights / 12.0);
}

fn tap(uv: vec2f, layer: i32, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, layer, depth);
}

// Not a loop: wgpu guards every loop with a counter, which stops drivers from unrolling it.
fn tap_row(us: vec3f, v: f32, layer: i32, depth: f32) -> vec3f {
    return vec3f(tap(vec2f(us.x, v), layer, depth), tap(vec2f(us.y, v), layer, depth), tap(vec2f(us.z, v), layer, depth));
}

fn lit_share(index: u32, relative: vec3f, normal: vec3f, towards: vec3f) -> f32 {
    let map = shadows.maps[index];
    // The offset is in texels, so it suits a scene of any size. Casters add a bias of their own, by their slope.
    let slant = length(cross(normal, towards));
    let lift = map.texel * (map.relative_to_clip * vec4f(relative, 1.0)).w * (0.5 + 1.5 * slant);
    let clip = map.relative_to_clip * vec4f(relative + normal * lift, 1.0);
    let place = clip.xyz / clip.w;
    let tile = map.tile.xyz * f32(textureDimensions(shadow_maps).x);
    let center = tile.xy + clamp((vec2f(place.x, -place.y) * 0.5 + 0.5) * tile.z, vec2f(3.0), vec2f(tile.z - 3.0));
    let sharp = tent_share(center, i32(map.tile.w), saturate(place.z));
    @if(sized_lights) let soft = package::provided_soft_shadows::soft_share_at(index, relative, normal, center, clip);
    @if(sized_lights) return mix(sharp, soft.x, saturate(soft.y - 1.5));
    @else return sharp;
}

fn tent_share(center: vec2f, layer: i32, depth: f32) -> f32 {
    let side = f32(textureDimensions(shadow_maps).x);
    let corner = floor(center + 0.5);
    let fraction = center + 0.5 - corner;
    @if(narrow_pcf) {
        // The same for a 3x3 tent, from 2x2.
        let weights = mat2x2f(3.0 - 2.0 * fraction, 1.0 + 2.0 * fraction);
        let low = (corner - 1.5 + (2.0 - fraction) / weights[0]) / side;
        let high = (corner + 0.5 + fraction / weights[1]) / side;
        let upper = mix(tap(low, layer, depth), tap(vec2f(high.x, low.y), layer, depth), weights[1].x / 4.0);
        let lower = mix(tap(vec2f(low.x, high.y), layer, depth), tap(high, layer, depth), weights[1].x / 4.0);
        return mix(upper, lower, weights[1].y / 4.0);
    }
    @else {
        let across = tent_taps(fraction.x);
        let down = tent_taps(fraction.y);
        let us = (corner.x - 0.5 + across[0]) / side;
        let vs = (corner.y - 0.5 + down[0]) / side;
        return dot(across[1], mat3x3f(tap_row(us, vs.x, layer, depth), tap_row(us, vs.y, layer, depth), tap_row(us, vs.z, layer, depth)) * down[1]);
    }
}

// Beyond the last cascade, everything is lit.
fn sun_shadow(sun: u32, relative: vec3f, normal: vec3f, towards: vec3f) -> f32 {
    let first = sun * 4u;
    let camera_distance = relative_distance(relative);
    var lit = 0.0;
    var left = 1.0;
    @if(sun_shadows) for (var index = first; index < first + shadows.maps[first].count && left > 0.0; index++) {
        let end = shadows.maps[index].fade_end;
        let share = left * saturate((end - camera_distance) / (end - shadows.maps[index].fade_start));
        if share > 0.0 {
            lit += share * lit_share(index, relative, normal, towards);
            left -= share;
        }
    }
    return lit + left;
}

// Lights that cast shadows are the first of a view's lights.
fn local_shadow(light: u32, relative: vec3f, normal: vec3f, towards: vec3f) -> f32 {
    @if(local_shadows) if light < MAX_LOCAL_SHADOWS {
        return tile_shadow(light, relative, normal, towards);
    }
    return 1.0;
}

fn tile_shadow(light: u32, relative: vec3f, normal: vec3f, towards: vec3f) -> f32 {
    var index = FIRST_LOCAL_MAP + light * 6u;
    let count = shadows.maps[index].count;
    if count == 0u {
        return 1.0;
    }
    if count == 6u {
        // The faces look along +X, -X, +Y, -Y, +Z and -Z.
        let size = abs(towards);
        let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
        index += axis * 2u + u32(towards[axis] > 0.0);
    }
    return lit_share(index, relative, normal, towards);
}
