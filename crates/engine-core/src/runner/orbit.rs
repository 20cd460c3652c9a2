use std::f32::consts::FRAC_PI_2;

use engine_scene::Transform;
use glam::{EulerRot, Quat, Vec2, Vec3};

use super::{Input, MouseButton};

const RADIANS_PER_PIXEL: f32 = 0.006;
const DISTANCES_PER_PIXEL: f32 = 0.0012;
const ZOOM_PER_LINE: f32 = 0.88;

/// A camera that circles a point. The left button turns it, the right or middle one pans, and the wheel zooms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    target: Vec3,
    distance: f32,
    yaw: f32,
    pitch: f32,
}

impl Orbit {
    /// Starts at `eye`, looking at `target`.
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let back = (eye - target).normalize_or(Vec3::Z);
        Self {
            target,
            distance: eye.distance(target),
            yaw: back.x.atan2(back.z),
            pitch: -back.y.clamp(-1.0, 1.0).asin(),
        }
    }

    /// Follows the mouse. Returns whether it moved.
    pub fn update(&mut self, input: &Input) -> bool {
        let before = *self;
        let turn = input.drag(MouseButton::Left) * RADIANS_PER_PIXEL;
        let pan = (input.drag(MouseButton::Right) + input.drag(MouseButton::Middle)) * DISTANCES_PER_PIXEL;
        self.yaw -= turn.x;
        self.pitch = (self.pitch - turn.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.target += self.transform().rotation * (pan * Vec2::new(-1.0, 1.0)).extend(0.0) * self.distance;
        self.distance = (self.distance * ZOOM_PER_LINE.powf(input.scroll())).clamp(1e-6, 1e9);
        *self != before
    }

    /// The point that it circles.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// Where the camera is now.
    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0);
        Transform::at(self.target + rotation * Vec3::Z * self.distance).rotated(rotation)
    }
}
