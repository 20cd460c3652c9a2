use std::{collections::BTreeMap, sync::Arc};

use glam::{Quat, Vec4};

use super::{MaterialProperty, Property, Subject};
use crate::{
    MaterialId, NodeId, SceneError,
    error::{Result, ensure},
};

/// How a track gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It jumps.
    Step,
    /// In a line, or for a rotation along the shorter arc.
    Linear,
    /// By a Hermite curve. Each key holds an incoming tangent, a value and an outgoing tangent.
    CubicSpline,
}

/// One property of one node or material over time. Clones share the keys.
#[derive(Clone, Debug)]
pub struct Track {
    pub(crate) subject: Subject,
    interpolation: Interpolation,
    /// The numbers in one value.
    pub(super) width: usize,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

impl Track {
    /// `times` are in seconds, and rise. `values` holds each key's numbers in turn.
    pub fn new(
        node: NodeId,
        property: Property,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self> {
        Self::of(Subject::Node(node, property), property.width(), interpolation, times.into(), values.into())
    }

    /// As [`new`](Self::new), for the weight of one of a node's morph targets.
    pub fn of_morph_target(
        node: NodeId,
        target: u16,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self> {
        Self::of(Subject::MorphWeight(node, target), Some(1), interpolation, times.into(), values.into())
    }

    /// As [`new`](Self::new), for a material. Each spawn of a model has its own copy of the materials that its clips change.
    pub fn of_material(
        material: MaterialId,
        property: MaterialProperty,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self> {
        Self::of(
            Subject::Material(material, property),
            Some(property.width()),
            interpolation,
            times.into(),
            values.into(),
        )
    }

    fn of(
        subject: Subject,
        width: Option<usize>,
        interpolation: Interpolation,
        times: Arc<[f32]>,
        values: Arc<[f32]>,
    ) -> Result<Self> {
        ensure(
            times.iter().chain(&*values).all(|number| number.is_finite()),
            SceneError::NotFinite("a track's keys"),
        )?;
        ensure(
            !times.is_empty() && times.is_sorted(),
            SceneError::OutOfRange("a track needs times that rise"),
        )?;
        let count = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = width.unwrap_or((values.len() / count).max(1));
        ensure(
            values.len() == count * width,
            SceneError::KeyCount { times: times.len(), numbers: values.len() },
        )?;
        Ok(Self { subject, interpolation, width, times, values })
    }

    /// Before the first key and after the last, the value is theirs.
    pub(super) fn sample(&self, time: f32, out: &mut Vec<f32>) {
        let after = self.times.partition_point(|&key| key <= time);
        let (from, to) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        let at = |index: usize| &self.values[index * self.width..][..self.width];
        out.clear();
        match self.interpolation {
            Interpolation::Step => out.extend_from_slice(at(from)),
            Interpolation::Linear if self.subject.is_rotation() => {
                out.extend(unit(at(from)).slerp(unit(at(to)), t).to_array());
            }
            Interpolation::Linear => out.extend(at(from).iter().zip(at(to)).map(|(a, b)| a + (b - a) * t)),
            Interpolation::CubicSpline => {
                let rise = t * t * (3.0 - 2.0 * t);
                let terms = [
                    (at(from * 3 + 1), 1.0 - rise),
                    (at(from * 3 + 2), span * t * (t - 1.0) * (t - 1.0)),
                    (at(to * 3), span * t * t * (t - 1.0)),
                    (at(to * 3 + 1), rise),
                ];
                out.extend(
                    (0..self.width)
                        .map(|index| terms.iter().map(|(value, share)| value[index] * share).sum::<f32>()),
                );
            }
        }
    }
}

pub(super) fn unit(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}

/// Tracks that play together.
#[derive(Clone, Debug)]
pub struct Clip {
    name: Arc<str>,
    duration: f32,
    pub(crate) tracks: Vec<Track>,
}

impl Clip {
    /// It starts at 0, and lasts until its last key.
    pub fn new(name: impl Into<Arc<str>>, tracks: Vec<Track>) -> Self {
        let duration = tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max);
        Self { name: name.into(), duration, tracks }
    }

    /// Whether no two of some clips change the same node or material, as when a file has one clip for each object.
    pub fn are_independent(clips: &[Self]) -> bool {
        let mut owners = BTreeMap::new();
        clips.iter().enumerate().all(|(index, clip)| {
            let mut things = clip.tracks.iter().map(|track| (track.subject.node(), track.subject.material()));
            things.all(|thing| *owners.entry(thing).or_insert(index) == index)
        })
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }
}
