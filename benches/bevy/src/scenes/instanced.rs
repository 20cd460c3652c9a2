//! The scenes whose objects share one mesh.

use bevy::prelude::*;

use super::{Builder, cell};
use crate::probe::Tick;

#[derive(Component)]
pub struct Item(u32);

impl Item {
    fn phase(&self, tick: &Tick) -> f32 {
        2.0 * tick.seconds() + 0.1 * (self.0 % 63) as f32
    }
}

fn copies(builder: &mut Builder, mesh: impl Into<Mesh>, count: u32, place: impl Fn(u32) -> Transform) {
    let mesh = builder.meshes.add(mesh);
    for (i, material) in (0..count).zip(builder.palette()) {
        builder.object(mesh.clone(), material, (place(i), Item(i)));
    }
}

pub fn one_cube(mut builder: Builder) {
    builder.sun();
    copies(&mut builder, Cuboid::from_length(1.0), 1, |_| Transform::IDENTITY);
}

fn cube_home(i: u32) -> Vec3 {
    Vec3::new(cell(i % 100, 100, 3.0), cell(i / 10_000, 10, 3.0), cell(i / 100 % 100, 100, 3.0))
}

pub fn cubes(mut builder: Builder) {
    builder.sun();
    copies(&mut builder, Cuboid::from_length(1.0), 100_000, |i| Transform::from_translation(cube_home(i)));
}

pub fn move_cubes(tick: Res<Tick>, mut cubes: Query<(&mut Transform, &Item)>) {
    cubes.par_iter_mut().for_each(|(mut transform, item)| {
        let phase = item.phase(&tick);
        transform.translation = cube_home(item.0) + Vec3::Y * 0.5 * phase.sin();
        transform.rotation = Quat::from_rotation_y(phase);
    });
}

pub fn lights(mut builder: Builder) {
    builder.floor(110.0);
    copies(&mut builder, Sphere::new(0.6).mesh().uv(32, 17), 2_500, |i| {
        Transform::from_xyz(cell(i % 50, 50, 2.0), 0.6, cell(i / 50, 50, 2.0))
    });
    builder.commands.spawn_batch((0..1024).map(|i| {
        let channel = |bit: u32| if (i % 7 + 1) >> bit & 1 == 1 { 1.0 } else { 0.1 };
        let color = Color::linear_rgb(channel(0), channel(1), channel(2));
        (PointLight { color, intensity: 40_000.0, range: 5.0, ..default() }, Item(i))
    }));
}

pub fn move_lights(tick: Res<Tick>, mut lights: Query<(&mut Transform, &Item), With<PointLight>>) {
    for (mut transform, item) in &mut lights {
        let (sin, cos) = item.phase(&tick).sin_cos();
        transform.translation = Vec3::new(
            cell(item.0 % 32, 32, 3.125) + 1.5 * cos,
            2.0,
            cell(item.0 / 32, 32, 3.125) + 1.5 * sin,
        );
    }
}

pub fn shadows(mut builder: Builder) {
    builder.sun();
    builder.floor(320.0);
    copies(&mut builder, Cuboid::from_length(1.0), 10_000, |i| {
        let (x, z) = (i % 100, i / 100);
        let height = (1 + (3 * x + 5 * z) % 4) as f32;
        Transform::from_xyz(cell(x, 100, 3.0), height / 2.0, cell(z, 100, 3.0))
            .with_scale(Vec3::new(1.0, height, 1.0))
    });
}
