//! Skins and animations.

use std::{
    collections::{HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

use engine_scene::{Clip, Interpolation, Property, Skin, Track};
use glam::{Affine3A, Mat4};
use gltf::json::{self, animation, validation::Checked};

use super::{
    Loader,
    document::{get, valid},
};
use crate::{
    Problem,
    error::{Context, malformed},
};

/// What a scene keeps for each joint of each skinned node.
const JOINT_BYTES: u64 = 80;

/// Accessors that were read, by index and width. Most tracks share their times.
type Keys = HashMap<(usize, usize), Arc<[f32]>>;

impl Loader<'_> {
    pub(super) fn add_skins(&mut self) -> Result<(), Problem> {
        let (root, mut skins) = (self.document.root, HashMap::new());
        for (node, written) in (0..).zip(&root.nodes).filter(|(_, written)| written.mesh.is_some()) {
            let Some(index) = written.skin else { continue };
            let written = get(&root.skins, index, "skin").in_part(format_args!("node {node}"))?;
            self.document.spend(written.joints.len() as u64 * JOINT_BYTES)?;
            if let Entry::Vacant(entry) = skins.entry(index) {
                entry.insert(self.skin(written).in_part(format_args!("skin {index}"))?);
            }
            let id = self.node(json::Index::new(node))?;
            self.parts.scene.set_skin(id, skins[&index].clone()).in_part(format_args!("skin {index}"))?;
        }
        Ok(())
    }

    fn skin(&self, written: &json::Skin) -> Result<Skin, Problem> {
        let joints = written.joints.iter().map(|&joint| self.node(joint)).collect::<Result<Vec<_>, _>>()?;
        let Some(accessor) = written.inverse_bind_matrices else {
            return Ok(Skin::new(joints.into_iter().map(|joint| (joint, Affine3A::IDENTITY))));
        };
        let matrices = self.document.vectors::<16>(accessor, false)?;
        if matrices.len() < joints.len() {
            return Err(malformed(format_args!(
                "it has {} joints, and {} matrices",
                joints.len(),
                matrices.len()
            )));
        }
        Ok(Skin::new(
            joints
                .into_iter()
                .zip(matrices.iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix)))),
        ))
    }

    /// A clip with no name, or with that of an earlier one, is named by its index.
    pub(super) fn add_clips(&mut self) -> Result<(), Problem> {
        let (mut keys, mut names) = (Keys::new(), HashSet::new());
        for (index, written) in self.document.root.animations.iter().enumerate() {
            let mut tracks = Vec::new();
            for (number, channel) in written.channels.iter().enumerate() {
                let part = format!("animation {index}, channel {number}");
                match self.track(written, channel, &mut keys) {
                    Err(Problem::Scene(problem)) => self.warn(format!("{part} was left out: {problem}")),
                    track => tracks.extend(track.in_part(part)?),
                }
            }
            let name = written.name.clone().filter(|name| !name.is_empty() && names.insert(name.clone()));
            self.parts.clips.push(Clip::new(name.unwrap_or_else(|| index.to_string()), tracks));
        }
        Ok(())
    }

    fn track(
        &self,
        written: &json::Animation,
        channel: &animation::Channel,
        keys: &mut Keys,
    ) -> Result<Option<Track>, Problem> {
        let sampler = get(&written.samplers, channel.sampler, "sampler")?;
        let (property, width) = match channel.target.path {
            Checked::Valid(animation::Property::Translation) => (Property::Translation, 3),
            Checked::Valid(animation::Property::Rotation) => (Property::Rotation, 4),
            Checked::Valid(animation::Property::Scale) => (Property::Scale, 3),
            Checked::Valid(animation::Property::MorphTargetWeights) => (Property::Weights, 1),
            Checked::Invalid => return Ok(None),
        };
        let interpolation = match valid(&sampler.interpolation, "interpolation")? {
            animation::Interpolation::Step => Interpolation::Step,
            animation::Interpolation::Linear => Interpolation::Linear,
            animation::Interpolation::CubicSpline => Interpolation::CubicSpline,
        };
        let mut read = |accessor: json::Index<json::Accessor>, width| {
            let numbers: Arc<[f32]> = match (keys.get(&(accessor.value(), width)), width) {
                (Some(known), _) => known.clone(),
                (None, 1) => self.document.vectors::<1>(accessor, false)?.as_flattened().into(),
                (None, 3) => self.document.vectors::<3>(accessor, false)?.as_flattened().into(),
                (None, _) => self.document.vectors::<4>(accessor, false)?.as_flattened().into(),
            };
            keys.insert((accessor.value(), width), numbers.clone());
            // Each track checks its keys, and a player keeps two values of it, so sharing is not free.
            self.document.spend(numbers.len() as u64).map(|()| numbers)
        };
        let (times, values) = (read(sampler.input, 1)?, read(sampler.output, width)?);
        Ok(Some(Track::new(self.node(channel.target.node)?, property, interpolation, times, values)?))
    }
}
