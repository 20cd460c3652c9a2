//! `crowd`: skinned characters. Their keys are blended directly, which costs Bevy less than its animation graph.

use std::f32::consts::TAU;

use bevy::{
    mesh::{
        VertexAttributeValues,
        skinning::{SkinnedMesh, SkinnedMeshInverseBindposes},
    },
    prelude::*,
};

use super::{
    Builder, cell,
    sheets::{around, sheets},
};
use crate::probe::Tick;

const LIMBS: u32 = 5;
const JOINTS_PER_LIMB: u32 = 10;
const BONE: f32 = 0.2;
const CLIP_SECONDS: f32 = 2.0;
const STEPS: usize = 30;

/// Each joint's rotations.
#[derive(Resource)]
pub struct Keys(Vec<[Quat; STEPS + 1]>);

#[derive(Component)]
pub struct Joint {
    track: usize,
    lead_seconds: f32,
}

fn foot(limb: u32) -> Vec3 {
    around(limb as f32 / LIMBS as f32) * 0.25
}

fn body() -> Mesh {
    let (mut joints, mut weights) = (Vec::new(), Vec::new());
    let tubes = sheets(LIMBS, UVec2::new(12, 36), |limb, uv| {
        // Rings lie a quarter of a bone apart.
        let bones = ((1.0 - uv.y) * (JOINTS_PER_LIMB - 1) as f32 * 4.0).round() / 4.0;
        let nearest = [-1.0, 0.0, 1.0, 2.0].map(|step| bones.floor() + step);
        let pulls = Vec4::from(nearest.map(|joint| 2.25 - (bones - joint).abs()));
        joints.push(
            nearest.map(|joint| (limb * JOINTS_PER_LIMB + (joint as u32).min(JOINTS_PER_LIMB - 1)) as u16),
        );
        weights.push(pulls / pulls.element_sum());
        (foot(limb) + (around(uv.x) * 0.1).with_y(bones * BONE), around(uv.x))
    });
    tubes
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights)
}

fn keys(joint: u32) -> [Quat; STEPS + 1] {
    std::array::from_fn(|key| {
        let (sin, cos) = (TAU * key as f32 / STEPS as f32 + 0.4 * joint as f32).sin_cos();
        Quat::from_scaled_axis(Vec3::new(sin, 0.0, cos) * 0.15)
    })
}

pub fn spawn(mut builder: Builder, mut poses: ResMut<Assets<SkinnedMeshInverseBindposes>>) {
    builder.sun();
    builder.floor(60.0);
    characters(&mut builder, &mut poses, 300, |i| {
        Transform::from_xyz(cell(i % 20, 20, 2.0), 0.0, cell(i / 20, 15, 2.0))
    });
}

/// Spawns characters for [`bend`] to pose, each with `more` on its root.
pub fn characters<B: Bundle>(
    builder: &mut Builder,
    poses: &mut Assets<SkinnedMeshInverseBindposes>,
    count: u32,
    more: impl Fn(u32) -> B,
) {
    let all_joints = 0..LIMBS * JOINTS_PER_LIMB;
    builder.commands.insert_resource(Keys(all_joints.clone().map(keys).collect()));
    let unbind = |j: u32| {
        Mat4::from_translation(-foot(j / JOINTS_PER_LIMB).with_y(BONE * (j % JOINTS_PER_LIMB) as f32))
    };
    let inverse_bindposes = poses.add(all_joints.clone().map(unbind).collect::<Vec<_>>());
    let body = builder.meshes.add(body());
    for (i, material) in (0..count).zip(builder.palette()) {
        let root = builder.object(body.clone(), material, more(i));
        let mut joints = Vec::new();
        for j in all_joints.clone() {
            let (parent, offset) = match joints.last().filter(|_| j % JOINTS_PER_LIMB > 0) {
                Some(&below) => (below, Vec3::Y * BONE),
                None => (root, foot(j / JOINTS_PER_LIMB)),
            };
            let joint = Joint { track: j as usize, lead_seconds: 0.137 * i as f32 };
            joints.push(
                builder.commands.spawn((joint, ChildOf(parent), Transform::from_translation(offset))).id(),
            );
        }
        builder
            .commands
            .entity(root)
            .insert(SkinnedMesh { inverse_bindposes: inverse_bindposes.clone(), joints });
    }
}

pub fn bend(tick: Res<Tick>, keys: Res<Keys>, mut joints: Query<(&mut Transform, &Joint)>) {
    joints.par_iter_mut().for_each(|(mut transform, joint)| {
        let steps = ((tick.seconds() + joint.lead_seconds) / CLIP_SECONDS).rem_euclid(1.0) * STEPS as f32;
        let (track, key) = (&keys.0[joint.track], (steps as usize).min(STEPS - 1));
        transform.rotation = track[key].slerp(track[key + 1], steps - key as f32);
    });
}
