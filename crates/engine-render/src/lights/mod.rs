//! The lights of a view, in the form that `modules/lights.wesl` reads.

mod clusters;

use bytemuck::{Pod, Zeroable};
use clusters::Clusters;
use engine_resources::{BufferUsages, Resource};
use engine_scene::{Light, LightKind, Scene};
use glam::{UVec3, Vec3, Vec4};

use crate::{Result, ViewCamera, cull::Frustum, frame::Uploads};

/// The length of `suns` in the shader.
const MAX_SUNS: usize = 4;

/// A light with no range ends where its exposed illuminance falls to this: a tenth of a step of 8-bit sRGB.
const FAINTEST: f32 = 1e-4;

/// `Lights` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightsUniform {
    suns: [[Vec4; 2]; MAX_SUNS],
    ambient: Vec3,
    sun_count: u32,
    grid: UVec3,
    tiles_per_pixel: f32,
    slicing: Vec3,
    environment_scale: f32,
}

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub(crate) struct Lights {
    /// The visible point and spot lights: their texels, and their spheres in view space.
    records: Vec<[Vec4; 3]>,
    spheres: Vec<Vec4>,
    clusters: Clusters,
    has_warned_of_suns: bool,
}

impl Lights {
    /// How many point and spot lights the last view could see.
    pub(crate) fn local_count(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn upload(
        &mut self,
        scene: &Scene,
        camera: &ViewCamera,
        environment_scale: f32,
        uploads: &mut Uploads,
    ) -> Result<Vec<(&'static str, Resource)>> {
        let (exposure, frustum) = (camera.camera.exposure, Frustum::of(camera));
        let mut uniform = LightsUniform::zeroed();
        (uniform.ambient, uniform.environment_scale) =
            (scene.ambient * exposure, environment_scale * exposure);
        self.records.clear();
        self.spheres.clear();

        let mut suns = Vec::new();
        for (id, light) in scene.lights() {
            let power = light.color * light.intensity * exposure;
            let Some(object) =
                scene.object(id).filter(|object| object.is_visible && power.max_element() > 0.0)
            else {
                continue;
            };
            let axis = -Vec3::from(object.world.z_axis).normalize_or(Vec3::Z);
            if light.kind == LightKind::Directional {
                suns.push([-axis.extend(0.0), power.extend(0.0)]);
                continue;
            }
            let (record, sphere) = local_light(light, object.world.translation.into(), axis, power);
            if sphere.is_finite() && frustum.distance_if_seen(sphere).is_some() {
                self.records.push(record);
                self.spheres.push((camera.world_to_view * sphere.with_w(1.0)).with_w(sphere.w));
            }
        }
        if suns.len() > MAX_SUNS {
            if !std::mem::replace(&mut self.has_warned_of_suns, true) {
                log::warn!(
                    "the scene has {} directional lights; only the brightest {MAX_SUNS} shine",
                    suns.len()
                );
            }
            suns.sort_by(|a, b| b[1].element_sum().total_cmp(&a[1].element_sum()));
            suns.truncate(MAX_SUNS);
        }
        uniform.suns[..suns.len()].copy_from_slice(&suns);
        uniform.sun_count = suns.len() as u32;

        let mut bindings = Vec::new();
        if !self.records.is_empty() {
            let (grid, words) = self.clusters.build(camera, &self.spheres, &self.records);
            (uniform.grid, uniform.tiles_per_pixel, uniform.slicing) =
                (grid.size, grid.tiles_per_pixel, grid.slicing);
            bindings.push(("light_data", uploads.buffer(BufferUsages::STORAGE, words)?.into()));
        }
        bindings.push(("lights", uploads.uniform(&uniform)?.into()));
        Ok(bindings)
    }
}

/// A light's texels, and a sphere around all that it reaches.
fn local_light(light: &Light, position: Vec3, axis: Vec3, power: Vec3) -> ([Vec4; 3], Vec4) {
    let range = light.range.unwrap_or_else(|| (power.max_element() / FAINTEST).sqrt());
    let mut record = [position.extend(range.powi(-2)), power.extend(0.0), Vec4::ZERO];
    let mut sphere = position.extend(range);
    if let LightKind::Spot { inner_angle, outer_angle } = light.kind {
        let (sin, cos) = outer_angle.sin_cos();
        record[1].w = 1.0 / (inner_angle.cos() - cos).max(1e-3);
        record[2] = axis.extend(-cos * record[1].w);
        // A narrow cone's sphere passes through its tip and its rim; a wide one's is centred on its rim.
        let (along, radius) = if cos > sin { (0.5 / cos, 0.5 / cos) } else { (cos, sin) };
        sphere = (position + axis * range * along).extend(range * radius);
    }
    (record, sphere)
}

#[cfg(test)]
crate::cache::layout_test!(LightsUniform, "lights": suns, ambient, sun_count, grid, tiles_per_pixel, slicing, environment_scale);
