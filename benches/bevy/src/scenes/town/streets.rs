//! The vehicles, walkers and lamps.

use std::f32::consts::FRAC_PI_2;

use bevy::{camera::visibility::VisibilityRange, mesh::skinning::SkinnedMeshInverseBindposes, prelude::*};

use super::{BLOCK, SIDE, WIDTH};
use crate::{
    probe::Tick,
    scenes::{Builder, cell, crowd},
};

const VEHICLES: u32 = 500;
const WALKERS: u32 = 100;
const LAMPS: u32 = 200;
const WHEEL_RANGE: f32 = 400.0;

#[derive(Component)]
pub struct Vehicle(u32);

#[derive(Component)]
pub struct Wheel {
    heading: f32,
}

#[derive(Component)]
pub struct Walker(u32);

fn heading(vehicle: u32) -> f32 {
    if vehicle.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// Item `i` of a row on alternate sides of the camera's street.
fn by_street(i: u32, spacing: f32, aside: f32) -> Vec3 {
    vec3(spacing * i as f32 - WIDTH / 2.0, 0.0, cell(i % 2, 2, 2.0 * aside))
}

fn spawn_vehicles(builder: &mut Builder) {
    let body = builder.meshes.add(Cuboid::new(4.0, 1.0, 1.6));
    let poles_on_y = Quat::from_rotation_x(-FRAC_PI_2);
    let tyre = builder.meshes.add(Sphere::new(0.4).mesh().uv(32, 17).rotated_by(poles_on_y));
    let paints: Vec<_> = builder.palette().take(VEHICLES as usize).collect();
    for (i, paint) in (0..).zip(&paints) {
        let vehicle = builder.object(body.clone(), paint.clone(), Vehicle(i));
        for j in 0..4 {
            let place = Transform::from_xyz(cell(j % 2, 2, 2.6), -0.5, cell(j / 2, 2, 1.6))
                .with_scale(vec3(1.0, 0.4, 1.0));
            let more = (place, Wheel { heading: heading(i) }, ChildOf(vehicle));
            let wheel = builder.object(tyre.clone(), paints[0].clone(), more);
            if builder.args.ranges {
                builder.commands.entity(wheel).insert(VisibilityRange::abrupt(0.0, WHEEL_RANGE));
            }
        }
    }
}

pub fn spawn(mut builder: Builder, mut poses: ResMut<Assets<SkinnedMeshInverseBindposes>>) {
    spawn_vehicles(&mut builder);
    crowd::characters(&mut builder, &mut poses, WALKERS, Walker);
    builder.commands.spawn_batch((0..LAMPS).map(|i| {
        let color = Color::linear_rgb(1.0, 0.7, 0.4);
        let place = Transform::from_translation(by_street(i, 10.0, 4.0) + Vec3::Y * 4.0);
        (PointLight { color, intensity: 40_000.0, range: 10.0, ..default() }, place)
    }));
}

pub fn drive(tick: Res<Tick>, mut vehicles: Query<(&mut Transform, &Vehicle)>) {
    for (mut transform, &Vehicle(i)) in &mut vehicles {
        let x = (137.0 * i as f32 + 12.0 * heading(i) * tick.seconds()).rem_euclid(WIDTH) - WIDTH / 2.0;
        transform.translation = vec3(x, 0.9, cell(i / 2 % (SIDE + 1), SIDE + 1, BLOCK) + 2.0 * heading(i));
    }
}

pub fn spin_wheels(tick: Res<Tick>, mut wheels: Query<(&mut Transform, &Wheel)>) {
    for (mut transform, wheel) in &mut wheels {
        transform.rotation =
            Quat::from_rotation_z(-30.0 * wheel.heading * tick.seconds()) * Quat::from_rotation_x(FRAC_PI_2);
    }
}

pub fn stroll(tick: Res<Tick>, mut walkers: Query<(&mut Transform, &Walker)>) {
    for (mut transform, &Walker(i)) in &mut walkers {
        transform.translation =
            by_street(i, 6.0, 6.2) + Vec3::X * 4.0 * (0.3 * tick.seconds() + i as f32).sin();
    }
}
