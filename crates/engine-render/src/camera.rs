use bytemuck::{Pod, Zeroable};
use engine_scene::ViewCamera;
use glam::{DVec3, Mat4, Vec2, Vec4};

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
    seconds: f32,
    relative_to_clip: Mat4,
    origin: Vec4,
    from_origin: Vec4,
}

impl CameraUniform {
    pub(crate) fn new(view: &ViewCamera, origin: DVec3, seconds: f64) -> Self {
        Self {
            world_to_clip: view.world_to_clip(),
            world_to_view: view.world_to_view,
            view_to_world: view.view_to_world,
            clip_to_view: view.view_to_clip.inverse(),
            eye: if view.is_orthographic() { view.view_to_world.z_axis } else { view.view_to_world.w_axis },
            size: view.size.map(|length| length as f32).into(),
            exposure: view.camera.exposure,
            seconds: seconds as f32,
            relative_to_clip: view.shifted(-view.exact_position()).world_to_clip(),
            origin: origin.as_vec3().extend(0.0),
            from_origin: (view.exact_position() - origin).as_vec3().extend(0.0),
        }
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(CameraUniform, "camera": world_to_clip, world_to_view, view_to_world, clip_to_view, eye, size, exposure, seconds, relative_to_clip, origin, from_origin);
