use std::f32::consts::{FRAC_PI_2, TAU};

use engine_core::{prelude::*, render::passes::Fog, scene::Probe};

use super::{Result, Staging, hue, sky::Sky, tendril, tiles};

const GOLD: Vec3 = vec3(1.0, 0.77, 0.34);
const COPPER: Vec3 = vec3(0.95, 0.64, 0.54);
const SILVER: Vec3 = vec3(0.95, 0.93, 0.88);

pub(super) fn build(scene: &mut Scene) -> Result<Staging> {
    let sky = Sky {
        towards_sun: vec3(-0.85, 0.36, 0.12).normalize(),
        zenith: vec3(0.08, 0.2, 0.55),
        horizon: vec3(0.95, 0.62, 0.45),
        glow: vec3(4.5, 2.0, 0.7),
        clouds: vec3(0.9, 0.6, 0.62),
        ground: vec3(0.1, 0.11, 0.17),
    };
    scene.environment = Some(sky.environment()?);
    scene.add(
        Node::light(Light::directional(4.0).color(vec3(1.0, 0.7, 0.45)))
            .at(Transform::IDENTITY.looking_along(-sky.towards_sun)),
    )?;
    let floor = Node::mesh(
        scene.add_mesh(tiles::floor(400.0, 1.0)?),
        tiles::material(scene, [vec3(0.2, 0.22, 0.27), vec3(0.36, 0.36, 0.38)])?,
    );
    scene.add(floor)?;

    add_exhibits(scene)?;
    let rings = add_armillary(scene)?;
    let lamps = add_lamps(scene)?;
    let tendrils = add_tendrils(scene)?;
    scene.add(Node::probe(Probe::new(vec3(8.0, 1.6, 8.0))).at(vec3(0.0, 0.9, 0.0)).named("exhibits"))?;
    let mut staging = Staging::still(
        Camera::perspective(38_f32.to_radians(), 0.2).exposure(1.5),
        vec3(1.3, 2.0, 7.9),
        vec3(0.0, 1.1, 0.0),
    );
    staging.configure = |engine| {
        let fog = engine.find_pass_mut::<Fog>()?;
        (fog.color, fog.density, fog.falloff) = (vec3(0.8, 0.56, 0.45), 0.012, 0.5);
        Ok(())
    };
    Ok(staging.animated(move |scene, seconds| {
        for (index, &root) in (0_u8..).zip(&tendrils) {
            let playback = scene.animator_mut(root)?.play(tendril::CLIP)?;
            (playback.time, playback.speed) = (seconds + f32::from(index) * 0.382 * tendril::SECONDS, 0.0);
        }
        scene.advance(0.0);
        for (&ring, speed) in rings.iter().zip([0.3, 0.45, 0.7]) {
            scene.set_rotation(
                ring,
                Quat::from_rotation_x(0.7 + seconds * speed) * Quat::from_rotation_y(FRAC_PI_2),
            )?;
        }
        scene.set_rotation(lamps, Quat::from_rotation_y(0.5 + seconds * 0.4))
    }))
}

/// A circle of spheres on plinths.
fn add_exhibits(scene: &mut Scene) -> Result<()> {
    let mut amber = Material::glass(Vec3::ONE, 0.3, 0.6);
    (amber.attenuation_color, amber.attenuation_distance) = (vec3(0.95, 0.55, 0.12), 0.6);
    let materials = [
        Material::metal(SILVER, 0.02),
        Material::metal(vec3(0.7, 0.02, 0.02), 0.45).clearcoat(0.03),
        Material::metal(GOLD, 0.3),
        Material::dielectric(vec3(0.02, 0.3, 0.12), 0.3),
        Material::metal(COPPER, 0.18),
        Material::dielectric(vec3(0.85, 0.83, 0.78), 0.9),
        amber,
        Material::dielectric(vec3(0.02, 0.03, 0.25), 1.0).sheen(vec3(0.5, 0.55, 1.0), 0.45),
        Material::glass(vec3(0.9, 1.0, 0.97), 0.0, 0.6),
    ];
    let (plinth, sphere) =
        (scene.add_mesh(Mesh::cuboid(vec3(0.7, 0.3, 0.7))), scene.add_mesh(Mesh::sphere(0.42, 64, 32)));
    let stone = scene.add_material(Material::dielectric(vec3(0.55, 0.52, 0.48), 0.6))?;
    let step = TAU / materials.len() as f32;
    for (index, material) in (0_u8..).zip(materials) {
        let turn = Quat::from_rotation_y(0.52 + f32::from(index) * step);
        let base = scene
            .add(Node::mesh(plinth, stone).at(Transform::at(turn * vec3(0.0, 0.15, 3.1)).rotated(turn)))?;
        let material = scene.add_material(material)?;
        scene.add(Node::mesh(sphere, material).child_of(base).at(Vec3::Y * 0.56))?;
    }
    Ok(())
}

/// Three rings, each turning inside the last, around a glowing ball.
fn add_armillary(scene: &mut Scene) -> Result<Vec<NodeId>> {
    let mut parent = scene.add(Node::default().at(Vec3::Y * 1.85))?;
    let mut rings = Vec::new();
    for (radius, color) in [(1.3, GOLD), (1.07, SILVER), (0.84, COPPER)] {
        let ring = Node::mesh(
            scene.add_mesh(Mesh::torus(radius, 0.085, 128, 24)),
            scene.add_material(Material::metal(color, 0.2))?,
        );
        parent = scene.add(ring.child_of(parent))?;
        rings.push(parent);
    }
    let warm = vec3(1.0, 0.5, 0.18);
    let core = Node::mesh(
        scene.add_mesh(Mesh::sphere(0.3, 48, 24)),
        scene.add_material(Material::dielectric(Vec3::ZERO, 0.2).emissive(warm * 3.0))?,
    );
    let core = scene.add(core.child_of(parent))?;
    scene.set_light(core, Light::point(6.0).color(warm).range(9.0).casts_shadow(true))?;
    Ok(rings)
}

fn add_tendrils(scene: &mut Scene) -> Result<Vec<NodeId>> {
    let model = tendril::model(12, Material::dielectric(vec3(0.05, 0.4, 0.3), 0.35))?;
    let plant = |index: u8| {
        let (root, turn) = (scene.spawn(&model)?, Quat::from_rotation_y(f32::from(index) * 0.382 * TAU));
        let place = vec3(-4.2, 0.0, -1.5) + turn * Vec3::X * 0.17 * f32::from(index).sqrt();
        scene.set_transform(
            root,
            Transform::at(place).rotated(turn).scaled(Vec3::splat(2.6 - 0.12 * f32::from(index))),
        )?;
        Ok(root)
    };
    (0..9).map(plant).collect()
}

fn add_lamps(scene: &mut Scene) -> Result<NodeId> {
    let (carousel, bulb) = (scene.add(Node::default())?, scene.add_mesh(Mesh::sphere(0.05, 16, 8)));
    for third in [0.0, 1.0 / 3.0, 2.0 / 3.0] {
        let color = hue(third + 0.55);
        let glow = scene.add_material(Material::dielectric(Vec3::ZERO, 0.5).emissive(color * 6.0))?;
        let lamp = scene.add(
            Node::mesh(bulb, glow)
                .child_of(carousel)
                .at(Quat::from_rotation_y(third * TAU) * vec3(0.0, 0.45, 1.8)),
        )?;
        scene.set_light(lamp, Light::point(1.5).color(color).range(3.5))?;
    }
    Ok(carousel)
}
