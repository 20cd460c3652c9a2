use bytemuck::{Pod, Zeroable};
use engine_scene::ViewCamera;
use glam::{DVec3, Mat4, Vec2, Vec3, Vec4};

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
    origin: Vec3,
    is_offscreen: f32,
    from_origin: Vec3,
    adaptation: f32,
    jitter: Vec2,
    mip_bias: f32,
    phase: f32,
}

/// How one frame samples the picture, for TAA.
#[derive(Clone, Copy, Default)]
pub(crate) struct Jitter {
    /// The sub-pixel offset, in pixels to the right and down.
    pub(crate) offset: Vec2,
    mip_bias: f32,
    phase: f32,
}

impl Jitter {
    /// A frame's jitter, from Roberts' R2 sequence, any run of which covers a pixel evenly. It starts at the centre.
    /// `scale` is the render scale.
    pub(crate) fn of_frame(frame: u16, scale: f32) -> Self {
        let [x, y, phase] = [0.754_877_666, 0.569_840_291, 0.618_033_989]
            .map(|step| (0.5 + f64::from(frame) * step).fract() as f32);
        Self { offset: Vec2::new(x, y) - 0.5, mip_bias: scale.log2() + MIP_BIAS, phase }
    }
}

/// Shaders' time starts again after this many seconds, so that a float keeps half a millisecond. It is within 0.001 of
/// 1,130 turns, so `sin(k * t)` does not jump if `k` is a multiple of 0.1, nor `fract(k * t)` for a multiple of 0.01.
const CLOCK_PERIOD: f64 = 7100.0;

/// TAA's mip bias: the mean of many samples can take finer textures than one sample.
const MIP_BIAS: f32 = -1.0;

impl CameraUniform {
    pub(crate) fn new(view: &ViewCamera, origin: DVec3, seconds: f64, jitter: Jitter) -> Self {
        let (mut view, size) = (*view, Vec2::from(view.size.map(|length| length as f32)));
        view.view_to_clip = Mat4::from_translation((jitter.offset / size * Vec2::new(2.0, -2.0)).extend(0.0))
            * view.view_to_clip;
        Self {
            world_to_clip: view.world_to_clip(),
            world_to_view: view.world_to_view,
            view_to_world: view.view_to_world,
            clip_to_view: view.view_to_clip.inverse(),
            eye: if view.is_orthographic() { view.view_to_world.z_axis } else { view.view_to_world.w_axis },
            size,
            exposure: view.camera.exposure,
            seconds: (seconds % CLOCK_PERIOD) as f32,
            relative_to_clip: view.shifted(-view.exact_position()).world_to_clip(),
            origin: origin.as_vec3(),
            is_offscreen: 0.0,
            from_origin: (view.exact_position() - origin).as_vec3(),
            adaptation: 1.0,
            jitter: jitter.offset,
            mip_bias: jitter.mip_bias,
            phase: jitter.phase,
        }
    }

    pub(crate) fn adaptation(self, adaptation: f32) -> Self {
        Self { adaptation, ..self }
    }

    pub(crate) fn offscreen(self, is_offscreen: bool) -> Self {
        Self { is_offscreen: is_offscreen.into(), ..self }
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(CameraUniform, "camera": world_to_clip, world_to_view, view_to_world, clip_to_view, eye, size, exposure, seconds, relative_to_clip, origin, is_offscreen, from_origin, adaptation, jitter, mip_bias, phase);
