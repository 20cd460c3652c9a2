//! The lights that rays sample at their hits, and how much the lights and the sky change.

use bytemuck::{Pod, Zeroable};
use engine_render::{View, ViewLight};
use engine_resources::Texture;
use engine_scene::LightKind;
use glam::{Quat, Vec3, Vec4};

use super::changes::{Changes, relative_change};

/// The length of `list` in `probe_rays.wesl`.
const MAX_LIGHTS: usize = 128;

/// The approximate fraction of the lighting that changes for each radian that a light turns, and for each cell that it
/// moves.
const CHANGE_BY_RADIAN: f32 = 2.0;
const CHANGE_BY_CELL: f32 = 0.15;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LightRecord {
    place: Vec4,
    intensity: Vec4,
    cone: Vec4,
    casts_shadow: [u32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LightsUniform {
    list: [LightRecord; MAX_LIGHTS],
    count: [u32; 4],
}

#[derive(Default)]
pub(super) struct Lights {
    /// All of the scene's lights, sorted by node.
    all: Vec<ViewLight>,
    sky: Option<Texture>,
    sky_intensity: Vec3,
    sky_rotation: Quat,
    ambient: Vec3,
}

fn intensity_of(light: &ViewLight) -> Vec3 {
    light.light.color * light.light.intensity
}

fn is_sun(light: &ViewLight) -> bool {
    light.light.kind == LightKind::Directional
}

fn change(before: &ViewLight, now: &ViewLight, spacing: f32) -> f32 {
    let shape = |light: &ViewLight| (light.light.kind, light.light.casts_shadow);
    let reach = |light: &ViewLight| Vec3::splat(light.light.range.unwrap_or(f32::MAX));
    let turned =
        if now.light.kind == LightKind::Point { 0.0 } else { before.direction.distance(now.direction) };
    let moved = if is_sun(now) { 0.0 } else { before.exact_position.distance(now.exact_position) as f32 };
    f32::from(shape(before) != shape(now))
        + relative_change(intensity_of(before), intensity_of(now))
        + relative_change(reach(before), reach(now))
        + turned * CHANGE_BY_RADIAN
        + moved / spacing * CHANGE_BY_CELL
}

impl Lights {
    pub(super) fn update(&mut self, view: &View, spacing: f32, changes: &mut Changes) {
        let scene = view.scene();
        let mut all = view.all_lights();
        all.sort_by_key(|light| light.node);
        let (intensity, sky_rotation) =
            scene.environment.as_ref().map_or((0.0, Quat::IDENTITY), |sky| (sky.intensity, sky.rotation));
        let now = Self {
            all,
            sky: view.sky().cloned(),
            sky_intensity: Vec3::splat(intensity),
            sky_rotation,
            ambient: scene.ambient,
        };
        let before = std::mem::replace(self, now);

        for (lights, others) in [(&self.all, &before.all), (&before.all, &self.all)] {
            for light in lights {
                let other = others.binary_search_by_key(&light.node, |other| other.node);
                let fraction = other.map_or(1.0, |index| change(&others[index], light, spacing));
                let reach = if is_sun(light) { f32::INFINITY } else { light.range };
                changes.record((light.exact_position - view.origin()).as_vec3(), reach, fraction);
            }
        }
        let of_sky = [
            f32::from(before.sky != self.sky),
            relative_change(before.sky_intensity, self.sky_intensity),
            relative_change(before.ambient, self.ambient),
            2.0 * (before.sky_rotation - self.sky_rotation).length() * CHANGE_BY_RADIAN,
        ];
        of_sky.into_iter().for_each(|fraction| changes.record_global(fraction));
    }

    /// The lights for the shader: directional ones first, and then those that are brightest at the camera.
    pub(super) fn uniform(&self, view: &View) -> LightsUniform {
        let mut chosen = Vec::from_iter(&self.all);
        chosen.sort_by_key(|light| (!is_sun(light), std::cmp::Reverse(light.importance.to_bits())));
        if chosen.len() > MAX_LIGHTS {
            view.gpu().warn_once(format!(
                "only the {MAX_LIGHTS} lights that are brightest at the camera give indirect light"
            ));
        }
        let mut uniform =
            LightsUniform { count: [chosen.len().min(MAX_LIGHTS) as u32; 4], ..Zeroable::zeroed() };
        for (record, light) in uniform.list.iter_mut().zip(chosen) {
            let relative = (light.exact_position - view.camera().exact_position()).as_vec3();
            let [scale, offset] = match light.light.kind {
                LightKind::Spot { inner_angle, outer_angle } => {
                    let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-3);
                    [scale, -outer_angle.cos() * scale]
                }
                _ => [0.0, 1.0],
            };
            *record = LightRecord {
                place: if is_sun(light) {
                    -light.direction.extend(1.0)
                } else {
                    relative.extend(light.range.powi(-2))
                },
                intensity: (intensity_of(light) * view.camera().camera.exposure)
                    .min(Vec3::splat(1e15))
                    .extend(scale),
                cone: light.direction.extend(offset),
                casts_shadow: [light.light.casts_shadow.into(); 4],
            };
        }
        uniform
    }
}
