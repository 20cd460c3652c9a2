//! The benchmark scenes. `docs/performance.md` defines them, so that a peer can draw the same.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use engine_core::{
    prelude::*,
    render::passes::{Shadows, SpecularAntiAliasing, ToneMap},
    scene::{Appearance, MaterialId},
};

use super::{Result, Staging};

/// Bevy is given 80 cd/m², and its diffuse surfaces reflect 0.452 of what they would of such a light.
const AMBIENT: f32 = 80.0 * 0.452;

/// The place of item `k` of `n` in a centred row.
pub(super) fn cell(k: u32, n: u32, spacing: f32) -> f32 {
    (k as f32 - (n - 1) as f32 / 2.0) * spacing
}

/// The place of item `i` of `count`, in a centred grid that is `aspect` times as wide as it is deep.
pub(super) fn grid_place(i: u32, count: u32, aspect: f32, spacing: f32) -> Vec3 {
    let columns = ((count as f32 * aspect).sqrt().round() as u32).max(1);
    vec3(cell(i % columns, columns, spacing), 0.0, cell(i / columns, count.div_ceil(columns), spacing))
}

fn phase(seconds: f32, index: u32) -> f32 {
    2.0 * seconds + 0.1 * (index % 63) as f32
}

fn home(i: u32, count: u32) -> Vec3 {
    vec3(
        cell(i % 100, 100, 3.0),
        cell(i / 10_000, count.div_ceil(10_000), 3.0),
        cell(i / 100 % 100, 100, 3.0),
    )
}

/// Sets what all the scenes share, and returns the 64 materials.
pub(super) fn common(scene: &mut Scene) -> Result<Vec<MaterialId>> {
    (scene.ambient, scene.background) = (Vec3::splat(AMBIENT), Background::Color(vec3(0.02, 0.03, 0.05)));
    let material = |m: u32| {
        let color = 0.1 + 0.25 * vec3((m % 4) as f32, (m / 4 % 4) as f32, (m / 16) as f32);
        scene.add_material(Material::dielectric(color, 0.3 + 0.1 * (m % 7) as f32))
    };
    (0..64).map(material).collect()
}

/// The scenes are defined with no effect but the tone map.
pub(super) fn plain(engine: &mut Engine) -> engine_core::Result<()> {
    let renderer = engine.renderer_mut();
    renderer.pins = renderer.pins.ambient_occlusion(false).bloom(false).smoothing(Smoothing::Off);
    renderer.passes_mut().switch::<SpecularAntiAliasing>(false);
    engine.find_pass_mut::<ToneMap>()?.dithers = false;
    engine.find_pass_mut::<Shadows>()?.cascade_ends = vec![40.0, 80.0, 160.0, 320.0];
    Ok(())
}

pub(super) fn add_sun(scene: &mut Scene, casts_shadow: bool) -> Result<NodeId> {
    let sun = Node::light(Light::directional(4000.0).casts_shadow(casts_shadow));
    scene.add(sun.at(Transform::IDENTITY.looking_along(vec3(-1.0, -2.0, -1.5))))
}

pub(super) fn add_floor(scene: &mut Scene, side: f32) -> Result<NodeId> {
    let floor = Node::mesh(
        scene.add_mesh(Mesh::plane(side)),
        scene.add_material(Material::dielectric(Vec3::splat(0.5), 0.8))?,
    );
    scene.add(floor.appearance(Appearance::default().casts_shadow(false)))
}

pub(super) fn circling(radius: f32, height: f32) -> Staging {
    let eye = move |seconds: f32| {
        let (sin, cos) = (TAU * seconds / 10.0).sin_cos();
        vec3(radius * cos, height, radius * sin)
    };
    let camera = Camera::perspective(60_f32.to_radians(), 0.1).ev100(9.7);
    Staging { rails: Some(Box::new(eye)), configure: plain, ..Staging::still(camera, eye(0.0), Vec3::ZERO) }
}

fn sunlit_cubes(scene: &mut Scene, places: impl Iterator<Item = Vec3>) -> Result<Vec<NodeId>> {
    let (materials, mesh) = (common(scene)?, scene.add_mesh(Mesh::cuboid(Vec3::ONE)));
    add_sun(scene, false)?;
    places
        .zip(materials.into_iter().cycle())
        .map(|(place, material)| scene.add(Node::mesh(mesh, material).at(place)))
        .collect()
}

pub(super) fn one_cube(scene: &mut Scene) -> Result<Staging> {
    sunlit_cubes(scene, [Vec3::ZERO].into_iter())?;
    Ok(circling(3.0, 2.0))
}

pub(super) fn cubes(scene: &mut Scene, count: u32) -> Result<Staging> {
    sunlit_cubes(scene, (0..count).map(|i| home(i, count)))?;
    Ok(circling(75.0, 40.0))
}

pub(super) fn cubes_moving(scene: &mut Scene, count: u32) -> Result<Staging> {
    let cubes = sunlit_cubes(scene, (0..count).map(|i| home(i, count)))?;
    Ok(circling(75.0, 40.0).animated(move |scene, seconds| {
        scene.set_transforms(&cubes, |i| {
            let (home, p) = (home(i as u32, count), phase(seconds, i as u32));
            Transform::at(home + Vec3::Y * 0.5 * p.sin()).rotated(Quat::from_rotation_y(p))
        })
    }))
}

pub(super) fn lights(scene: &mut Scene, count: u32) -> Result<Staging> {
    let materials = common(scene)?;
    add_floor(scene, 110.0)?;
    let (sphere, poles_on_z) = (scene.add_mesh(Mesh::sphere(0.6, 32, 17)), Quat::from_rotation_x(FRAC_PI_2));
    for (i, material) in (0..2500).zip(materials.into_iter().cycle()) {
        let place = vec3(cell(i % 50, 50, 2.0), 0.6, cell(i / 50, 50, 2.0));
        scene.add(Node::mesh(sphere, material).at(Transform::at(place).rotated(poles_on_z)))?;
    }
    let light = |j: u32| {
        let color =
            Vec3::from([0, 1, 2].map(|channel| if (j % 7 + 1) >> channel & 1 == 1 { 1.0 } else { 0.1 }));
        scene.add(Node::light(Light::point(40_000.0 / (4.0 * PI)).color(color).range(5.0)))
    };
    let lights = (0..count).map(light).collect::<Result<Vec<_>>>()?;
    Ok(circling(45.0, 25.0).animated(move |scene, seconds| {
        let spacing = 100.0 / (count as f32).sqrt();
        scene.set_transforms(&lights, |j| {
            let (sin, cos) = phase(seconds, j as u32).sin_cos();
            Transform::at(grid_place(j as u32, count, 1.0, spacing) + vec3(1.5 * cos, 2.0, 1.5 * sin))
        })
    }))
}

pub(super) fn shadows(scene: &mut Scene, count: u32) -> Result<Staging> {
    let (materials, mesh) = (common(scene)?, scene.add_mesh(Mesh::cuboid(Vec3::ONE)));
    add_sun(scene, true)?;
    let side = (count as f32).sqrt().round();
    add_floor(scene, 3.2 * side)?;
    for (i, material) in (0..count).zip(materials.into_iter().cycle()) {
        let (x, z) = (i % side as u32, i / side as u32);
        let height = (1 + (3 * x + 5 * z) % 4) as f32;
        let place = Transform::at(grid_place(i, count, 1.0, 3.0).with_y(height / 2.0));
        scene.add(Node::mesh(mesh, material).at(place.scaled(vec3(1.0, height, 1.0))))?;
    }
    Ok(circling(75.0, 25.0))
}
