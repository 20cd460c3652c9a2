//! `town`: a large world, most of which is far away or behind a wall.

mod blocks;
mod streets;

use bevy::prelude::*;

use super::{Builder, crowd};

/// Blocks along each side.
const SIDE: u32 = 40;
const BLOCK: f32 = 54.0;
const WIDTH: f32 = SIDE as f32 * BLOCK;

/// Past the farthest corner.
pub const FAR: f32 = 3000.0;

pub fn plugin(app: &mut App) {
    let spawn_ground = |mut builder: Builder| {
        builder.sun();
        builder.floor(WIDTH + BLOCK);
    };
    app.insert_resource(GlobalAmbientLight { brightness: 8.0 * 80.0, ..default() })
        .add_systems(Startup, (spawn_ground, blocks::spawn, streets::spawn))
        .add_systems(Update, (streets::drive, streets::spin_wheels, streets::stroll, crowd::bend));
}

/// Along a street, up over the roofs, and back.
pub fn viewpoint(seconds: f32) -> Transform {
    let s = ((seconds + 10.0).rem_euclid(20.0) - 10.0).abs();
    let height = (2.0 + 16.0 * (s - 2.5).max(0.0).powi(2)).min(150.0);
    Transform::from_xyz(10.0 + 15.0 * s - WIDTH / 2.0, height, 0.0)
        .looking_at(Vec3::X * (600.0 - WIDTH / 2.0), Vec3::Y)
}
