//! Level-of-detail selection. The allowed error is a share of an object's own size, so choosing it reads no mesh.

use engine_scene::ViewCamera;

/// An object gets a coarser class only when that errs by no more than this share of what is allowed, so that it does
/// not flicker.
const HYSTERESIS: f32 = 0.75;

/// A level-of-detail class: the geometric error that an object may have. The finest class allows none, the coarsest
/// half of the object's radius, and each between twice as much as the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grade(pub(crate) u8);

impl Grade {
    pub(crate) const COUNT: usize = 16;
    pub(crate) const COARSEST: Self = Self(Self::COUNT as u8 - 1);

    /// Every class, from the finest.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The class's error, as a share of the object's radius.
    pub fn error(self) -> f32 {
        if self.0 == 0 { 0.0 } else { 1.0 / (1 << (Self::COUNT as u8 - self.0)) as f32 }
    }

    /// The coarsest class whose error is within a share of the radius.
    #[inline]
    fn within(share: f32, stretch: u8) -> Self {
        let exponent = (share.to_bits().cast_signed() >> 23) - 127;
        Self((exponent + Self::COUNT as i32 - i32::from(stretch)).clamp(0, Self::COARSEST.0.into()) as u8)
    }
}

/// Each object's LOD class in a pane, by slot.
pub enum GradeMemory<'m> {
    /// The camera belongs to no pane, so no classes are kept.
    None,
    /// The last frame's classes, which selection updates.
    Follow(&'m mut [Grade]),
    /// This frame's classes, which selection reuses: passes that share depth must draw the same triangles.
    Recall(&'m [Grade]),
}

impl GradeMemory<'_> {
    /// Records that some objects are drawn at a class, which may be finer than they need.
    pub fn note(&mut self, slots: &[u32], grade: Grade) {
        if let Self::Follow(grades) = self {
            slots.iter().for_each(|&slot| grades[slot as usize] = grade);
        }
    }
}

/// Chooses LOD classes for one camera.
pub struct Grading<'m> {
    /// A pixel's size in metres: at the camera, and for each metre of distance.
    pixel: [f32; 2],
    pixel_error: f32,
    /// The classes that were chosen before.
    pub memory: GradeMemory<'m>,
}

impl<'m> Grading<'m> {
    /// A selector that keeps each surface's error within `pixel_error` pixels of the camera's picture.
    pub fn new(camera: &ViewCamera, pixel_error: f32, memory: GradeMemory<'m>) -> Self {
        let size = 2.0 / (camera.view_to_clip.y_axis.y.abs() * camera.size[1] as f32);
        Self { pixel: if camera.is_orthographic() { [size, 0.0] } else { [0.0, size] }, pixel_error, memory }
    }

    #[inline]
    pub(crate) fn pixel_at(&self, distance: f32) -> f32 {
        self.pixel[0] + self.pixel[1] * distance
    }

    /// Chooses an object's class. `pixel` is a pixel's size over the object's radius.
    #[inline]
    pub(crate) fn choose(&mut self, slot: usize, pixel: f32, stretch: u8) -> Grade {
        let allowed = pixel * self.pixel_error;
        let coarsest = Grade::within(allowed, stretch);
        match &mut self.memory {
            GradeMemory::None => coarsest,
            GradeMemory::Recall(grades) => grades[slot],
            GradeMemory::Follow(grades) => {
                grades[slot] = grades[slot].max(Grade::within(allowed * HYSTERESIS, stretch)).min(coarsest);
                grades[slot]
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grade_never_errs_by_more_than_is_allowed() {
        let errors = [-1.0, 0.0, 1e-9, 0.124, 0.125, 0.3, 9.0].map(|share| Grade::within(share, 0).error());
        assert_eq!(errors, [0.0, 0.0, 0.0, 0.0625, 0.125, 0.25, 0.5]);
        assert_eq!(Grade::within(0.3, 2).error(), 0.0625);
    }
}
