use std::f32::consts::TAU;

use engine_core::prelude::*;

use super::{Result, Staging, hue, tiles};

const ROWS: u16 = 20;
const LIGHTS: u16 = 96;

pub(super) fn build(scene: &mut Scene) -> Result<Staging> {
    (scene.ambient, scene.background) = (vec3(0.03, 0.035, 0.05), Background::Color(vec3(0.02, 0.025, 0.04)));
    let floor = Node::mesh(
        scene.add_mesh(tiles::floor(36.0, 1.5)?),
        tiles::material(scene, [Vec3::splat(0.75), Vec3::splat(0.6)])?,
    );
    scene.add(floor)?;

    let shapes =
        [Mesh::sphere(0.45, 24, 12), Mesh::cuboid(Vec3::splat(0.7)), Mesh::torus(0.33, 0.13, 24, 10)];
    let shapes = shapes.map(|mesh| scene.add_mesh(mesh));
    for index in 0..ROWS * ROWS {
        let (column, row) =
            (f32::from(index % ROWS) / f32::from(ROWS - 1), f32::from(index / ROWS) / f32::from(ROWS - 1));
        let mut material = Material::dielectric(
            hue(f32::from(index) * 0.137).lerp(Vec3::ONE, 0.45) * 0.85,
            0.15 + 0.8 * column,
        );
        material.metallic = f32::from(index / ROWS % 2);
        let material = scene.add_material(material)?;
        let turn = Quat::from_rotation_y(f32::from(index))
            * Quat::from_rotation_x(if index % 3 == 2 { 1.1 } else { 0.0 });
        let place = Transform::at(vec3(
            column * 28.5 - 14.25,
            0.45 - f32::from(index % 3 == 1) * 0.1,
            row * 28.5 - 14.25,
        ))
        .rotated(turn);
        scene.add(Node::mesh(shapes[usize::from(index % 3)], material).at(place))?;
    }

    let bulb = scene.add_mesh(Mesh::sphere(0.07, 12, 6));
    let mut lights = Vec::new();
    for index in 0..LIGHTS {
        let color = hue(f32::from(index) * 0.145).lerp(Vec3::ONE, 0.1);
        let light = if index % 4 == 0 {
            Light::spot(22.0, 0.35, 0.6).range(7.0)
        } else {
            Light::point(5.0).range(4.0)
        };
        let glow = scene.add_material(Material::dielectric(Vec3::ZERO, 1.0).emissive(color * 8.0))?;
        let node = scene.add(Node::mesh(bulb, glow))?;
        scene.set_light(node, light.color(color))?;
        lights.push(node);
    }
    let staging = Staging::still(
        Camera::perspective(50_f32.to_radians(), 0.5),
        vec3(9.0, 8.5, 16.0),
        vec3(1.0, -1.0, 2.0),
    );
    Ok(staging.animated(move |scene, seconds| {
        (0..LIGHTS).zip(&lights).try_for_each(|(index, &light)| {
            let radius = 15.0 * ((f32::from(index) + 0.5) / f32::from(LIGHTS)).sqrt();
            let around =
                Vec2::from_angle(f32::from(index) * 0.382 * TAU + seconds * 2.0 / (1.0 + radius)) * radius;
            let place = vec3(around.x, if index % 4 == 0 { 3.0 } else { 1.4 }, around.y);
            scene.set_transform(light, Transform::at(place).looking_along(vec3(0.3, -1.0, 0.0)))
        })
    }))
}
