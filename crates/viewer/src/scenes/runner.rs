//! A skinned figure of tubes, and its stride.

use std::f32::consts::{PI, TAU};

use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{Influences, Skin},
};

use super::Result;

/// One tube, which hangs from its joint.
struct Limb {
    parent: Option<usize>,
    /// Where the joint is, at rest.
    top: Vec3,
    length: f32,
    radius: f32,
    /// Its mean angle, how far it swings, and when in the stride.
    swing: [f32; 3],
}

fn limbs() -> Vec<Limb> {
    let trunk =
        Limb { parent: None, top: Vec3::Y * 1.5, length: 0.6, radius: 0.15, swing: [0.15, 0.03, 0.0] };
    let head = Limb { parent: Some(0), top: Vec3::Y * 1.78, length: 0.24, radius: 0.1, swing: [0.0; 3] };
    let mut limbs = vec![trunk, head];
    for (side, phase) in [(-1.0, 0.0), (1.0, PI)] {
        let pairs = [
            (vec3(0.09 * side, 0.92, 0.0), 0.45, 0.07, [[-0.4, 0.75, phase], [0.8, 0.7, phase - 1.6]]),
            (vec3(0.2 * side, 1.45, 0.0), 0.3, 0.045, [[0.0, -0.8, phase], [-1.4, -0.2, phase]]),
        ];
        for (top, length, radius, [upper, lower]) in pairs {
            limbs.push(Limb { parent: Some(0), top, length, radius, swing: upper });
            limbs.push(Limb {
                parent: Some(limbs.len() - 1),
                top: top - Vec3::Y * length,
                length,
                radius: radius * 0.8,
                swing: lower,
            });
        }
    }
    limbs
}

fn mesh(limbs: &[Limb]) -> Result<Mesh> {
    let (mut positions, mut normals, mut indices, mut influences) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (joint, limb) in (0..).zip(limbs) {
        let tube = Mesh::cylinder(limb.radius * 0.8, limb.radius, limb.length, 12, 1);
        indices.extend(tube.indices().iter().map(|index| index + positions.len() as u32));
        positions.extend(tube.positions().iter().map(|&at| at + limb.top - Vec3::Y * limb.length / 2.0));
        normals.extend(tube.normals().unwrap_or_default());
        influences.resize(positions.len(), Influences { joints: [joint; 4], weights: [1.0, 0.0, 0.0, 0.0] });
    }
    Mesh::new(positions, indices)?.with_normals(normals)?.with_influences(vec![influences])
}

/// It faces +Z.
pub(super) struct Runner {
    pub(super) root: NodeId,
    joints: Vec<(NodeId, [f32; 3])>,
}

impl Runner {
    pub(super) fn add(scene: &mut Scene, material: Material) -> Result<Self> {
        let (limbs, mut joints) = (limbs(), Vec::<(NodeId, _)>::new());
        let drawn = Node::mesh(scene.add_mesh(mesh(&limbs)?), scene.add_material(material)?);
        let root = scene.add(drawn)?;
        for limb in &limbs {
            let (parent, base) =
                limb.parent.map_or((root, Vec3::ZERO), |parent| (joints[parent].0, limbs[parent].top));
            joints.push((scene.add(Node::default().at(limb.top - base).child_of(parent))?, limb.swing));
        }
        let binds = limbs.iter().map(|limb| Affine3A::from_translation(-limb.top));
        scene.set_skin(root, Skin::new(joints.iter().map(|joint| joint.0).zip(binds)))?;
        Ok(Self { root, joints })
    }

    pub(super) fn pose(&self, scene: &mut Scene, strides: f32) -> Result<()> {
        self.joints.iter().try_for_each(|&(joint, [mean, reach, phase])| {
            scene.set_rotation(joint, Quat::from_rotation_x(mean + reach * (strides * TAU + phase).sin()))
        })
    }
}
