//! Level-of-detail selection. The allowed error is a share of an object's own size, so choosing it reads no mesh.

use engine_scene::ViewCamera;

/// An object gets a coarser class only when that errs by no more than this share of what is allowed, so that it does
/// not flicker.
const HYSTERESIS: f32 = 0.75;

/// A level-of-detail class: the geometric error that an object may have. The finest class allows none, the coarsest
/// half of the object's radius, and each between twice as much as the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LodClass(pub(crate) u8);

impl LodClass {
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

    /// The finest class that allows a displacement, as a share of the radius. None allows one that is not stated.
    #[inline]
    pub(crate) fn allowing(share: f32) -> Self {
        Self(if share > 0.0 { Self::within(share, 0).0 + 1 } else { Self::COUNT as u8 })
    }

    /// The coarsest class whose error is within a share of the radius.
    #[inline]
    fn within(share: f32, stretch: u8) -> Self {
        let exponent = (share.to_bits().cast_signed() >> 23) - 127;
        Self((exponent + Self::COUNT as i32 - i32::from(stretch)).clamp(0, Self::COARSEST.0.into()) as u8)
    }
}

/// Each object's LOD class in a pane, by slot.
pub enum LodHistory<'m> {
    /// The camera belongs to no pane, so no classes are kept.
    None,
    /// The last frame's classes, which selection updates.
    Update(&'m mut [LodClass]),
    /// This frame's classes, which selection reuses: passes that share depth must draw the same triangles.
    Reuse(&'m [LodClass]),
}

impl LodHistory<'_> {
    /// Records that some objects are drawn at a class, which may be finer than they need.
    pub fn record(&mut self, slots: &[u32], lod_class: LodClass) {
        if let Self::Update(lod_classes) = self {
            slots.iter().for_each(|&slot| lod_classes[slot as usize] = lod_class);
        }
    }
}

/// Chooses LOD classes for one camera.
pub struct LodSelector<'m> {
    /// A pixel's size in metres: at the camera, and for each metre of distance.
    pixel: [f32; 2],
    pixel_error: f32,
    /// The classes that were chosen before.
    pub history: LodHistory<'m>,
}

impl<'m> LodSelector<'m> {
    /// A selector that keeps each surface's error within `pixel_error` pixels of the camera's picture.
    pub fn new(camera: &ViewCamera, pixel_error: f32, history: LodHistory<'m>) -> Self {
        let size = 2.0 / (camera.view_to_clip.y_axis.y.abs() * camera.size[1] as f32);
        Self { pixel: if camera.is_orthographic() { [size, 0.0] } else { [0.0, size] }, pixel_error, history }
    }

    #[inline]
    pub(crate) fn pixel_at(&self, distance: f32) -> f32 {
        self.pixel[0] + self.pixel[1] * distance
    }

    /// Chooses an object's class. `pixel` is a pixel's size over the object's radius.
    #[inline]
    pub(crate) fn choose(&mut self, slot: usize, pixel: f32, stretch: u8) -> LodClass {
        let allowed = pixel * self.pixel_error;
        let coarsest = LodClass::within(allowed, stretch);
        match &mut self.history {
            LodHistory::None => coarsest,
            LodHistory::Reuse(lod_classes) => lod_classes[slot],
            LodHistory::Update(lod_classes) => {
                lod_classes[slot] =
                    lod_classes[slot].max(LodClass::within(allowed * HYSTERESIS, stretch)).min(coarsest);
                lod_classes[slot]
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_never_errs_by_more_than_is_allowed() {
        let errors =
            [-1.0, 0.0, 1e-9, 0.124, 0.125, 0.3, 9.0].map(|share| LodClass::within(share, 0).error());
        assert_eq!(errors, [0.0, 0.0, 0.0, 0.0625, 0.125, 0.25, 0.5]);
        assert_eq!(LodClass::within(0.3, 2).error(), 0.0625);
    }
}
