//! A coarse grid over a camera's picture, to tell cheaply what may overlap.

use engine_scene::ViewCamera;
use glam::{Mat4, UVec4, Vec4, Vec4Swizzles};

/// The screen grid's cells along each side.
pub const GRID_CELLS: usize = 32;

/// Projects bounding spheres to the cells of a camera's picture.
pub struct ScreenGrid {
    to_clip: Mat4,
    /// How far each coordinate of clip space moves in a metre, at most.
    stretch: Vec4,
}

impl ScreenGrid {
    /// The grid of a camera, which is in the same space as the spheres.
    pub fn new(camera: &ViewCamera) -> Self {
        let to_clip = camera.world_to_clip();
        Self { to_clip, stretch: Vec4::from([0, 1, 2, 3].map(|row| to_clip.row(row).truncate().length())) }
    }

    /// The cells of the left, top, right and bottom edges of a sphere's screen rectangle.
    pub fn of(&self, sphere: Vec4) -> UVec4 {
        let image = self.image_of(sphere).map_or(Vec4::new(0.0, 0.0, 1.0, 1.0), |(image, _)| image);
        (image * GRID_CELLS as f32).as_uvec4().min(UVec4::splat(GRID_CELLS as u32 - 1))
    }

    /// A sphere's screen rectangle in shares of the picture, and its least `w`, unless the sphere reaches behind the
    /// camera.
    #[inline]
    pub(crate) fn image_of(&self, sphere: Vec4) -> Option<(Vec4, f32)> {
        let (center, radius) = (self.to_clip * sphere.with_w(1.0), self.stretch * sphere.w);
        let [nearest, farthest] = [center.w - radius.w, center.w + radius.w];
        let edges =
            center.xyxy() * Vec4::new(1.0, -1.0, 1.0, -1.0) + radius.xyxy() * Vec4::new(-1.0, -1.0, 1.0, 1.0);
        let [near, far] = [edges / nearest, edges / farthest];
        let image = Vec4::from((near.min(far).xy(), near.max(far).zw()));
        (nearest > 0.0).then_some((image * 0.5 + 0.5, nearest))
    }
}

#[cfg(test)]
mod tests {
    use engine_scene::Camera;
    use glam::{Affine3A, Vec2, Vec3};

    use super::*;

    #[test]
    fn the_cells_of_a_sphere_hold_every_point_of_it() {
        let camera = ViewCamera::new(Camera::perspective(1.6, 0.01), &Affine3A::IDENTITY, [64; 2]).unwrap();
        let to_clip = camera.world_to_clip();
        let offsets =
            (0..27).map(|index| glam::IVec3::new(index % 3, index / 3 % 3, index / 9).as_vec3() - 1.0);
        for center in offsets.clone().map(|offset| offset * 1.5 - Vec3::Z * 3.0) {
            let cells = ScreenGrid::new(&camera).of(center.extend(0.4));
            assert!(cells.z - cells.x < GRID_CELLS as u32 / 2, "{center}: {cells}");
            for point in offsets.clone().map(|offset| center + offset.normalize_or_zero() * 0.4) {
                let image = to_clip.project_point3(point).truncate() * Vec2::new(0.5, -0.5) + 0.5;
                let cell =
                    (image * GRID_CELLS as f32).as_uvec2().min(glam::UVec2::splat(GRID_CELLS as u32 - 1));
                assert!(
                    cell.cmpge(cells.xy()).all() && cell.cmple(cells.zw()).all(),
                    "{point}: {cell}, {cells}"
                );
            }
        }
    }
}
