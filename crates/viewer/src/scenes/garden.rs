//! What is hard to smooth: thin rails, foliage, a running figure with its shadow, and sparks, before a moving camera.

use std::f32::consts::TAU;

use engine_core::{
    prelude::*,
    scene::{AlphaMode, ColorSpace, Image, Sides, Texture, TextureRole},
};

use super::{Result, Staging, daylight, runner::Runner, tiles};

const TRACK_RADIUS: f32 = 3.0;
/// In metres a second.
const PACE: f32 = 3.5;

/// Evenly spread points of the unit cube.
fn scatter(index: u16) -> Vec3 {
    (vec3(0.819_172_5, 0.671_043_6, 0.549_700_5) * f32::from(index) + 0.5).fract()
}

/// A twig's worth of pointed leaves. What lies between them is black, as paint programs leave it.
fn leaves() -> Result<Image> {
    Image::rgba8(256, 256, |x, y| {
        let point = vec2(x as f32, y as f32) / 256.0;
        let leaf = |index| {
            let place = scatter(index);
            let along = Vec2::from_angle(f32::from(index * index))
                .rotate(point - 0.12 - place.truncate() * 0.76)
                / vec2(0.1, 0.03);
            (along.y.abs() < 1.0 - along.x * along.x).then_some([
                (50.0 + 70.0 * place.z) as u8,
                (120.0 + 60.0 * place.x) as u8,
                35,
                255,
            ])
        };
        (0..40).find_map(leaf).unwrap_or_default()
    })
}

fn add_railings(scene: &mut Scene) -> Result<()> {
    let bar = scene.add_mesh(Mesh::cylinder(0.007, 0.007, 1.1, 6, 1));
    for (radius, color) in [(4.5, Vec3::splat(0.02)), (9.0, Vec3::splat(0.8))] {
        let (paint, count) = (scene.add_material(Material::dielectric(color, 0.5))?, (radius * 45.0) as u16);
        for angle in (0..count).map(|index| f32::from(index) / f32::from(count) * TAU) {
            scene.add(Node::mesh(bar, paint).at(vec3(angle.sin() * radius, 0.55, angle.cos() * radius)))?;
        }
        let rail = scene.add_mesh(Mesh::torus(radius, 0.012, 96, 6));
        [0.15, 1.1]
            .into_iter()
            .try_for_each(|height| scene.add(Node::mesh(rail, paint).at(Vec3::Y * height)).map(drop))?;
    }
    Ok(())
}

fn add_trees(scene: &mut Scene) -> Result<()> {
    let texture = scene.add_texture(Texture::new(leaves()?, ColorSpace::Srgb));
    let foliage = Material::dielectric(Vec3::ONE, 0.7).alpha_mode(AlphaMode::Mask(0.5)).sides(Sides::Both);
    let foliage = scene.add_material(
        foliage.diffuse_transmission(0.3, vec3(0.3, 0.5, 0.05)).texture(TextureRole::BaseColor, texture),
    )?;
    let (card, trunk) =
        (scene.add_mesh(Mesh::quad(1.4)), scene.add_mesh(Mesh::cylinder(0.1, 0.05, 2.4, 8, 1)));
    let bark = scene.add_material(Material::dielectric(vec3(0.12, 0.07, 0.04), 0.9))?;
    for tree in 0..30 {
        let place = scatter(tree);
        let foot = Quat::from_rotation_y(place.x * TAU)
            * Vec3::Z
            * if tree == 0 { 0.0 } else { 10.0 + 14.0 * place.y };
        scene.add(Node::mesh(trunk, bark).at(foot + Vec3::Y * 1.2))?;
        for twig in (0..24).map(|twig| scatter(tree * 24 + twig) * 2.0 - 1.0) {
            let placement = Transform::at(foot + Vec3::Y * 2.8 + twig * 0.9).looking_along(twig);
            scene.add(Node::mesh(card, foliage).at(placement))?;
        }
    }
    Ok(())
}

pub(super) fn build(scene: &mut Scene) -> Result<Staging> {
    scene.environment = Some(daylight()?);
    scene.add(Node::sun(vec3(-0.7, -0.7, 0.2), 8.0))?;
    let paving = tiles::material(scene, [vec3(0.45, 0.4, 0.33), vec3(0.3, 0.28, 0.25)])?;
    let ground = scene.add_mesh(tiles::floor(60.0, 0.8)?);
    scene.add(Node::mesh(ground, paving))?;
    add_railings(scene)?;
    add_trees(scene)?;
    let runner = Runner::add(scene, Material::dielectric(vec3(0.7, 0.08, 0.05), 0.5))?;
    let glow = Material::unlit(vec3(4.0, 1.5, 0.3)).alpha_mode(AlphaMode::Additive);
    let spark = Node::mesh(scene.add_mesh(Mesh::sphere(0.025, 8, 4)), scene.add_material(glow)?);
    let sparks = (0..24).map(|_| scene.add(spark.clone())).collect::<Result<Vec<_>>>()?;

    let rails = |seconds: f32| Quat::from_rotation_y(seconds * 0.15) * vec3(0.0, 1.7, 7.0);
    let staging = Staging::still(Camera::perspective(0.9, 0.1).exposure(0.6), rails(0.0), Vec3::Y * 1.3);
    Ok(Staging { rails: Some(Box::new(rails)), ..staging }.animated(move |scene, seconds| {
        let turn = Quat::from_rotation_y(seconds * PACE / TRACK_RADIUS + 0.5);
        scene.set_transform(runner.root, Transform::at(turn * Vec3::NEG_X * TRACK_RADIUS).rotated(turn))?;
        runner.pose(scene, seconds * 1.5)?;
        (0..).zip(&sparks).try_for_each(|(index, &spark)| {
            let (aim, age) = (scatter(index), (seconds + scatter(index).z).rem_euclid(1.0));
            let velocity = vec3(aim.x - 0.5, 4.9, aim.y - 0.5);
            scene.set_translation(spark, vec3(1.5, 0.0, 1.0) + velocity * age - Vec3::Y * 4.9 * age * age)
        })
    }))
}
