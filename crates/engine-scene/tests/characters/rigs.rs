//! One humanoid, built as different exporters would.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use engine_scene::{Clip, ModelParts, Node, NodeId, Skin, Transform};
use glam::{Affine3A, Quat, Vec3, vec3};

use crate::support::{Result, moves, turns};

/// Each joint's name, parent and offset in metres, in a T-pose that faces +Z.
pub(crate) const JOINTS: [(&str, &str, Vec3); 13] = [
    ("Hips", "", vec3(0.0, 1.0, 0.0)),
    ("Spine", "Hips", vec3(0.0, 0.2, 0.0)),
    ("Chest", "Spine", vec3(0.0, 0.3, 0.0)),
    ("Head", "Chest", vec3(0.0, 0.2, 0.0)),
    ("LeftArm", "Chest", vec3(0.2, 0.0, 0.0)),
    ("LeftForeArm", "LeftArm", vec3(0.3, 0.0, 0.0)),
    ("LeftHand", "LeftForeArm", vec3(0.3, 0.0, 0.0)),
    ("LeftUpLeg", "Hips", vec3(0.1, 0.0, 0.0)),
    ("LeftLeg", "LeftUpLeg", vec3(0.0, -0.5, 0.0)),
    ("LeftFoot", "LeftLeg", vec3(0.0, -0.5, 0.0)),
    ("RightUpLeg", "Hips", vec3(-0.1, 0.0, 0.0)),
    ("RightLeg", "RightUpLeg", vec3(0.0, -0.5, 0.0)),
    ("RightFoot", "RightLeg", vec3(0.0, -0.5, 0.0)),
];

#[derive(Clone, Copy)]
pub(crate) struct Rig {
    pub(crate) name: fn(&str) -> String,
    pub(crate) armature: Transform,
    pub(crate) size: f32,
    /// Gives each joint other axes, unless it is 0.
    pub(crate) axes: f32,
    pub(crate) facing: Quat,
    pub(crate) is_a_pose: bool,
    pub(crate) without: &'static str,
}

impl Rig {
    pub(crate) const PLAIN: Self = Self {
        name: str::to_owned,
        armature: Transform::IDENTITY,
        size: 1.0,
        axes: 0.0,
        facing: Quat::IDENTITY,
        is_a_pose: false,
        without: "",
    };

    pub(crate) fn mixamo() -> Self {
        let armature =
            Transform::IDENTITY.rotated(Quat::from_rotation_x(FRAC_PI_2)).scaled(Vec3::splat(0.01));
        Self { name: |name| format!("mixamorig:{name}"), armature, axes: 1.0, ..Self::PLAIN }
    }

    /// A joint's rotation in the model, at rest.
    fn rotation(&self, index: usize) -> Quat {
        let turn = self.axes * (index + 1) as f32;
        self.facing * Quat::from_scaled_axis(vec3(turn.sin(), (2.0 * turn).sin(), (3.0 * turn).sin()) * 1.5)
    }

    /// The rig's nodes are in the order of `JOINTS`. For a joint that the rig lacks, its parent stands in.
    pub(crate) fn build(&self) -> Result<(ModelParts, Vec<NodeId>)> {
        let mut parts = ModelParts::default();
        let armature = parts.scene.add(Node::default().named("Armature").at(self.armature))?;
        // A mesh with a joint's name comes first.
        let mesh = parts.scene.add(Node::default().named("Head").child_of(armature))?;
        let (mut nodes, mut places) = (Vec::new(), Vec::new());
        for (index, (name, parent, offset)) in JOINTS.into_iter().enumerate() {
            let parent = JOINTS.iter().position(|joint| joint.0 == parent);
            let is_lowered = self.is_a_pose && ["LeftForeArm", "LeftHand"].contains(&name);
            let offset = if is_lowered { Quat::from_rotation_z(-FRAC_PI_4) * offset } else { offset };
            places
                .push(parent.map_or(Vec3::ZERO, |parent| places[parent]) + self.facing * offset * self.size);
            let parent = parent.map_or(armature, |parent| nodes[parent]);
            let global =
                Transform::at(places[index]).rotated(self.rotation(index)).scaled(self.armature.scale);
            let own = parts.scene.world_transform(parent)?.inverse() * global.to_affine();
            let node = Node::default().named((self.name)(name)).at(own).child_of(parent);
            nodes.push(if name == self.without { parent } else { parts.scene.add(node)? });
        }
        parts.scene.set_skin(mesh, Skin::new(nodes.iter().map(|&joint| (joint, Affine3A::IDENTITY))))?;
        Ok((parts, nodes))
    }

    /// The rig as a model, with a clip in which, over 2 s, the hips move and some joints turn about the model's axes.
    /// It keys all joints' translations, as Mixamo does.
    pub(crate) fn acting(&self, travel: Vec3, bends: &[(&str, Vec3)]) -> Result<ModelParts> {
        let (mut parts, nodes) = self.build()?;
        let mut tracks = Vec::new();
        for (index, &node) in nodes.iter().enumerate() {
            let rest = parts.scene.transform(node)?;
            let shift = self.armature.to_affine().inverse().transform_vector3(travel);
            let end = rest.translation + if index == 0 { shift } else { Vec3::ZERO };
            tracks.push(moves(node, &[(0.0, rest.translation), (2.0, end)])?);
            if let Some(&(_, bend)) = bends.iter().find(|bend| bend.0 == JOINTS[index].0) {
                let own = Quat::from_scaled_axis(self.rotation(index).inverse() * bend);
                tracks.push(turns(node, &[(0.0, rest.rotation), (2.0, rest.rotation * own)])?);
            }
        }
        parts.clips.push(Clip::new("mixamo.com", tracks));
        Ok(parts)
    }
}
