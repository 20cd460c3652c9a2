//! A skinned cone that sways.

use std::f32::consts::TAU;

use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{Clip, Influences, Interpolation, Model, ModelParts, Property, Skin, Track},
};

use super::Result;

pub(super) const CLIP: &str = "sway";
pub(super) const SECONDS: f32 = 4.0;
const KEYS: u8 = 16;

/// It stands on its origin, and is 1 high.
pub(super) fn model(joint_count: u16, material: Material) -> Result<Model> {
    let (mut parts, step) = (ModelParts::default(), 1.0 / f32::from(joint_count - 1));
    let (mut joints, mut tracks) = (Vec::<NodeId>::new(), Vec::new());
    for index in 0..joint_count {
        let node = joints
            .last()
            .map_or(Node::default(), |&below| Node::default().child_of(below).at(Vec3::Y * step));
        let joint = parts.scene.add(node)?;
        let turns = (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS));
        let bend = |turn: f32| {
            let (sin, cos) = (TAU * turn - 5.0 * step * f32::from(index)).sin_cos();
            Quat::from_scaled_axis(vec3(sin, 0.0, cos) * 4.0 * step * step * f32::from(index)).to_array()
        };
        let (times, values): (Vec<_>, Vec<_>) =
            (turns.clone().map(|turn| turn * SECONDS).collect(), turns.flat_map(bend).collect());
        tracks.push(Track::new(joint, Property::Rotation, Interpolation::Linear, times, values)?);
        joints.push(joint);
    }
    let cone = Mesh::cylinder(0.07, 0.004, 1.0, 16, 2 * joint_count);
    let pull = |position: &Vec3| {
        let along = (position.y + 0.5) / step;
        let below = (along as u16).min(joint_count - 2);
        let share = along - f32::from(below);
        Influences { joints: [below, below + 1, 0, 0], weights: [1.0 - share, share, 0.0, 0.0] }
    };
    let influences = cone.positions().iter().map(pull).collect();
    let node = Node::mesh(
        parts.scene.add_mesh(cone.with_influences(vec![influences])?),
        parts.scene.add_material(material)?,
    );
    let node = parts.scene.add(node)?;
    let binds =
        (0..joint_count).map(|index| Affine3A::from_translation(Vec3::Y * (0.5 - step * f32::from(index))));
    parts.scene.set_skin(node, Skin::new(joints.into_iter().zip(binds)))?;
    parts.clips.push(Clip::new(CLIP, tracks));
    Ok(parts.into())
}
