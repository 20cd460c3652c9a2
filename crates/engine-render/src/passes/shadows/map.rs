//! A shadow map, as it is planned and as shaders read it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use engine_scene::ViewCamera;
use glam::{DVec3, Mat4, Vec4, vec3};

/// The most point and spot lights with shadows. With 6 maps for each, and 4 for each of 4 suns, the uniform fits
/// compat's 16 KiB.
pub(super) const MAX_LOCAL_LIGHTS: usize = 24;
pub(super) const FIRST_LOCAL_MAP: usize = 16;

const MAPS: usize = FIRST_LOCAL_MAP + 6 * MAX_LOCAL_LIGHTS;

/// How many texels the wide PCF reaches from its centre.
pub(super) const FILTER_REACH: f32 = 2.5;

/// One shadow map while it is planned.
pub(super) struct Map {
    pub(super) camera: ViewCamera,
    pub(super) layer: u32,
    pub(super) corner: [u32; 2],
    /// The distances from the view's camera over which a cascade fades.
    pub(super) fade: [f32; 2],
    pub(super) coverage: Coverage,
}

/// Where a map's shadows matter.
pub(super) enum Coverage {
    /// Up to a distance from the light.
    Range(f32),
    /// Between distances from the view's camera, and as far around as the filter reads.
    Slice { distances: Range<f32>, margin: f32 },
}

/// `ShadowMap` in `providers/shadow_maps.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapRecord {
    relative_to_tile: Mat4,
    tile: Vec4,
    texel: f32,
    fade: [f32; 2],
    count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ShadowsUniform {
    maps: [MapRecord; MAPS],
    spreads: [f32; MAPS],
    layer_texel: [f32; 4],
}

impl ShadowsUniform {
    pub(super) fn new(layer_side: u32) -> Self {
        Self { layer_texel: [1.0 / layer_side as f32; 4], ..Self::zeroed() }
    }

    /// Writes the records of one light's maps. `size` is the light's size.
    pub(super) fn set(&mut self, first: usize, maps: &[Map], size: f32, eye: DVec3) {
        for (index, Map { camera, layer, corner, fade, .. }) in (first..).zip(maps) {
            let (side, count) = (camera.size[0] as f32, maps.len() as u32);
            let tile = Vec4::new(corner[0] as f32, corner[1] as f32, side, *layer as f32);
            let half = side / 2.0;
            let clip_to_tile =
                Mat4::from_translation(vec3(half, half, 0.0)) * Mat4::from_scale(vec3(half, -half, 1.0));
            let texel = 2.0 / camera.view_to_clip.y_axis.y / side;
            self.maps[index] = MapRecord {
                relative_to_tile: clip_to_tile * camera.shifted(-eye).world_to_clip(),
                tile,
                texel,
                fade: *fade,
                count,
            };
            // Depth is linear in a sun's distance and in the inverse of a lamp's, and so is the penumbra.
            let slope = if camera.is_orthographic() {
                camera.view_to_clip.z_axis.z
            } else {
                camera.view_to_clip.w_axis.z
            };
            self.spreads[index] = size / 2.0 / (slope * texel);
        }
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(ShadowsUniform, "shadows": maps, spreads, layer_texel);
