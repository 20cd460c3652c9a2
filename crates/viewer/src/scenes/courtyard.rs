//! A cloister under a moving sun. The camera backs through a door into a room, where a figure carries a lamp.

use std::f32::consts::TAU;

use engine_core::{prelude::*, scene::MaterialId};

use super::{Result, Staging, daylight, runner::Runner, tiles};

/// In seconds: the camera's walk there and back, and the sun's swing.
const WALK: f32 = 30.0;
const DAY: f32 = 120.0;

/// The court lies from -6 to 6 along x and z, and the room from there to 12 along z.
const HEIGHT: f32 = 3.4;
const DOOR_WIDTH: f32 = 1.4;
const DOOR_HEIGHT: f32 = 2.3;

struct Mason<'s> {
    scene: &'s mut Scene,
    brick: Node,
}

impl Mason<'_> {
    fn paint(&mut self, color: Vec3, roughness: f32) -> Result<MaterialId> {
        self.scene.add_material(Material::dielectric(color, roughness))
    }

    fn take(&mut self, material: MaterialId) {
        self.brick = Node::mesh(self.scene.add_mesh(Mesh::cuboid(Vec3::ONE)), material);
    }

    fn block(&mut self, low: [f32; 3], high: [f32; 3]) -> Result<NodeId> {
        let [low, high] = [low, high].map(Vec3::from);
        self.scene.add(self.brick.clone().at(Transform::at(low.midpoint(high)).scaled(high - low)))
    }

    fn blocks(&mut self, material: MaterialId, blocks: &[[[f32; 3]; 2]]) -> Result<()> {
        self.take(material);
        blocks.iter().try_for_each(|&[low, high]| self.block(low, high).map(drop))
    }
}

fn add_walls(mason: &mut Mason) -> Result<()> {
    let (plaster, half) = (mason.paint(vec3(0.78, 0.72, 0.62), 0.9)?, DOOR_WIDTH / 2.0);
    let shell = [
        [[-6.2, 0.0, -6.2], [6.2, HEIGHT, -6.0]],
        [[-6.2, 0.0, -6.0], [-6.0, HEIGHT, 12.2]],
        [[6.0, 0.0, -6.0], [6.2, HEIGHT, 12.2]],
        [[-6.0, 0.0, 12.0], [6.0, HEIGHT, 12.2]],
        // The door's wall.
        [[-6.0, 0.0, 5.9], [-half, HEIGHT, 6.0]],
        [[half, 0.0, 5.9], [6.0, HEIGHT, 6.0]],
        [[-half, DOOR_HEIGHT, 5.9], [half, HEIGHT, 6.0]],
        // Roofs.
        [[-6.2, HEIGHT, -6.2], [6.2, HEIGHT + 0.3, -3.3]],
        [[-6.2, HEIGHT, -3.3], [-3.3, HEIGHT + 0.3, 3.3]],
        [[3.3, HEIGHT, -3.3], [6.2, HEIGHT + 0.3, 3.3]],
        [[-6.2, HEIGHT, 3.3], [6.2, HEIGHT + 0.3, 12.2]],
    ];
    mason.blocks(plaster, &shell)?;
    let shaft = Node::mesh(mason.scene.add_mesh(Mesh::cylinder(0.19, 0.16, HEIGHT, 24, 1)), plaster);
    for (side, place) in (0..4_u8).flat_map(|side| [-3.55, -1.25, 1.25].map(|place| (side, place))) {
        let foot = Quat::from_rotation_y(f32::from(side) * TAU / 4.0) * vec3(place, 0.0, -3.55);
        mason.scene.add(shaft.clone().at(foot.with_y(HEIGHT / 2.0)))?;
        for height in [0.0, HEIGHT - 0.16] {
            mason.block(
                [foot.x - 0.24, height, foot.z - 0.24],
                [foot.x + 0.24, height + 0.16, foot.z + 0.24],
            )?;
        }
    }
    Ok(())
}

fn add_furnishings(mason: &mut Mason) -> Result<()> {
    let banners = [
        (vec3(0.7, 0.06, 0.04), [[-3.5, 0.9, -3.1], [-3.47, HEIGHT, -1.7]]),
        (vec3(0.06, 0.2, 0.65), [[1.7, 0.9, -3.5], [3.1, HEIGHT, -3.47]]),
        (vec3(0.1, 0.5, 0.12), [[-3.5, 0.9, 1.7], [-3.47, HEIGHT, 3.1]]),
        (vec3(0.8, 0.25, 0.05), [[1.6, 0.0, 6.0], [3.4, 2.0, 6.5]]),
    ];
    for (color, block) in banners {
        let cloth = mason.paint(color, 0.9)?;
        mason.blocks(cloth, &[block])?;
    }
    let basalt = mason.paint(Vec3::splat(0.04), 0.08)?;
    mason.blocks(basalt, &[[[-1.5, 0.0, -2.0], [0.9, 0.3, 0.4]]])?;
    let scene = &mut *mason.scene;
    let brass = Node::mesh(
        scene.add_mesh(Mesh::sphere(0.5, 48, 24)),
        scene.add_material(Material::metal(vec3(0.95, 0.7, 0.35), 0.3))?,
    );
    scene.add(brass.at(vec3(-0.3, 0.8, -0.8))).map(drop)
}

pub(super) fn build(scene: &mut Scene) -> Result<Staging> {
    scene.environment = Some(daylight()?);
    let sun = scene.add(Node::light(Light::directional(14.0).color(vec3(1.0, 0.92, 0.8)).size(0.03)))?;
    let paving = tiles::material(scene, [vec3(0.78, 0.72, 0.62), vec3(0.7, 0.5, 0.38)])?;
    let floor = Node::mesh(scene.add_mesh(tiles::floor(18.4, 0.8)?), paving);
    scene.add(floor.at(Vec3::Z * 3.0))?;
    let mut mason = Mason { scene, brick: Node::default() };
    add_walls(&mut mason)?;
    add_furnishings(&mut mason)?;
    let oak = mason.paint(vec3(0.25, 0.12, 0.05), 0.5)?;
    mason.take(oak);
    let leaf = mason.block([-0.05, 0.0, 0.0], [DOOR_WIDTH + 0.05, DOOR_HEIGHT + 0.05, 0.06])?;
    let hinge = scene.add(Node::default().at(vec3(-DOOR_WIDTH / 2.0, 0.0, 6.0)))?;
    scene.set_parent(leaf, Some(hinge))?;

    let bearer = Runner::add(scene, Material::dielectric(vec3(0.1, 0.15, 0.4), 0.7))?;
    let flame = Light::point(0.6).color(vec3(1.0, 0.62, 0.3)).range(9.0).casts_shadow(true).size(0.1);
    let lamp = scene.add(Node::light(flame).at(vec3(0.3, 1.15, 0.45)).child_of(bearer.root))?;
    let glass = Node::mesh(
        scene.add_mesh(Mesh::sphere(0.05, 16, 8)),
        scene.add_material(Material::unlit(vec3(2.0, 1.2, 0.5)))?,
    );
    scene.add(glass.appearance(Appearance::default().casts_shadow(false)).child_of(lamp))?;

    let depth = |seconds: f32| 0.5 - 0.5 * (seconds / WALK * TAU).cos();
    let rails = move |seconds: f32| {
        vec3(
            0.1 + 2.3 * (1.0 - 3.0 * depth(seconds)).max(0.0).powi(2),
            1.6,
            2.6 + 8.9 * depth(seconds).powi(2),
        )
    };
    let staging = Staging::still(Camera::perspective(1.0, 0.1), rails(0.0), vec3(-1.5, 1.3, -4.0));
    Ok(Staging { rails: Some(Box::new(rails)), is_interior: true, ..staging }.animated(
        move |scene, seconds| {
            let along = Quat::from_rotation_y((seconds / DAY * TAU).sin()) * vec3(-0.62, -0.7, -0.3);
            scene.set_transform(sun, Transform::IDENTITY.looking_along(along))?;
            // It is shut while the camera is furthest in.
            scene.set_rotation(
                hinge,
                Quat::from_rotation_y(-1.7 * ((0.95 - depth(seconds)) * 8.0).clamp(0.0, 1.0)),
            )?;
            let turn = Quat::from_rotation_y(seconds * 0.8);
            scene.set_transform(
                bearer.root,
                Transform::at(vec3(-2.4, 0.0, 7.8) - turn * Vec3::X).rotated(turn),
            )?;
            bearer.pose(scene, seconds * 0.7)
        },
    ))
}
