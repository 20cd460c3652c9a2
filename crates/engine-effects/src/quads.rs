//! Textured quads in the world, which sprites and text are made of.

use bytemuck::{Pod, Zeroable};
use engine_render::{Result, View};
use engine_scene::ViewCamera;
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::ensure;

/// The billboard mode of a sprite or text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Facing {
    /// Parallel to the camera's image plane.
    #[default]
    Camera,
    /// Facing the camera, with its top towards the world's +Y, as for a distant tree.
    Upright,
    /// Facing along its node's +Z, as for a sign.
    Node,
}

/// A height or a width, in world space or screen space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Size {
    /// A length in the world. For sprites and text, the node's scale applies.
    Metres(f32),
    /// A fraction of the view's height, at any distance.
    Screen(f32),
}

impl Size {
    pub(crate) fn check(self, message: &'static str) -> Result<()> {
        let (Self::Metres(amount) | Self::Screen(amount)) = self;
        ensure(amount.is_finite() && amount >= 0.0, message)
    }

    /// The size in metres at a camera-relative position.
    pub(crate) fn in_metres(self, camera: &ViewCamera, relative: Vec3) -> f32 {
        let distance = -camera.view_to_world.z_axis.truncate().dot(relative);
        match self {
            Self::Metres(metres) => metres,
            Self::Screen(fraction) => {
                fraction * 2.0 / camera.view_to_clip.y_axis.y
                    * if camera.is_orthographic() { 1.0 } else { distance.max(0.0) }
            }
        }
    }
}

/// `Quad` in `quads.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    pub(crate) top_left: Vec3,
    pub(crate) is_premultiplied: f32,
    pub(crate) across: Vec3,
    /// 0 for additive blending, and 1 for alpha blending.
    pub(crate) coverage: f32,
    pub(crate) down: Vec3,
    /// 1 if the quad shows through occluders.
    pub(crate) is_on_top: f32,
    pub(crate) region: Vec4,
    pub(crate) color: Vec4,
    pub(crate) border: Vec4,
}

/// The camera-relative plane in which a sprite's or a text's quads lie. Its unit is one [`Size`], and its y runs down.
pub(crate) struct Billboard {
    pub(crate) origin: Vec3,
    across: Vec3,
    down: Vec3,
}

impl Billboard {
    pub(crate) fn new(view: &View, placement: Affine3A, facing: Facing, size: Size) -> Self {
        let (camera, origin) = (view.camera(), Vec3::from(placement.translation));
        let own = [placement.x_axis, placement.y_axis].map(Vec3::from);
        let [right, up] = match facing {
            Facing::Camera => [camera.view_to_world.x_axis, camera.view_to_world.y_axis].map(Vec4::truncate),
            Facing::Upright => {
                [camera.view_to_world.x_axis.truncate().with_y(0.0).normalize_or(Vec3::X), Vec3::Y]
            }
            Facing::Node => own.map(Vec3::normalize_or_zero),
        };
        let scale = if matches!(size, Size::Metres(_)) { own.map(Vec3::length).into() } else { Vec2::ONE };
        let unit = scale * size.in_metres(camera, origin);
        Self { origin, across: right * unit.x, down: -up * unit.y }
    }

    pub(crate) fn quad(&self, top_left: Vec2, size: Vec2) -> Quad {
        Quad {
            top_left: self.origin + self.across * top_left.x + self.down * top_left.y,
            across: self.across * size.x,
            down: self.down * size.y,
            ..Quad::zeroed()
        }
    }

    /// The distance from the billboard's origin to the farthest corner of a rectangle.
    pub(crate) fn bounding_radius(&self, top_left: Vec2, size: Vec2) -> f32 {
        let far = top_left.abs().max((top_left + size).abs());
        (self.across * far.x).length().hypot((self.down * far.y).length())
    }
}
