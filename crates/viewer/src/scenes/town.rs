//! The benchmark scene of a large world. `docs/performance.md` defines it.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use engine_core::{
    prelude::*,
    scene::{ColorSpace, Image, MaterialId, MeshId, Texture, TextureRole},
};

use super::{
    Result, Staging,
    benchmark::{add_floor, add_sun, cell, common, plain},
    game_shaped::{add_character, around, character, pose_characters, sheets},
};

/// Of houses and trees. Traffic, walkers and lamps grow with it.
pub(super) const COUNT: u32 = 20_800;

/// Streets lie in shade, so they get this many times the other scenes' ambient light.
const SKY_LIGHT: f32 = 8.0;

const BLOCK: f32 = 54.0;
const HOUSES_IN_BLOCK: u32 = 4;
const TREES_IN_BLOCK: u32 = 9;

const HOUSE_MESHES: u32 = 1800;
const TREE_MESHES: u32 = 200;
const FACADES: u32 = 240;
const FOLIAGES: u32 = 60;
const TEXTURE_SIDE: u32 = 128;

/// Four walls and a roof, in which every other vertex of every other row is set back.
fn house(k: u32) -> Result<Mesh> {
    let half_size = vec3(10.0, 6.0 + (k * 7 % 11) as f32 + (k % 180) as f32 / 180.0, 10.0);
    sheets(5, [12, 10], |face, uv| {
        let (normal, up) =
            if face < 4 { (around(face as f32 / 4.0).round(), Vec3::Y) } else { (Vec3::Y, Vec3::X) };
        let is_set_back = (uv * vec2(12.0, 10.0)).round() % 2.0 == Vec2::ONE;
        let on_box = normal + normal.cross(up) * (2.0 * uv.x - 1.0) + up * (1.0 - 2.0 * uv.y);
        ((on_box + Vec3::Y) * half_size - normal * 0.2 * f32::from(is_set_back), normal)
    })
}

/// A lumpy crown on a trunk.
fn tree(k: u32) -> Result<Mesh> {
    sheets(1, [48, 32], |_, uv| {
        let (k, polar) = (k as f32, PI * (uv.y / 0.875).min(1.0));
        let direction = (around(uv.x) * polar.sin()).with_y(polar.cos());
        let radius =
            1.3 + 0.002 * k + 0.15 * polar.sin() * (5.0 * TAU * uv.x + k).sin() * (7.0 * polar + k).sin();
        match uv.y < 0.875 {
            true => (direction * radius + Vec3::Y * 4.0, direction),
            false => ((around(uv.x) * 0.15).with_y(22.0 * (1.0 - uv.y)), around(uv.x)),
        }
    })
}

fn textured(scene: &mut Scene, m: u32) -> Result<MaterialId> {
    let [r, g, b] = [37, 91, 53].map(|step| (m * step % 64) as u8);
    let image = Image::rgba8(TEXTURE_SIDE, TEXTURE_SIDE, |x, y| {
        let is_window = [x * 6, y * 5].iter().all(|along| (32..96).contains(&(along % TEXTURE_SIDE)));
        match m {
            ..FACADES if is_window => [50, 65, 85, 255],
            ..FACADES => [170 + r, 150 + g, 130 + b, 255],
            _ => [30 + r, 90 + g + ((x / 2 * 7 + y / 2 * 13) % 5 * 8) as u8, 20 + b / 2, 255],
        }
    })?;
    let texture = scene.add_texture(Texture::new(image, ColorSpace::Srgb));
    scene.add_material(Material::dielectric(Vec3::ONE, 0.8).texture(TextureRole::BaseColor, texture))
}

fn add_blocks(scene: &mut Scene, side: u32) -> Result<()> {
    let materials = (0..FACADES + FOLIAGES).map(|m| textured(scene, m)).collect::<Result<Vec<_>>>()?;
    let mut add_meshes = |count, make: fn(u32) -> Result<Mesh>| -> Result<Vec<MeshId>> {
        (0..count).map(|k| Ok(scene.add_mesh(make(k)?))).collect()
    };
    let (houses, trees) = (add_meshes(HOUSE_MESHES, house)?, add_meshes(TREE_MESHES, tree)?);
    for block in 0..side * side {
        let center = vec3(cell(block % side, side, BLOCK), 0.0, cell(block / side, side, BLOCK));
        for j in 0..HOUSES_IN_BLOCK {
            let k = (block * HOUSES_IN_BLOCK + j) % HOUSE_MESHES;
            let place = center + vec3(cell(j % 2, 2, 20.0), 0.0, cell(j / 2, 2, 20.0));
            scene.add(Node::mesh(houses[k as usize], materials[(k % FACADES) as usize]).at(place))?;
        }
        for j in 0..TREES_IN_BLOCK {
            let (k, along) = ((block * TREES_IN_BLOCK + j) % TREE_MESHES, cell(j % 3, 3, 14.0));
            let offset =
                [vec3(along, 0.0, 22.0), vec3(along, 0.0, -22.0), vec3(22.0, 0.0, along)][j as usize / 3];
            let material = materials[(FACADES + k % FOLIAGES) as usize];
            scene.add(Node::mesh(trees[k as usize], material).at(center + offset))?;
        }
    }
    Ok(())
}

/// Each vehicle's body, and then its four wheels.
fn add_vehicles(scene: &mut Scene, count: u32, paints: &[MaterialId]) -> Result<Vec<NodeId>> {
    let (body, wheel) =
        (scene.add_mesh(Mesh::cuboid(vec3(4.0, 1.0, 1.6))), scene.add_mesh(Mesh::sphere(0.4, 32, 17)));
    let mut nodes = Vec::new();
    for (_, &paint) in (0..count).zip(paints.iter().cycle()) {
        let vehicle = scene.add(Node::mesh(body, paint))?;
        nodes.push(vehicle);
        for _ in 0..4 {
            nodes.push(scene.add(Node::mesh(wheel, paints[0]).child_of(vehicle))?);
        }
    }
    Ok(nodes)
}

fn vehicle_part(index: u32, side: u32, seconds: f32) -> Transform {
    let (i, width) = (index / 5, side as f32 * BLOCK);
    let heading = if i % 2 == 0 { 1.0 } else { -1.0 };
    match (index % 5).checked_sub(1) {
        None => {
            let x = (137.0 * i as f32 + 12.0 * heading * seconds).rem_euclid(width) - width / 2.0;
            Transform::at(vec3(x, 0.9, cell(i / 2 % (side + 1), side + 1, BLOCK) + 2.0 * heading))
        }
        Some(j) => Transform::at(vec3(cell(j % 2, 2, 2.6), -0.5, cell(j / 2, 2, 1.6)))
            .rotated(Quat::from_rotation_z(-30.0 * heading * seconds) * Quat::from_rotation_x(FRAC_PI_2))
            .scaled(vec3(1.0, 0.4, 1.0)),
    }
}

pub(super) fn build(scene: &mut Scene, count: u32) -> Result<Staging> {
    // It is even, so that a street runs along the x axis.
    let side =
        2 * (((count / (HOUSES_IN_BLOCK + TREES_IN_BLOCK)) as f32).sqrt() / 2.0).round().max(1.0) as u32;
    let (paints, half_width) = (common(scene)?, side as f32 * BLOCK / 2.0);
    let scaled = |usual: u32| (u64::from(usual) * u64::from(count)).div_ceil(COUNT.into()) as u32;
    // Item `i` of a row that starts where the camera does, on alternate sides of its street and then of later ones.
    let by_street = move |i: u32, spacing: f32, aside: f32| {
        let along = spacing * i as f32;
        let z = BLOCK * (along / (2.0 * half_width)).floor() + cell(i % 2, 2, 2.0 * aside);
        vec3(along % (2.0 * half_width) - half_width, 0.0, z)
    };
    scene.ambient *= SKY_LIGHT;
    add_sun(scene, true)?;
    add_floor(scene, 2.0 * half_width + BLOCK)?;
    add_blocks(scene, side)?;
    let (vehicles, model) = (add_vehicles(scene, scaled(500), &paints)?, character()?);
    let walkers =
        (0..scaled(100)).zip(paints.iter().cycle()).map(|(_, &paint)| add_character(scene, &model, paint));
    let walkers = walkers.collect::<Result<Vec<_>>>()?;
    for i in 0..scaled(200) {
        let lamp = Light::point(40_000.0 / (4.0 * PI)).color(vec3(1.0, 0.7, 0.4)).range(10.0);
        scene.add(Node::light(lamp).at(by_street(i, 10.0, 4.0) + Vec3::Y * 4.0))?;
    }

    let eye = move |seconds: f32| {
        let s = ((seconds + 10.0).rem_euclid(20.0) - 10.0).abs();
        vec3(10.0 + 15.0 * s - half_width, (2.0 + 16.0 * (s - 2.5).max(0.0).powi(2)).min(150.0), 0.0)
    };
    let (camera, target) =
        (Camera::perspective(60_f32.to_radians(), 0.1).ev100(9.7), Vec3::X * (600.0 - half_width));
    let staging =
        Staging { rails: Some(Box::new(eye)), configure: plain, ..Staging::still(camera, eye(0.0), target) };
    Ok(staging.animated(move |scene, seconds| {
        scene.set_transforms(&vehicles, |index| vehicle_part(index as u32, side, seconds))?;
        let stroll = |i: usize| Vec3::X * 4.0 * (0.3 * seconds + i as f32).sin();
        scene.set_transforms(&walkers, |i| Transform::at(by_street(i as u32, 6.0, 6.2) + stroll(i)))?;
        pose_characters(scene, &walkers, seconds)
    }))
}
