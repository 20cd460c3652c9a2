//! A closed box of matt walls, and a path tracer that knows its light.

use std::f32::consts::TAU;

use engine_core::{effects::IndirectLight, prelude::*};

use super::{Hdr, Result, Studio, chalk};

/// The room reaches this far from its middle, and its walls are this thick.
pub(crate) const HALF_SIDE: f32 = 1.0;
const THICKNESS: f32 = 0.04;

/// From the middle.
pub(crate) const SIDES: [Vec3; 6] = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];

#[derive(Clone, Copy)]
pub(crate) struct Wall {
    pub(crate) albedo: Vec3,
    pub(crate) glow: Vec3,
}

impl Wall {
    pub(crate) const WHITE: Self = Self { albedo: Vec3::splat(0.75), glow: Vec3::ZERO };

    pub(crate) fn material(&self) -> Material {
        let mut material = chalk();
        (material.base_color, material.emissive) = (self.albedo.extend(1.0), self.glow);
        material
    }
}

/// What a white, matt surface would show at a point of a room whose walls are in the order of `SIDES`.
pub(crate) fn path_traced(walls: &[Wall; 6], point: Vec3, normal: Vec3) -> Vec3 {
    const PATHS: u16 = 20_000;
    let mut random = fastrand::Rng::with_seed(1);
    let path = |_| {
        let (mut point, mut normal, mut weight, mut sum) = (point, normal, Vec3::ONE, Vec3::ZERO);
        while weight.max_element() > 1e-3 {
            let height = random.f32() * 2.0 - 1.0;
            let on_sphere =
                (Vec2::from_angle(random.f32() * TAU) * (1.0 - height * height).sqrt()).extend(height);
            let along = (normal + on_sphere * 0.999).normalize();
            let distances = (along.signum() * HALF_SIDE - point) / along;
            let axis = distances.min_position();
            let side = axis + 3 * usize::from(along[axis] < 0.0);
            (point, normal) = (point + along * distances[axis], -SIDES[side]);
            sum += weight * walls[side].glow;
            weight *= walls[side].albedo;
        }
        sum
    };
    (0..PATHS).map(path).sum::<Vec3>() / f32::from(PATHS)
}

impl Studio {
    /// With few probes, and as many rays for each as the default has at High.
    pub(crate) fn with_indirect_light() -> Result<Self> {
        let (mut studio, mut light) = (Self::new()?, IndirectLight::default());
        (light.probes, light.rays) = (1024, Some(8192));
        studio.engine.add_pass(Stage::Shadows, light)?;
        studio.look(Camera::perspective(1.7, 0.02), Vec3::Z * 0.9, Vec3::ZERO)?;
        Ok(studio)
    }

    pub(crate) fn add_room(&mut self, walls: &[Wall; 6], turn: Quat) -> Result<Vec<NodeId>> {
        let add = |(side, wall): (&Vec3, &Wall)| {
            let size =
                Vec3::splat(2.0 * (HALF_SIDE + THICKNESS)) - side.abs() * (2.0 * HALF_SIDE + THICKNESS);
            self.add(
                Mesh::cuboid(size),
                wall.material(),
                Transform::at(turn * *side * (HALF_SIDE + THICKNESS / 2.0)).rotated(turn),
            )
        };
        SIDES.iter().zip(walls).map(add).collect()
    }

    pub(crate) fn render_settled(&mut self, side: u32) -> Result<Hdr> {
        self.engine.renderer_mut().settle_next_frame();
        self.render(side)
    }
}
