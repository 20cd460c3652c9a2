use glam::{Affine3A, DVec3, Mat4, UVec2, Vec2, Vec3};

use crate::{
    Camera, Ray, SceneError,
    error::{Result, ensure},
};

/// A camera with its matrices, for one placement and one size of picture.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct ViewCamera {
    pub camera: Camera,
    pub view_to_world: Mat4,
    pub world_to_view: Mat4,
    pub view_to_clip: Mat4,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
    /// The rounding error of the position in `view_to_world`.
    residual: Vec3,
}

impl ViewCamera {
    /// Works out a camera's matrices. The placement's scale does not stretch the picture.
    pub fn new(camera: Camera, placement: &Affine3A, size: [u32; 2]) -> Result<Self> {
        ensure(placement.translation.is_finite(), SceneError::NotFinite("a camera's place"))?;
        let back = Vec3::from(placement.z_axis).try_normalize().ok_or(SceneError::DegenerateCamera)?;
        let right =
            Vec3::from(placement.y_axis).cross(back).try_normalize().ok_or(SceneError::DegenerateCamera)?;
        let view_to_world = Mat4::from_cols(
            right.extend(0.0),
            back.cross(right).extend(0.0),
            back.extend(0.0),
            placement.translation.extend(1.0),
        );
        let size = size.map(|length| length.max(1));
        let view_to_clip = camera.projection.matrix(size[0] as f32 / size[1] as f32);
        Ok(Self {
            camera,
            view_to_world,
            world_to_view: view_to_world.inverse(),
            view_to_clip,
            size,
            residual: Vec3::ZERO,
        })
    }

    /// The view-projection matrix, from world space to clip space.
    pub fn world_to_clip(&self) -> Mat4 {
        self.view_to_clip * self.world_to_view
    }

    /// The camera's position in the world.
    pub fn position(&self) -> Vec3 {
        self.view_to_world.w_axis.truncate()
    }

    /// The camera's position in double precision, which is as precise far from the world's centre as near it.
    pub fn exact_position(&self) -> DVec3 {
        self.position().as_dvec3() + self.residual.as_dvec3()
    }

    /// The same camera, moved without losing precision.
    pub fn shifted(&self, by: DVec3) -> Self {
        let (exact, mut moved) = (self.exact_position() + by, *self);
        if by != DVec3::ZERO {
            let position = exact.as_vec3();
            moved.residual = (exact - position.as_dvec3()).as_vec3();
            moved.view_to_world.w_axis = position.extend(1.0);
            moved.world_to_view.w_axis = self.world_to_view.transform_vector3(-position).extend(1.0);
        }
        moved
    }

    /// Whether the projection is orthographic.
    pub fn is_orthographic(&self) -> bool {
        self.view_to_clip.z_axis.w == 0.0
    }

    /// Where a point appears, in pixels from the top left. `None` if it is nearer than the near plane.
    pub fn to_screen(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.world_to_clip() * point.extend(1.0);
        (clip.z <= clip.w)
            .then(|| (Vec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * UVec2::from(self.size).as_vec2())
    }

    /// The ray through a point of the picture, given in pixels. It starts on the near plane, and its distances are in
    /// metres.
    pub fn ray(&self, pixel: Vec2) -> Ray {
        let place = (pixel / UVec2::from(self.size).as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let clip_to_view = self.view_to_clip.inverse();
        let [near, beyond] = [1.0, 0.5].map(|depth| clip_to_view.project_point3(place.extend(depth)));
        let direction = self.view_to_world.transform_vector3(beyond - near).normalize_or_zero();
        Ray { origin: self.view_to_world.transform_point3(near), direction }
    }
}
