use anyhow::{Context, Result};
use engine_core::{prelude::*, scene::Model};

use crate::sparks::Sparks;

const ARENA_RADIUS: f32 = 7.0;
const PLAYER_SPEED: f32 = 4.0;
const TOUCHING: f32 = 0.8;
const GLOW: Vec3 = vec3(0.3, 3.0, 4.0);
const GUARD_POSTS: [Vec3; 3] = [vec3(-4.0, 0.0, -4.0), vec3(5.0, 0.0, -3.0), vec3(-6.0, 0.0, 1.0)];

pub(crate) struct World {
    pub(crate) score: u16,
    pub(crate) is_caught: bool,
    player: NodeId,
    guards: Vec<NodeId>,
    orb: NodeId,
    camera: NodeId,
    sparks: Sparks,
}

/// Returns where the robot is afterwards.
fn walk(scene: &mut Scene, robot: NodeId, velocity: Vec3, delta: f32) -> Result<Vec3> {
    let (mut place, is_walking) = (scene.transform(robot)?, velocity != Vec3::ZERO);
    place.translation = (place.translation + velocity * delta).clamp_length_max(ARENA_RADIUS);
    if is_walking {
        place.rotation =
            place.rotation.rotate_towards(Quat::from_rotation_y(velocity.x.atan2(velocity.z)), 12.0 * delta);
    }
    scene.set_transform(robot, place)?;
    scene.animator_mut(robot)?.cross_fade(if is_walking { "walk" } else { "idle" }, 0.2)?.speed =
        (velocity.length() / 2.0).max(1.0);
    Ok(place.translation)
}

impl World {
    pub(crate) fn new(scene: &mut Scene, robot: &Model) -> Result<Self> {
        let camera = examples::stage(scene, Vec3::Z)?;
        (scene.ambient, scene.background) = (vec3(0.1, 0.12, 0.2), Background::Color(vec3(0.02, 0.03, 0.06)));
        let fence = Mesh::torus(ARENA_RADIUS + 0.7, 0.25, 64, 12);
        examples::add(scene, fence, Material::dielectric(vec3(0.1, 0.2, 0.5), 0.4), Vec3::ZERO)?;
        let orb = examples::add(scene, Mesh::sphere(0.25, 24, 12), Material::unlit(GLOW), Vec3::ZERO)?;
        scene.set_light(orb, Light::point(1.5).color(GLOW).range(4.0))?;
        scene.set_appearance(orb, Appearance::default().casts_shadow(false))?;

        let mut guards = Vec::new();
        for _ in GUARD_POSTS {
            let guard = scene.spawn(robot)?;
            scene.set_appearance(guard, Appearance::default().tint(vec4(0.25, 0.1, 4.0, 1.0)))?;
            let baton = examples::add(
                scene,
                Mesh::cuboid(vec3(0.07, 0.07, 0.7)),
                Material::unlit(Vec3::X * 3.0),
                Vec3::Z * 0.3,
            )?;
            scene.set_parent(
                baton,
                Some(scene.find(guard, "right hand").context("the robot has no right hand")?),
            )?;
            guards.push(guard);
        }
        let (player, sparks) = (scene.spawn(robot)?, Sparks::new(scene)?);
        let mut world = Self { score: 0, is_caught: false, player, guards, orb, camera, sparks };
        world.restart(scene).map(|()| world)
    }

    pub(crate) fn restart(&mut self, scene: &mut Scene) -> Result<()> {
        (self.score, self.is_caught) = (0, false);
        scene.set_transforms(&self.guards, |guard| Transform::at(GUARD_POSTS[guard]))?;
        scene.set_translation(self.player, Vec3::ZERO)?;
        self.move_orb(scene)
    }

    fn move_orb(&mut self, scene: &mut Scene) -> Result<()> {
        let turns = f32::from(self.score);
        let place = Quat::from_rotation_y(turns * 2.4) * vec3(3.0 + turns * 1.3 % 3.5, 0.8, 0.0);
        self.sparks.burst(scene, place, GLOW)?;
        Ok(scene.set_translation(self.orb, place)?)
    }

    pub(crate) fn step(&mut self, scene: &mut Scene, heading: Vec3, delta: f32) -> Result<()> {
        let pace = f32::from(!self.is_caught);
        let player = walk(scene, self.player, heading * PLAYER_SPEED * pace, delta)?;
        for (&guard, haste) in self.guards.iter().zip([1.0, 0.8, 0.6]) {
            let towards = (player - scene.transform(guard)?.translation).normalize_or_zero();
            let speed = (1.2 + 0.15 * f32::from(self.score)) * haste * pace;
            self.is_caught |= walk(scene, guard, towards * speed, delta)?.distance(player) < TOUCHING;
        }
        let orb = scene.transform(self.orb)?.translation;
        if orb.with_y(0.0).distance(player) < TOUCHING {
            self.score = self.score.saturating_add(1);
            self.sparks.burst(scene, orb, vec3(4.0, 2.0, 0.4))?;
            self.move_orb(scene)?;
        }
        scene.set_transform(
            self.camera,
            Transform::at(player / 2.0 + vec3(0.0, 9.0, 10.0)).looking_at(player / 2.0),
        )?;
        self.sparks.step(scene, delta)
    }
}
