//! The lights of a view, in the form that `modules/lights.wesl` reads.

mod clusters;
mod range;

use bytemuck::{Pod, Zeroable};
use clusters::Clusters;
use engine_cull::Frustum;
use engine_resources::{BufferUsages, Gpu, Resource};
use engine_scene::{Light, LightKind, NodeId, Scene, ViewCamera};
use glam::{DVec3, Mat3, Quat, UVec3, Vec3, Vec4};
pub(crate) use range::{FAINTEST, highlight_gain};

use crate::{
    Result,
    cache::SceneCache,
    order::{greatest_first, sort_by_rank},
    uploads::Uploads,
};

/// The length of `suns` in the shader.
const MAX_SUNS: usize = 4;

/// The brightest exposed light: far beyond what half floats show, and far enough below infinity that no product in a
/// shader reaches it.
const BRIGHTEST: Vec3 = Vec3::splat(1e20);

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
    world_to_environment: [Vec4; 3],
    first_light_texel: u32,
    table_texel: [f32; 3],
}

/// A light, with its position and direction for one view.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ViewLight {
    /// The node that has the light.
    pub node: NodeId,
    /// The light, as the scene has it.
    pub light: Light,
    /// The position in world space.
    pub position: Vec3,
    /// The position in double precision, as precise far from the world's centre as near it.
    pub exact_position: DVec3,
    /// The position relative to the camera.
    relative: Vec3,
    /// The direction in which the light points.
    pub direction: Vec3,
    /// How far a point or spot light reaches.
    pub range: f32,
    /// The light's exposed illuminance or, for a point or spot light, about that which it has at the camera.
    pub importance: f32,
    power: Vec3,
}

impl ViewLight {
    /// The light's texels, and a sphere around all that it reaches, relative to the camera.
    fn record(&self) -> ([Vec4; 3], Vec4) {
        let mut record = [self.relative.extend(self.range.powi(-2)), self.power.extend(0.0), Vec4::ZERO];
        let mut sphere = self.relative.extend(self.range);
        if let LightKind::Spot { inner_angle, outer_angle } = self.light.kind {
            let (sin, cos) = outer_angle.sin_cos();
            record[1].w = 1.0 / (inner_angle.cos() - cos).max(1e-3);
            record[2] = self.direction.extend(-cos * record[1].w);
            // A narrow cone's sphere passes through its tip and its rim; a wide one's is centred on its rim.
            let (along, radius) = if cos > sin { (0.5 / cos, 0.5 / cos) } else { (cos, sin) };
            sphere = (self.relative + self.direction * self.range * along).extend(self.range * radius);
        }
        (record, sphere)
    }
}

/// Visits the lights that shine in a camera's layers. The camera is relative to the scene's origin. A light with no
/// range ends where its exposed illuminance falls to `faintest`.
pub(crate) fn for_each_active_light(
    gpu: &Gpu,
    scene: &Scene,
    camera: &ViewCamera,
    faintest: f32,
    visit: &mut dyn FnMut(ViewLight),
) {
    for (node, &light) in scene.lights() {
        let power = (light.color * light.intensity * camera.camera.exposure).min(BRIGHTEST);
        let shines = |object: &&engine_scene::Object| {
            object.is_visible
                && power.max_element() > 0.0
                && scene.appearance_of(object).layers.overlaps(camera.camera.layers)
        };
        let Some(object) = scene.object(node).filter(shines) else { continue };
        if !object.world.is_finite() {
            gpu.warn_once("a light does not shine, because its transform and its ancestors' overflow");
            continue;
        }
        let from_origin = Vec3::from(object.world.translation);
        let (exact_position, relative) =
            (scene.origin() + from_origin.as_dvec3(), from_origin - camera.position());
        let falloff =
            if light.kind == LightKind::Directional { 1.0 } else { relative.length_squared().max(1e-4) };
        visit(ViewLight {
            node,
            light,
            position: exact_position.as_vec3(),
            exact_position,
            relative,
            direction: -Vec3::from(object.world.z_axis).normalize_or(Vec3::Z),
            range: light.range.unwrap_or_else(|| (power.max_element() / faintest).sqrt()),
            importance: power.max_element() / falloff,
            power,
        });
    }
}

/// A view's lights. The allocations are reused from frame to frame.
#[derive(Default)]
pub(crate) struct Lights {
    /// The directional lights, from the most important.
    pub(crate) suns: Vec<ViewLight>,
    /// The point and spot lights. Those that cast shadows come first, and of them the most important.
    pub(crate) local: Vec<ViewLight>,
    /// Whether the shaders handle point and spot lights.
    pub(crate) has_local: bool,
    /// Whether a pass has ever provided indirect light, under which a room may be darker than the ambient light.
    pub(crate) has_indirect_light: bool,
    clusters: Clusters,
}

impl Lights {
    /// Finds the lights that reach into a camera's view. The camera is relative to the scene's origin.
    pub(crate) fn gather(&mut self, gpu: &Gpu, scene: &Scene, cache: &SceneCache, camera: &ViewCamera) {
        let ambient = if self.has_indirect_light { 0.0 } else { cache.least_ambient_light(scene) };
        let faintest =
            range::faintest_seen(scene, ambient * camera.camera.exposure, cache.brightest_highlight());
        let frustum = Frustum::of(&camera.shifted(-camera.exact_position()));
        self.suns.clear();
        self.local.clear();
        for_each_active_light(gpu, scene, camera, faintest, &mut |light| {
            if light.light.kind == LightKind::Directional {
                return self.suns.push(light);
            }
            let (_, sphere) = light.record();
            if self.has_local && sphere.is_finite() && frustum.distance_if_seen(sphere).is_some() {
                self.local.push(light);
            }
        });
        sort_by_rank(&mut self.suns, |sun| greatest_first(sun.importance));
        if self.suns.len() > MAX_SUNS {
            gpu.warn_once(format!("of the scene's directional lights, only the brightest {MAX_SUNS} shine"));
        }
        self.suns.truncate(MAX_SUNS);
        let rank = |light: &ViewLight| if light.light.casts_shadow { light.importance } else { -1.0 };
        sort_by_rank(&mut self.local, |light| greatest_first(rank(light)));
    }

    /// Uploads the lights, and returns their bindings.
    pub(crate) fn upload(
        &mut self,
        scene: &Scene,
        camera: &ViewCamera,
        cache: &SceneCache,
        uploads: &mut Uploads,
    ) -> Result<Vec<(&'static str, Resource)>> {
        // The scene's public fields are not checked when they are set.
        #[expect(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
        let exposed = |light: f32| (light * camera.camera.exposure).max(0.0).min(BRIGHTEST.x);
        let (intensity, rotation) = scene
            .environment
            .as_ref()
            .map_or((0.0, Quat::IDENTITY), |environment| (environment.intensity, environment.rotation));
        let map_scale = cache.environment.as_ref().map_or(0.0, |environment| environment.scale);
        let turn = Mat3::from_quat(Quat::from_vec4(Vec4::from(rotation.conjugate()).normalize_or(Vec4::W)));
        let mut uniform = LightsUniform {
            ambient: scene.ambient.map(exposed),
            sun_count: self.suns.len() as u32,
            environment_scale: exposed(map_scale * intensity),
            world_to_environment: [turn.x_axis, turn.y_axis, turn.z_axis].map(|axis| axis.extend(0.0)),
            table_texel: [1.0 / cache.probes.side() as f32; 3],
            ..Zeroable::zeroed()
        };
        uniform
            .suns
            .iter_mut()
            .zip(&self.suns)
            .for_each(|(record, sun)| *record = [-sun.direction.extend(0.0), sun.power.extend(0.0)]);

        let mut words: &[u32] = &[0; 4];
        if !self.local.is_empty() {
            let in_view = |(record, sphere): (_, Vec4)| {
                (record, (camera.world_to_view * sphere.with_w(0.0)).with_w(sphere.w))
            };
            let (records, spheres): (Vec<_>, Vec<_>) =
                self.local.iter().map(ViewLight::record).map(in_view).unzip();
            let grid;
            (grid, words) = self.clusters.build(camera, &spheres, &records);
            (uniform.grid, uniform.tiles_per_pixel, uniform.slicing) =
                (grid.size, grid.tiles_per_pixel, grid.slicing);
            uniform.first_light_texel = (words.len() / 4 - records.len() * 3) as u32;
        }
        let mut bindings = vec![("lights", uploads.uniform(&uniform)?.into())];
        if self.has_local {
            bindings.push(("light_data", uploads.buffer(BufferUsages::STORAGE, words)?.into()));
        }
        Ok(bindings)
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(LightsUniform, "lights": suns, ambient, sun_count, grid, tiles_per_pixel, slicing, environment_scale, world_to_environment, first_light_texel, table_texel);
