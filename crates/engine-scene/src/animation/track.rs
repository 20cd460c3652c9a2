//! Keyframes, and the interpolation between them.

use std::sync::Arc;

use glam::{Quat, Vec4};

use super::{MaterialProperty, Property, Subject};
use crate::{
    MaterialId, NodeId, SceneError,
    error::{Result, ensure},
};

/// Rotations whose dot product is above this are interpolated linearly (nlerp), which deviates a microradian from the
/// arc.
const NEARLY_PARALLEL: f32 = 0.9995;

/// How far from 1 a unit rotation's squared length may be. Keys of 16 bits are within it.
const UNIT_TOLERANCE: f32 = 1e-4;

/// How a track is interpolated from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The value jumps at each key.
    Step,
    /// The value is interpolated linearly or, for a rotation, along the shorter arc (slerp).
    Linear,
    /// The value follows a cubic Hermite spline. Each key holds an incoming tangent, a value and an outgoing tangent.
    CubicSpline,
}

/// One property of one node or material over time. Clones share the keys.
#[derive(Clone, Debug)]
pub struct Track {
    pub(crate) subject: Subject,
    interpolation: Interpolation,
    /// How many numbers one value has.
    pub(super) width: usize,
    /// Whether the values are rotations that need no normalising.
    has_unit_keys: bool,
    /// The average key rate, from which `locate` guesses an index.
    keys_per_second: f32,
    pub(super) times: Arc<[f32]>,
    values: Arc<[f32]>,
}

/// Where a time lies among a track's keys.
#[derive(Clone, Copy, Default)]
pub(super) struct KeyInterval {
    from: usize,
    to: usize,
    /// The time between the two keys, in seconds.
    span: f32,
    /// The share of the span that has passed.
    t: f32,
}

impl Track {
    /// A track of a node's property. `times` are in seconds, and rise. `values` holds each key's numbers in turn.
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

    pub(super) fn of(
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
        let is_unit = |key: &[f32; 4]| (Vec4::from(*key).length_squared() - 1.0).abs() < UNIT_TOLERANCE;
        let has_unit_keys = subject.is_rotation() && values.as_chunks().0.iter().all(is_unit);
        let keys_per_second = (times.len() - 1) as f32 / (times[times.len() - 1] - times[0]);
        Ok(Self { subject, interpolation, width, has_unit_keys, keys_per_second, times, values })
    }

    /// The property that the track animates.
    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// How the track is interpolated between keys.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// Each key's time, in seconds.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// Each key's numbers in turn, with the tangents of a [cubic spline](Interpolation::CubicSpline).
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The numbers of the track's value at a time. The track holds its first key before its start, and its last key
    /// after its end.
    pub fn value_at(&self, time: f32) -> Vec<f32> {
        let mut value = vec![0.0; self.width];
        self.write_value_at(time, &mut value);
        if self.subject.is_rotation() { unit(&value).to_array().into() } else { value }
    }

    /// Locates and samples a time. It is not inlined, and serves all callers but the hot loop that poses crowds.
    #[inline(never)]
    pub(super) fn write_value_at(&self, time: f32, out: &mut [f32]) {
        self.sample(self.locate(time), out);
    }

    #[inline]
    pub(super) fn shares_times_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.times, &other.times)
    }

    /// Finds the two keys around a time. Before the first key or after the last, both are that key.
    pub(super) fn locate(&self, time: f32) -> KeyInterval {
        // Most tracks are baked at a steady rate, and need no search.
        let guess = ((time - self.times[0]) * self.keys_per_second) as u32 as usize;
        let after = match self.times.get(guess..) {
            Some(&[start, end, ..]) if (start..end).contains(&time) => guess + 1,
            _ => self.times.partition_point(|&key| key <= time),
        };
        let (from, to) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        KeyInterval { from, to, span, t: if span > 0.0 { (time - self.times[from]) / span } else { 0.0 } }
    }

    /// Writes the interpolated value's `width` numbers to `out`. A rotation is not normalised.
    #[inline(always)]
    pub(super) fn sample(&self, KeyInterval { from, to, span, t }: KeyInterval, out: &mut [f32]) {
        let at = |index: usize| &self.values[index * self.width..][..self.width];
        match self.interpolation {
            Interpolation::Step => out[..self.width].copy_from_slice(at(from)),
            Interpolation::Linear if self.subject.is_rotation() => {
                let keys = self.values.as_chunks().0;
                let (a, b) = (Vec4::from_array(keys[from]), Vec4::from_array(keys[to]));
                let is_near = self.has_unit_keys && a.dot(b) > NEARLY_PARALLEL;
                if is_near { a + (b - a) * t } else { slerp(&keys[from], &keys[to], t) }.write_to_slice(out);
            }
            Interpolation::Linear => {
                out.iter_mut()
                    .zip(at(from).iter().zip(at(to)))
                    .for_each(|(out, (a, b))| *out = a + (b - a) * t);
            }
            Interpolation::CubicSpline => {
                let rise = t * t * (3.0 - 2.0 * t);
                let terms = [
                    (at(from * 3 + 1), 1.0 - rise),
                    (at(from * 3 + 2), span * t * (t - 1.0) * (t - 1.0)),
                    (at(to * 3), span * t * t * (t - 1.0)),
                    (at(to * 3 + 1), rise),
                ];
                for (index, out) in out[..self.width].iter_mut().enumerate() {
                    *out = terms.iter().map(|(value, share)| value[index] * share).sum();
                }
            }
        }
    }
}

/// Interpolates two rotations along the shorter arc. The result is not normalised.
pub(super) fn slerp(from: &[f32], to: &[f32], share: f32) -> Vec4 {
    let (from, to) = (unit(from), unit(to));
    let dot = from.dot(to);
    if dot.abs() > NEARLY_PARALLEL {
        Vec4::from(from).lerp(Vec4::from(to) * dot.signum(), share)
    } else {
        from.slerp(to, share).into()
    }
}

#[inline]
pub(super) fn unit(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}
