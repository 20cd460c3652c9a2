//! Where the camera starts, and the distances that it sees.

use engine_core::{
    prelude::*,
    scene::{Bounds, Projection},
};

use crate::{cli::ShowArgs, scenes::Staging};

pub(crate) fn aspect_of([width, height]: [u32; 2]) -> f32 {
    width.max(1) as f32 / height.max(1) as f32
}

/// A model fills the narrower side of the picture.
pub(crate) fn around(bounds: Bounds, args: &ShowArgs, aspect: f32) -> Staging {
    let fov_y = args.fov.unwrap_or(45.0).to_radians();
    let narrower = ((fov_y / 2.0).tan() * aspect.min(1.0)).atan();
    let (center, radius) = bounds.sphere();
    let eye = center + vec3(0.0, 0.2, 1.0).normalize() * radius / narrower.sin().max(1e-6);
    Staging::still(Camera::perspective(fov_y, radius / 100.0), eye, center)
}

/// The lens and the eye with which a scene that was composed for a wide picture fits a tall one. Half of that comes
/// from stepping back, since a lens alone would distort it.
pub(crate) fn upright(staging: &Staging, aspect: f32) -> (Camera, Vec3) {
    // At a phone's 1 to 2, it shows as much to each side as a picture of 3 to 2.
    let widening = (aspect.recip() * 2.0 - 1.0).max(1.0).sqrt();
    let mut lens = staging.camera;
    if let Projection::Perspective { fov_y, .. } = &mut lens.projection {
        *fov_y = 2.0 * ((*fov_y / 2.0).tan() * widening).atan();
    }
    (lens, staging.target + (staging.eye - staging.target) * widening)
}

/// The distances over which the depth view runs from white to dark: through a model, or around what is looked at.
pub(crate) fn depth_range(bounds: Option<Bounds>, eye: Vec3, target: Vec3) -> [f32; 2] {
    let Some(bounds) = bounds else { return [0.5, 4.0].map(|share| share * eye.distance(target)) };
    let forward = (target - eye).normalize_or_zero();
    let (middle, reach) =
        ((bounds.sphere().0 - eye).dot(forward), (bounds.max - bounds.min).dot(forward.abs()) / 2.0);
    let far = (middle + reach).max(bounds.sphere().1);
    [(middle - reach).clamp(far / 30.0, far * 0.99), far]
}
