// Shadow maps with PCF: a layer for each cascade, and tiles of other layers for point and spot lights.

import engine::camera::{relative_distance, relative_towards_viewer};

struct ShadowMap {
    // To texels from the tile's corner, and depth.
    relative_to_tile: mat4x4f,
    // Its corner and its side in texels, and the layer.
    tile: vec4f,
    // A texel's width in the world, where the projection's w is 1.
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
    // A texel's width, as a share of a layer.
    layer_texel: f32,
}

const FIRST_LOCAL_MAP = 16u;
const MAX_LOCAL_SHADOWS = 24u;

// Offsets are in texels, so they suit a scene of any size. With the casters' own slope bias of one texel, this offset
// along the normal lifts all of the filter clear of the surface.
@if(narrow_pcf) const NORMAL_OFFSET = 1.125;
@else const NORMAL_OFFSET = 2.0;

// The share of the filter's weight that is cut off at either end, which hides the faint self-shadowing of its outer taps.
const FILTER_CUTOFF = 0.1;

// For `side_of_wall`: how far it steps away from the light, the least height of a wall, how far towards the light a wall
// counts as touching, and how far it looks along the line of sight.
const WALL_STEP = 4.5;
const WALL_HEIGHT = 8.0;
const WALL_RANGE = 32.0;
const SIGHT_STEP = 16.0;

@group(0) @binding(6) var<uniform> shadows: Shadows;
@group(0) @binding(7) var shadow_maps: texture_depth_2d_array;
@if(manual_comparison) @group(0) @binding(8) var shadow_sampler: sampler;
@else @group(0) @binding(8) var shadow_sampler: sampler_comparison;

fn depth_at(uv: vec2f, layer: i32) -> f32 {
    return textureSampleLevel(shadow_maps, shadow_sampler, uv, layer, 0);
}

// A bilinear comparison, at a position in a layer's texels.
@diagnostic(off, derivative_uniformity)
fn tap(place: vec2f, layer: i32, depth: f32) -> f32 {
    let uv = place * shadows.layer_texel;
    @if(manual_comparison) {
        let corner = floor(place - 0.5);
        let centers = (corner.xyxy + vec4f(0.5, 0.5, 1.5, 1.5)) * shadows.layer_texel;
        let stored = vec4f(depth_at(centers.xy, layer), depth_at(centers.zy, layer), depth_at(centers.xw, layer), depth_at(centers.zw, layer));
        let lit = step(stored, vec4f(depth));
        let share = place - 0.5 - corner;
        let columns = mix(lit.xy, lit.zw, share.y);
        return mix(columns.x, columns.y, share.x);
    }
    // The maps have one mip, so both forms give the same. GLSL has the second only as the slow `textureGrad`.
    @elif(glsl && lit_per_pixel && !custom_displace) return textureSampleCompare(shadow_maps, shadow_sampler, uv, layer, depth);
    @else return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, layer, depth);
}

fn tap_corners(low: vec2f, high: vec2f, layer: i32, depth: f32) -> vec4f {
    return vec4f(tap(low, layer, depth), tap(vec2f(high.x, low.y), layer, depth), tap(vec2f(low.x, high.y), layer, depth), tap(high, layer, depth));
}

// Not a loop: wgpu guards every loop with a counter, which stops drivers from unrolling it.
fn tap_row(xs: vec3f, y: f32, layer: i32, depth: f32) -> vec3f {
    return vec3f(tap(vec2f(xs.x, y), layer, depth), tap(vec2f(xs.y, y), layer, depth), tap(vec2f(xs.z, y), layer, depth));
}

// A 5x5 tent from 3x3 bilinear comparisons (Castano, 2013). Returns each tap's offset and weight along one axis.
fn tent_taps(fraction: f32) -> mat2x3f {
    let weights = vec3f(4.0 - 3.0 * fraction, 7.0, 1.0 + 3.0 * fraction);
    return mat2x3f(vec3f(3.0 - 2.0 * fraction, 3.0 + fraction, fraction) / weights + vec3f(-2.0, 0.0, 2.0), weights / 12.0);
}

fn tent_share(center: vec2f, layer: i32, depth: f32) -> f32 {
    let corner = floor(center + 0.5);
    let fraction = center + 0.5 - corner;
    @if(narrow_pcf) {
        // A 3x3 tent, from 2x2 comparisons. Parabolas stand for the taps' offsets, to a fiftieth of a texel.
        let bend = fraction * fraction / 3.0;
        let taps = tap_corners(corner - 5.0 / 6.0 + bend, corner + 0.5 + fraction / 1.5 - bend, layer, depth);
        let later = 0.25 + 0.5 * fraction;
        let columns = mix(taps.xy, taps.zw, later.y);
        return mix(columns.x, columns.y, later.x);
    }
    @else {
        // Where the middle 4x4 texels agree, an edge beyond them has a twelfth of the weight, which is cut off.
        let middle = dot(tap_corners(corner - 1.0, corner + 1.0, layer, depth), vec4f(0.25));
        if abs(middle - 0.5) > 0.49 {
            return middle;
        }
        let across = tent_taps(fraction.x);
        let down = tent_taps(fraction.y);
        let xs = corner.x - 0.5 + across[0];
        let ys = corner.y - 0.5 + down[0];
        return dot(across[1], mat3x3f(tap_row(xs, ys.x, layer, depth), tap_row(xs, ys.y, layer, depth), tap_row(xs, ys.z, layer, depth)) * down[1]);
    }
}

// A relative position's place in a layer's texels, and its depth. `is_lamp` is a constant in each caller, so a sun's
// maps, which are orthographic and fill their layers, pay for neither perspective nor tiles.
fn place_in_map(index: u32, relative: vec3f, is_lamp: bool) -> vec3f {
    let tile = shadows.maps[index].tile;
    let projected = shadows.maps[index].relative_to_tile * vec4f(relative, 1.0);
    if !is_lamp {
        return vec3f(projected.xy, saturate(projected.z));
    }
    let place = projected.xyz / projected.w;
    return vec3f(tile.xy + clamp(place.xy, vec2f(3.0), vec2f(tile.z - 3.0)), saturate(place.z));
}

fn tap_at(index: u32, relative: vec3f, is_lamp: bool) -> f32 {
    let place = place_in_map(index, relative, is_lamp);
    return tap(place.xy, i32(shadows.maps[index].tile.w), place.z);
}

// Where a wall meets a surface the filter straddles the wall, and the map is the same for a point on either side of a thin
// one. But the point is on the viewer's side. Returns 1 if a wall touches the point and that side is lit, and -1 if it is dark.
fn side_of_wall(index: u32, relative: vec3f, normal: vec3f, towards: vec3f, is_lamp: bool) -> f32 {
    let texel = texel_width(index, relative, is_lamp);
    let raised = relative + normal * ((NORMAL_OFFSET + WALL_HEIGHT) * texel);
    let downlight = normal * dot(normal, towards) - towards;
    let behind_wall = raised + downlight * (WALL_STEP * texel / max(length(downlight), 0.2));
    let lit_behind = tap_at(index, behind_wall, is_lamp);
    if lit_behind >= 1.0 {
        return 0.0;
    }
    let touching = tap_at(index, behind_wall + towards * (WALL_RANGE * texel), is_lamp) - lit_behind;
    if touching <= 0.0 {
        return 0.0;
    }
    let viewer = relative_towards_viewer(relative);
    let sight = (viewer - normal * dot(normal, viewer)) * (SIGHT_STEP * texel);
    return touching * (tap_at(index, raised + sight, is_lamp) - tap_at(index, raised - sight, is_lamp));
}

// What the filters let through, summed over the maps that a point lies in.
struct Filtered {
    // The tent's lit share, and the weight that it has been given.
    tent: f32,
    tent_weight: f32,
    // The lit share of penumbras that are wider than the tent.
    soft: f32,
}

fn texel_width(index: u32, relative: vec3f, is_lamp: bool) -> f32 {
    return shadows.maps[index].texel * select(1.0, (shadows.maps[index].relative_to_tile * vec4f(relative, 1.0)).w, is_lamp);
}

fn with_map(sum: Filtered, weight: f32, index: u32, relative: vec3f, normal: vec3f, is_lamp: bool) -> Filtered {
    let lifted = relative + normal * (NORMAL_OFFSET * texel_width(index, relative, is_lamp));
    let place = place_in_map(index, lifted, is_lamp);
    let tent = tent_share(place.xy, i32(shadows.maps[index].tile.w), place.z);
    @if(sized_lights) {
        let soft = package::provided_soft_shadows::soft_share_at(index, lifted, normal, place);
        let soft_weight = weight * saturate(soft.y - 1.5);
        return Filtered(sum.tent + (weight - soft_weight) * tent, sum.tent_weight + weight - soft_weight, sum.soft + soft_weight * soft.x);
    }
    @else {
        return Filtered(sum.tent + weight * tent, sum.tent_weight + weight, 0.0);
    }
}

// The lit share, without what leaks along a wall in the coarsest map. That test is made once, after both cascades:
// between them it would make a phone's compiler spill registers.
fn lit_share(sum: Filtered, index: u32, relative: vec3f, normal: vec3f, towards: vec3f, is_lamp: bool) -> f32 {
    var tent = sum.tent / max(sum.tent_weight, 1e-6);
    if tent > FILTER_CUTOFF && tent < 0.999 {
        // On the dark side all of the light has leaked. On the lit side the wall has taken at most a third.
        let side = side_of_wall(index, relative, normal, towards, is_lamp);
        tent *= 1.0 + min(side, 0.5 * side);
    }
    return sum.tent_weight * saturate((tent - FILTER_CUTOFF) / (1.0 - 2.0 * FILTER_CUTOFF)) + sum.soft;
}

// Beyond the last cascade, everything is lit.
fn sun_shadow(sun: u32, relative: vec3f, normal: vec3f, towards: vec3f) -> f32 {
    @if(sun_shadows) {
        let first = sun * 4u;
        let camera_distance = relative_distance(relative);
        let is_within = vec3f(camera_distance) < vec3f(shadows.maps[first].fade_end, shadows.maps[first + 1u].fade_end, shadows.maps[first + 2u].fade_end);
        var index = first + select(select(select(3u, 2u, is_within.z), 1u, is_within.y), 0u, is_within.x);
        let end = first + shadows.maps[first].count;
        if index >= end {
            return 1.0;
        }
        let fade_start = shadows.maps[index].fade_start;
        var left = saturate((camera_distance - fade_start) / (shadows.maps[index].fade_end - fade_start));
        var sum = with_map(Filtered(), 1.0 - left, index, relative, normal, false);
        if left > 0.0 && index + 1u < end {
            index++;
            sum = with_map(sum, left, index, relative, normal, false);
            left = 0.0;
        }
        return lit_share(sum, index, relative, normal, towards, false) + left;
    }
    @else {
        return 1.0;
    }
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
    return lit_share(with_map(Filtered(), 1.0, index, relative, normal, true), index, relative, normal, towards, true);
}
