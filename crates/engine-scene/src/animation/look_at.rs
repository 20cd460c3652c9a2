//! A look-at constraint, which turns a head, an eye or a turret towards a place.

use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::two_bone_ik::check_weight;
use crate::{
    NodeId, Scene, SceneError,
    error::{Result, ensure},
};

/// What a joint should face, for [`Scene::look_at`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookAt {
    joint: NodeId,
    target: Vec3,
    forward: Vec3,
    up: Vec3,
    limit: f32,
    weight: f32,
}

impl LookAt {
    /// Aims a joint at a target in world space. The joint is taken to face its +Z with +Y up, as a glTF model does.
    pub fn new(joint: NodeId, target: Vec3) -> Self {
        Self { joint, target, forward: Vec3::Z, up: Vec3::Y, limit: PI, weight: 1.0 }
    }

    /// Sets the joint's forward and up axes, in its own space.
    pub fn axes(self, forward: Vec3, up: Vec3) -> Self {
        Self { forward, up, ..self }
    }

    /// Limits the angle by which the joint may look away from its pose.
    pub fn limit(self, radians: f32) -> Self {
        Self { limit: radians, ..self }
    }

    /// Sets the share of the way that the joint turns, from 0 to 1.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

impl Scene {
    /// Yaws a joint about its up axis, and then pitches it, so that it faces a target and does not roll. Call this
    /// after each step, and for parents first. It starts from the pose that clips or the game gave, and not from its
    /// own last result.
    pub fn look_at(&mut self, look: LookAt) -> Result<()> {
        let LookAt { joint, target, limit, weight, .. } = look;
        ensure(target.is_finite(), SceneError::NotFinite("a target"))?;
        ensure(limit >= 0.0, SceneError::OutOfRange("the limit of a look must be 0 or more"))?;
        check_weight(weight)?;
        let parallel = SceneError::OutOfRange("a look needs a forward and an up axis that are not parallel");
        ensure(look.up.cross(look.forward).try_normalize().is_some(), parallel)?;

        let own = self.transform_before_ik(joint)?;
        let forward = (own.scale * look.forward).normalize();
        let side = (own.scale * look.up).cross(forward).normalize();
        let up = forward.cross(side);
        let in_parent = self.parent_to_world(joint)?.inverse().transform_point3(target) - own.translation;
        let mut aim = (own.rotation.inverse() * in_parent).normalize_or(forward);
        if limit < PI && aim.dot(forward) < limit.cos() {
            aim =
                forward * limit.cos() + aim.reject_from_normalized(forward).normalize_or(side) * limit.sin();
        }
        let (ahead, aside) = (aim.dot(forward), aim.dot(side));
        let (yaw, pitch) = (aside.atan2(ahead), aim.dot(up).atan2(aside.hypot(ahead)));
        let turn = Quat::from_axis_angle(up, yaw * weight) * Quat::from_axis_angle(side, -pitch * weight);
        self.set_ik_rotation(joint, own.rotation * turn)
    }
}
