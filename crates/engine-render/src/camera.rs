use bytemuck::{Pod, Zeroable};
use engine_scene::{Camera, NodeId, Projection, Scene};
use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::{RenderError, Result};

/// A camera as one view uses it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct ViewCamera {
    pub camera: Camera,
    pub view_to_world: Mat4,
    pub world_to_view: Mat4,
    pub view_to_clip: Mat4,
    /// The view's width and height in pixels.
    pub size: [u32; 2],
}

/// `Camera` in `modules/camera.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CameraUniform {
    world_to_clip: Mat4,
    world_to_view: Mat4,
    view_to_world: Mat4,
    clip_to_view: Mat4,
    eye: Vec4,
    size: Vec2,
    exposure: f32,
    padding: f32,
}

impl ViewCamera {
    pub(crate) fn new(scene: &Scene, node: NodeId, size: [u32; 2]) -> Result<Self> {
        let (camera, world) = (scene.camera(node)?, scene.world_transform(node)?);
        // A parent's scale does not stretch the picture.
        let back = Vec3::from(world.z_axis).try_normalize().ok_or(RenderError::DegenerateCamera)?;
        let right =
            Vec3::from(world.y_axis).cross(back).try_normalize().ok_or(RenderError::DegenerateCamera)?;
        let view_to_world = Mat4::from_cols(
            right.extend(0.0),
            back.cross(right).extend(0.0),
            back.extend(0.0),
            world.translation.extend(1.0),
        );
        let view_to_clip = camera.projection.matrix(size[0] as f32 / size[1] as f32);
        Ok(Self { camera, view_to_world, world_to_view: view_to_world.inverse(), view_to_clip, size })
    }

    /// From the world to clip space.
    pub fn world_to_clip(&self) -> Mat4 {
        self.view_to_clip * self.world_to_view
    }

    pub(crate) fn uniform(&self) -> CameraUniform {
        let has_parallel_rays = matches!(self.camera.projection, Projection::Orthographic { .. });
        CameraUniform {
            world_to_clip: self.world_to_clip(),
            world_to_view: self.world_to_view,
            view_to_world: self.view_to_world,
            clip_to_view: self.view_to_clip.inverse(),
            eye: if has_parallel_rays { self.view_to_world.z_axis } else { self.view_to_world.w_axis },
            size: self.size.map(|length| length as f32).into(),
            exposure: self.camera.exposure,
            padding: 0.0,
        }
    }
}

#[cfg(test)]
crate::cache::layout_test!(CameraUniform, "camera": world_to_clip, world_to_view, view_to_world, clip_to_view, eye, size, exposure);
