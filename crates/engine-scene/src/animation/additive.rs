//! Additive layers, which add a clip's difference from some pose to what the other clips give.

use glam::Quat;

use super::{Animator, Playback, Property, Subject, animator::is_in_mask, playback::Role, track::unit};
use crate::{Scene, error::Result};

/// The pose from which an additive clip's differences are measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AdditiveBase {
    /// The clip's own first frame, as suits a flinch or a breath.
    FirstFrame,
    /// The model's rest pose, as suits a clip that holds one pose, such as a lean.
    RestPose,
}

impl Animator {
    /// As [`play`](Self::play), but adds the clip's difference from a pose to what the other clips give. The playback's
    /// weight scales the difference, and may exceed 1. Cross-fades leave the playback alone.
    pub fn play_additive(&mut self, name: &str, base: AdditiveBase) -> Result<&mut Playback> {
        let clip = self.find(name)?;
        self.add_layers = Some(Self::add_layers);
        let playback = self.start(clip);
        playback.role = Role::Additive(base);
        Ok(playback)
    }

    fn add_layers(&mut self, scene: &Scene) {
        let mut first_frame = smallvec::SmallVec::<[f32; 4]>::from_elem(0.0, self.sample.len());
        for playback in &self.playing {
            let Role::Additive(base) = playback.role else { continue };
            for (track, &target) in self.clips[playback.clip].tracks.iter().zip(&self.bindings[playback.clip])
            {
                let target = &mut self.targets[target];
                if !playback.mask.is_empty() && !is_in_mask(scene, &playback.mask, target.subject) {
                    continue;
                }
                target.weight.get_or_insert(0.0);
                track.write_value_at(playback.time, &mut self.sample);
                let base = match base {
                    AdditiveBase::FirstFrame => {
                        track.write_value_at(0.0, &mut first_frame);
                        &first_frame[..]
                    }
                    AdditiveBase::RestPose => &self.rest[target.numbers.clone()],
                };
                let pose = &mut self.blended[target.numbers.clone()];
                add(target.subject, pose, base, &self.sample[..track.width], playback.faded_weight());
            }
        }
    }
}

/// Adds the weighted difference from `base` to `value` to a pose. Rotations are composed in the joint's own space, and
/// scales are multiplied.
fn add(subject: Subject, pose: &mut [f32], base: &[f32], value: &[f32], weight: f32) {
    if subject.is_rotation() {
        let difference = unit(base).inverse() * unit(value);
        let shorter = if difference.w < 0.0 { -difference } else { difference };
        return (unit(pose) * Quat::from_scaled_axis(shorter.to_scaled_axis() * weight)).write_to_slice(pose);
    }
    let is_scale = matches!(subject, Subject::Node(_, Property::Scale));
    for (own, (&base, value)) in pose.iter_mut().zip(base.iter().zip(value)) {
        *own += (value - base) * weight * if is_scale && base != 0.0 { *own / base } else { 1.0 };
    }
}
