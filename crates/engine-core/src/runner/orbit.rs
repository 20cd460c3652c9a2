use std::f32::consts::FRAC_PI_2;

use engine_scene::Transform;
use glam::{EulerRot, Quat, Vec2, Vec3};

use super::{Input, MouseButton};

// Drag speeds are per logical pixel.
const RADIANS_PER_PIXEL: f32 = 0.006;
const DISTANCES_PER_PIXEL: f32 = 0.0012;
const ZOOM_PER_LINE: f32 = 0.88;

/// An orbit camera controller. The left mouse button rotates the camera around its target, the right or
/// middle button pans, and the wheel zooms. One finger rotates, and two fingers pan and zoom.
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

    /// Applies this frame's mouse and touch input. Returns whether the camera moved.
    pub fn update(&mut self, input: &Input) -> bool {
        let before = *self;
        let (mut turn, mut zoom) = (input.drag(MouseButton::Left), ZOOM_PER_LINE.powf(input.scroll()));
        let mut pan = input.drag(MouseButton::Right) + input.drag(MouseButton::Middle);
        match input.touches() {
            [] => {}
            [finger] => turn += finger.motion,
            [first, second, ..] => {
                let span = first.position - second.position;
                pan += first.motion.midpoint(second.motion);
                zoom *= (span - first.motion + second.motion).length().max(1.0) / span.length().max(1.0);
            }
        }
        let [turn, pan] =
            [turn * RADIANS_PER_PIXEL, pan * DISTANCES_PER_PIXEL].map(|drag| drag / input.pixel_ratio());
        self.yaw -= turn.x;
        self.pitch = (self.pitch - turn.y).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.target += self.transform().rotation * (pan * Vec2::new(-1.0, 1.0)).extend(0.0) * self.distance;
        self.distance = (self.distance * zoom).clamp(1e-6, 1e9);
        *self != before
    }

    /// The point that the camera orbits.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// The camera's current position and rotation.
    pub fn transform(&self) -> Transform {
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0);
        Transform::at(self.target + rotation * Vec3::Z * self.distance).rotated(rotation)
    }
}

#[cfg(test)]
mod tests {
    use winit::event::TouchPhase::{Cancelled, Ended, Moved, Started};

    use super::*;

    #[test]
    fn spreading_two_fingers_to_twice_their_span_halves_the_distance() {
        let (mut input, mut orbit) = (Input::default(), Orbit::new(Vec3::Z * 8.0, Vec3::ZERO));
        for (id, phase, x) in [(7, Started, 90.0), (8, Started, 110.0), (7, Moved, 80.0), (8, Ended, 120.0)] {
            input.touch(id, phase, Vec2::X * x, false);
        }
        assert!(orbit.update(&input) && orbit.transform().translation.abs_diff_eq(Vec3::Z * 4.0, 1e-5));
        input.end_frame();
        assert!(input.touches().len() == 1 && !orbit.update(&input));
    }

    #[test]
    fn a_swipe_turns_as_far_on_any_display_and_its_cancelling_turns_nothing() {
        for ratio in [1.0, 3.0] {
            let (mut input, mut orbit) = (Input::default(), Orbit::new(Vec3::Z, Vec3::ZERO));
            input.pixel_ratio = Some(ratio);
            for (phase, x) in [(Started, 200.0), (Moved, 300.0), (Cancelled, 0.0)] {
                input.touch(1, phase, Vec2::X * x * ratio, false);
            }
            orbit.update(&input);
            assert!((orbit.yaw + 0.6).abs() < 1e-5 && input.touches()[0].is_cancelled, "{orbit:?}");
        }
    }
}
