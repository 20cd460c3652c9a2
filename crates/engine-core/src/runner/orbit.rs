use std::{
    f32::consts::{FRAC_PI_2, TAU},
    ops::RangeInclusive,
};

use engine_scene::Transform;
use glam::{EulerRot, Quat, Vec2, Vec3};

use super::{Input, MouseButton};

// Drag speeds are per logical pixel.
const RADIANS_PER_PIXEL: f32 = 0.006;
const DISTANCES_PER_PIXEL: f32 = 0.0012;
const ZOOM_PER_LINE: f32 = 0.88;

/// A damped camera comes to rest within this many radians, or this share of its distance, of its goal.
const AT_REST: f32 = 1e-4;

/// The least and the greatest value of one coordinate.
type Limits = [f32; 2];

const ANY_DISTANCE: Limits = [1e-6, 1e9];
const ANY_ELEVATION: Limits = [-FRAC_PI_2, FRAC_PI_2];

/// Where an orbit's camera is.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    target: Vec3,
    distance: f32,
    azimuth: f32,
    elevation: f32,
}

impl Place {
    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.azimuth, -self.elevation, 0.0)
    }

    /// The place that is a share of the way to a goal, or the goal itself once that is near.
    fn towards(self, goal: Self, share: f32) -> Self {
        let angles = Vec2::new(goal.azimuth - self.azimuth, goal.elevation - self.elevation);
        let lengths = (goal.target - self.target).extend(goal.distance - self.distance);
        if angles.length().max(lengths.length() / goal.distance) * (1.0 - share) < AT_REST {
            return goal;
        }
        Self {
            target: self.target.lerp(goal.target, share),
            distance: self.distance + lengths.w * share,
            azimuth: self.azimuth + angles.x * share,
            elevation: self.elevation + angles.y * share,
        }
    }
}

/// An orbit camera controller. The left mouse button rotates the camera around its target, the right or
/// middle button pans, and the wheel zooms. One finger rotates, and two fingers pan and zoom.
///
/// ```
/// # use engine_core::prelude::*;
/// let orbit = Orbit::new(vec3(0.0, 1.0, 3.0), Vec3::ZERO).distances(1.5..=6.0).elevations(0.0..=1.2).damping(0.1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    now: Place,
    /// Where the input so far leads, which `now` follows.
    goal: Place,
    distances: Limits,
    elevations: Limits,
    azimuths: Option<Limits>,
    pans: bool,
    damping: f32,
    auto_rotation: f32,
}

/// The ends of a range, in order. One that is not a number, or is beyond `widest`, is that of `widest`.
fn limits(range: RangeInclusive<f32>, [least, most]: Limits) -> Limits {
    let [start, end] = [range.start().max(least).min(most), range.end().min(most).max(least)];
    [start.min(end), start.max(end)]
}

impl Orbit {
    /// Starts at `eye`, looking at `target`.
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        let back = (eye - target).normalize_or(Vec3::Z);
        let (azimuth, elevation) = (back.x.atan2(back.z), back.y.clamp(-1.0, 1.0).asin());
        let now = Place { target, distance: eye.distance(target), azimuth, elevation };
        Self {
            now,
            goal: now,
            distances: ANY_DISTANCE,
            elevations: ANY_ELEVATION,
            azimuths: None,
            pans: true,
            damping: 0.0,
            auto_rotation: 0.0,
        }
    }

    /// Limits the distance to the target.
    pub fn distances(self, range: RangeInclusive<f32>) -> Self {
        Self { distances: limits(range, ANY_DISTANCE), ..self }.within_limits()
    }

    /// Limits the camera's angle above the target's horizon, in radians. From 0 up, it stays above a floor.
    pub fn elevations(self, range: RangeInclusive<f32>) -> Self {
        Self { elevations: limits(range, ANY_ELEVATION), ..self }.within_limits()
    }

    /// Limits the camera's angle around the target, in radians from +Z towards +X.
    pub fn azimuths(mut self, range: RangeInclusive<f32>) -> Self {
        let [least, most] = limits(range, [-2.0 * TAU, 2.0 * TAU]);
        self.goal.azimuth += ((least.midpoint(most) - self.goal.azimuth) / TAU).round() * TAU;
        Self { azimuths: Some([least, most]), ..self }.within_limits()
    }

    /// Sets whether the target can be moved.
    pub fn pans(self, pans: bool) -> Self {
        Self { pans, ..self }
    }

    /// Makes the camera glide after the input, and cover half of what is left in this many seconds, at any frame rate.
    pub fn damping(self, half_life: f32) -> Self {
        Self { damping: half_life, ..self }
    }

    /// Turns the camera around the target, in radians a second, while no button or finger is down. At a limit it turns back.
    pub fn auto_rotation(self, speed: f32) -> Self {
        Self { auto_rotation: if speed.is_finite() { speed } else { 0.0 }, ..self }
    }

    fn within_limits(mut self) -> Self {
        self.limit_goal();
        Self { now: self.goal, ..self }
    }

    fn limit_goal(&mut self) {
        let (Self { distances, elevations, azimuths, .. }, goal) = (*self, &mut self.goal);
        goal.distance = goal.distance.clamp(distances[0], distances[1]);
        goal.elevation = goal.elevation.clamp(elevations[0], elevations[1]);
        goal.azimuth = azimuths.map_or(goal.azimuth, |[least, most]| goal.azimuth.clamp(least, most));
    }

    /// Applies this frame's mouse and touch input. Returns whether the camera moved, so a game may sleep when it has not.
    pub fn update(&mut self, input: &Input) -> bool {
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
        let [turn, pan] = [turn * RADIANS_PER_PIXEL, pan * DISTANCES_PER_PIXEL * f32::from(self.pans)]
            .map(|drag| drag / input.pixel_ratio());
        let buttons = [MouseButton::Left, MouseButton::Middle, MouseButton::Right];
        let is_held = !input.touches().is_empty() || buttons.into_iter().any(|button| input.is_held(button));
        let auto_rotation = if is_held { 0.0 } else { self.auto_rotation };
        let (before, goal) = (self.now, &mut self.goal);
        goal.azimuth += auto_rotation * input.delta - turn.x;
        goal.elevation += turn.y;
        goal.target += goal.rotation() * (pan * Vec2::new(-1.0, 1.0)).extend(0.0) * goal.distance;
        goal.distance *= zoom;
        let unlimited = goal.azimuth;
        self.limit_goal();
        if (unlimited - self.goal.azimuth) * auto_rotation > 0.0 {
            self.auto_rotation = -auto_rotation;
        }
        let share = if self.damping > 0.0 { 1.0 - (-input.delta / self.damping).exp2() } else { 1.0 };
        self.now = self.now.towards(self.goal, share);
        self.now != before || self.now != self.goal || auto_rotation != 0.0
    }

    /// The point that the camera orbits.
    pub fn target(&self) -> Vec3 {
        self.now.target
    }

    /// The camera's current position and rotation.
    pub fn transform(&self) -> Transform {
        let rotation = self.now.rotation();
        Transform::at(self.now.target + rotation * Vec3::Z * self.now.distance).rotated(rotation)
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
            assert!((orbit.now.azimuth + 0.6).abs() < 1e-5 && input.touches()[0].is_cancelled, "{orbit:?}");
        }
    }

    fn swipe(orbit: &mut Orbit, from: Vec2, to: Vec2) {
        let mut input = Input::default();
        input.touch(1, Started, from, false);
        input.touch(1, Moved, to, false);
        orbit.update(&input);
    }

    #[test]
    fn limits_hold_the_start_and_any_drag() {
        let mut orbit = Orbit::new(Vec3::Z * 8.0, Vec3::ZERO)
            .distances(1.0..=2.0)
            .elevations(0.0..=0.5)
            .azimuths(-0.25..=0.25);
        assert_eq!(orbit.transform().translation, Vec3::Z * 2.0);
        swipe(&mut orbit, Vec2::ZERO, Vec2::new(-900.0, 900.0));
        let expected =
            Vec3::new(0.25_f32.sin() * 0.5_f32.cos(), 0.5_f32.sin(), 0.25_f32.cos() * 0.5_f32.cos()) * 2.0;
        assert!(orbit.transform().translation.abs_diff_eq(expected, 1e-5), "{orbit:?}");
        let behind = Orbit::new(Vec3::new(-0.1, 0.0, -1.0), Vec3::ZERO)
            .azimuths(3.0..=3.5)
            .distances(f32::NAN..=f32::NAN);
        assert!(behind.transform().translation.abs_diff_eq(Vec3::new(-0.1, 0.0, -1.0), 1e-5));
    }

    #[test]
    fn damping_covers_half_of_the_way_in_its_time_at_any_frame_rate_and_comes_to_rest() {
        for frames in [1, 6, 24] {
            let (mut orbit, mut input) = (Orbit::new(Vec3::Z, Vec3::ZERO).damping(0.1), Input::default());
            swipe(&mut orbit, Vec2::ZERO, Vec2::X * -100.0);
            input.delta = 0.1 / frames as f32;
            assert!(
                (0..frames).all(|_| orbit.update(&input)) && (orbit.now.azimuth - 0.3).abs() < 1e-5,
                "{orbit:?}"
            );
            assert!(
                (0..frames * 13).any(|_| !orbit.update(&input)) && orbit.now.azimuth == orbit.goal.azimuth
            );
        }
    }

    #[test]
    fn auto_rotation_waits_for_a_finger_and_turns_back_at_a_limit() {
        let (mut orbit, mut input) =
            (Orbit::new(Vec3::Z, Vec3::ZERO).auto_rotation(0.5).azimuths(-1.0..=0.75), Input::default());
        input.delta = 1.0;
        assert_eq!(
            [0; 3].map(|_| orbit.update(&input).then_some(orbit.now.azimuth)),
            [0.5, 0.75, 0.25].map(Some)
        );
        input.touch(1, Started, Vec2::ZERO, false);
        assert!(!orbit.update(&input));
    }
}
