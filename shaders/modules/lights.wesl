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
    world_to_environment: mat3x3f,
    // Where the lights start in `light_data`.
    first_light_texel: u32,
    // A texel's width in `tables`, as a share of a layer.
    table_texel: f32,
}

@group(0) @binding(1) var<uniform> lights: Lights;

// One array, to use one texture at the fallback level:
//   2 words a cluster: where its list starts, and where it ends
//   1 word an entry of a list: the texel of a light
//   3 texels a light: relative position, 1 / range^2 | intensity, cone scale | axis, cone offset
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
