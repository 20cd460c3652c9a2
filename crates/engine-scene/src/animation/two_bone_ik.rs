//! Two-bone IK, by the law of cosines.

use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::{
    NodeId, Scene, SceneError, Transform,
    error::{Result, ensure},
};

/// A limb that is bent by less than this, in radians, counts as straight, and has no bend direction.
const STRAIGHT: f32 = 1e-4;

/// Where an arm or a leg should end, for [`Scene::reach`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwoBoneIk {
    joints: [NodeId; 3],
    target: Vec3,
    pole: Option<Vec3>,
    weight: f32,
    keeps_end_rotation: bool,
}

impl TwoBoneIk {
    /// A chain of three joints, such as a hip, a knee and an ankle, each below the one before. The target is in world
    /// space.
    pub fn new(joints: [NodeId; 3], target: Vec3) -> Self {
        Self { joints, target, pole: None, weight: 1.0, keeps_end_rotation: false }
    }

    /// Sets the pole target: a point in world space that the knee or the elbow points towards. Without one, the limb
    /// bends to the side that it was posed to.
    pub fn pole(self, pole: Vec3) -> Self {
        Self { pole: Some(pole), ..self }
    }

    /// Sets the share of the way that the limb goes from its pose, from 0 to 1.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Keeps the last joint's world rotation as it was posed, so that a foot stays level.
    pub fn keeping_end_rotation(self) -> Self {
        Self { keeps_end_rotation: true, ..self }
    }
}

impl Scene {
    /// Bends a limb so that it ends at a target or, if that is out of reach, as near to the target as it can. Call this
    /// after each step, and for parents first. It starts from the pose that clips or the game gave, and not from its
    /// own last result.
    pub fn reach(&mut self, reach: TwoBoneIk) -> Result<()> {
        let TwoBoneIk { joints: [upper, lower, end], target, pole, weight, .. } = reach;
        ensure(
            target.is_finite() && pole.is_none_or(Vec3::is_finite),
            SceneError::NotFinite("a target or a pole"),
        )?;
        check_weight(weight)?;
        let [first, second, third] = [
            self.transform_before_ik(upper)?,
            self.transform_before_ik(lower)?,
            self.transform_before_ik(end)?,
        ];
        let (to_upper, to_lower) = (self.space_between(upper, lower)?, self.space_between(lower, end)?);

        // The limb is solved in the space of the first joint's parent, which takes care of any scale above it.
        let from_world = self.parent_to_world(upper)?.inverse();
        let spaces = |first: Transform, second: Transform| {
            let above_lower = first.to_affine() * to_upper;
            (above_lower, above_lower * second.to_affine() * to_lower)
        };
        let (above_lower, above_end) = spaces(first, second);
        let from_hip = |space: Affine3A, point| space.transform_point3(point) - first.translation;
        let (knee, foot) =
            (from_hip(above_lower, second.translation), from_hip(above_end, third.translation));
        let no_length = SceneError::OutOfRange("a limb needs two bones that have a length");
        ensure(knee != Vec3::ZERO && foot != knee, no_length)?;
        let (shin, swing) =
            solve(knee, foot, from_hip(from_world, target), pole.map(|pole| from_hip(from_world, pole)));

        let in_lower = |vector| above_lower.inverse().transform_vector3(vector);
        let turn = |own: Transform, by: Quat| own.rotated(Quat::IDENTITY.slerp(by, weight) * own.rotation);
        let (first, second) = (turn(first, swing), turn(second, arc(in_lower(foot - knee), in_lower(shin))));
        self.set_ik_rotation(upper, first.rotation)?;
        self.set_ik_rotation(lower, second.rotation)?;
        if reach.keeps_end_rotation {
            let undo = Transform::from(spaces(first, second).1.inverse() * above_end).rotation;
            self.set_ik_rotation(end, undo * third.rotation)?;
        }
        Ok(())
    }

    /// The matrix from the space of a joint's parent to that of an ancestor. Twist joints may lie between them.
    fn space_between(&self, ancestor: NodeId, joint: NodeId) -> Result<Affine3A> {
        let mut space = Affine3A::IDENTITY;
        for node in self.ancestors(joint).skip(1) {
            if node == ancestor {
                return Ok(space);
            }
            space = self.transform(node)?.to_affine() * space;
        }
        Err(SceneError::OutOfRange("each joint of a limb must be below the one before it"))
    }

    pub(super) fn parent_to_world(&self, joint: NodeId) -> Result<Affine3A> {
        self.ancestors(joint).nth(1).map_or(Ok(Affine3A::IDENTITY), |parent| self.world_transform(parent))
    }
}

pub(super) fn check_weight(weight: f32) -> Result<()> {
    ensure((0.0..=1.0).contains(&weight), SceneError::OutOfRange("the weight of IK must be from 0 to 1"))
}

/// Solves a limb whose points are all relative to the hip. Returns the shin once the knee has bent, and the rotation of
/// the whole limb after that.
fn solve(knee: Vec3, foot: Vec3, target: Vec3, pole: Option<Vec3>) -> (Vec3, Quat) {
    let (thigh, shin, down) = (knee.length(), knee.distance(foot), knee.normalize());
    let aim = target.normalize_or(foot.normalize_or(down));
    let pole_side = pole.and_then(|pole| side_of(pole, aim));
    // The knee is a hinge, so the shin stays in the plane that it was posed in.
    let back = side_of(foot - knee, down)
        .or_else(|| pole_side.map(|side| arc(aim, down) * -side))
        .or_else(|| side_of(aim, down))
        .unwrap_or_else(|| down.any_orthonormal_vector());
    let cos =
        ((target.length_squared() - thigh * thigh - shin * shin) / (2.0 * thigh * shin)).clamp(-1.0, 1.0);
    let bent = (down * cos + back * (1.0 - cos * cos).sqrt()) * shin;

    let axis = (knee + bent).normalize_or(back);
    let swing = arc(axis, aim);
    let knee_side = swing * axis.cross(down.cross(back));
    let twist = pole_side.map_or(0.0, |side| knee_side.cross(side).dot(aim).atan2(knee_side.dot(side)));
    (bent, Quat::from_axis_angle(aim, twist) * swing)
}

/// The unit direction of a vector's part that is perpendicular to an axis.
fn side_of(vector: Vec3, axis: Vec3) -> Option<Vec3> {
    let side = vector.normalize_or_zero().reject_from_normalized(axis);
    (side.length() > STRAIGHT).then(|| side.normalize().reject_from_normalized(axis).normalize())
}

/// The shortest-arc rotation from one direction to another. Unlike glam's, it keeps the smallest angles.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    let (from, to) = (from.normalize_or(Vec3::X), to.normalize_or(from.normalize_or(Vec3::X)));
    let halfway =
        Some(from + to).filter(|sum| sum.length() > STRAIGHT).unwrap_or(from.any_orthonormal_vector());
    Quat::from_vec4(from.cross(halfway).extend(from.dot(halfway)).normalize_or(Vec4::W))
}
