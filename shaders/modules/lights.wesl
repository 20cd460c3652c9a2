// The lights of a view. Every colour is already multiplied by the camera's exposure.

struct Sun {
    towards: vec3f,
    illuminance: vec3f,
}

struct Lights {
    suns: array<Sun, 4>,
    ambient: vec3f,
    sun_count: u32,
    // Tiles across, tiles down, and slices in depth.
    grid: vec3u,
    tiles_per_pixel: f32,
    // A distance d lies in slice log2(d * x + y) * z.
    slicing: vec3f,
    environment_scale: f32,
}

@group(0) @binding(1) var<uniform> lights: Lights;

// One array, to use one texture at the fallback level:
//   2 words a cluster: where its list starts, and where it ends
//   1 word an entry of a list: the texel of a light
//   3 texels a light: position, 1 / range^2 | intensity, cone scale | axis, cone offset
@group(0) @binding(2) var<storage, read> light_data: array<vec4u>;

// The entries for the lights that may reach a pixel at a distance from the camera.
fn cluster_entries(pixel: vec2f, camera_distance: f32) -> vec2u {
    let slice = log2(max(camera_distance * lights.slicing.x + lights.slicing.y, 1.0)) * lights.slicing.z;
    if slice >= f32(lights.grid.z) {
        return vec2u(0u);
    }
    let tile = min(vec2u(pixel * lights.tiles_per_pixel), lights.grid.xy - 1u);
    let cluster = (u32(slice) * lights.grid.y + tile.y) * lights.grid.x + tile.x;
    let pair = light_data[cluster / 2u];
    return select(pair.xy, pair.zw, cluster % 2u == 1u);
}

struct Arrival {
    is_lit: bool,
    towards: vec3f,
    illuminance: vec3f,
}

// What the point or spot light of an entry sends to a surface.
fn arrival(entry: u32, position: vec3f, normal: vec3f) -> Arrival {
    let texel = light_data[entry / 4u][entry % 4u];
    let place = bitcast<vec4f>(light_data[texel]);
    let offset = place.xyz - position;
    let distance_squared = max(dot(offset, offset), 1e-4);
    let reach = distance_squared * place.w;
    if reach >= 1.0 || dot(offset, normal) <= 0.0 {
        return Arrival(false, normal, vec3f(0.0));
    }
    let towards = normalize(offset);
    let power = bitcast<vec4f>(light_data[texel + 1u]);
    var fade = 1.0 - reach * reach;
    if power.w > 0.0 {
        let cone = bitcast<vec4f>(light_data[texel + 2u]);
        fade *= saturate(dot(cone.xyz, -towards) * power.w + cone.w);
    }
    return Arrival(true, towards, power.rgb * (fade * fade / distance_squared));
}
