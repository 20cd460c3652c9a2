use anyhow::{Context, Result};
use engine_core::{
    effects::{Size, Sprite},
    glam::EulerRot,
    prelude::*,
    scene::{AdditiveBase, Cast, LookAt, Projection, Ray, RootMotion, TwoBoneIk},
};

use crate::{DETAIL, MAP_ONLY, SOLID, controls::Wish, figure, marks::Marks};

const START: Vec3 = vec3(1.0, 0.0, 15.0);
const SPEED: f32 = 4.6;
const BOOM: f32 = 4.5;
/// The field of view from top to bottom, which an upright phone widens.
const FIELD_OF_VIEW: f32 = 0.95;
/// How long the hero is dead for.
const DEATH_SECONDS: f32 = 2.5;

pub(crate) struct Hero {
    pub(crate) position: Vec3,
    pub(crate) health: f32,
    /// The share of `DEATH_SECONDS` that has passed since the hero died.
    pub(crate) death: Option<f32>,
    /// The player's, and the minimap's.
    pub(crate) cameras: [NodeId; 2],
    root: NodeId,
    velocity: Vec3,
    /// The camera's yaw, its pitch, and how far out it is.
    view: Vec3,
}

impl Hero {
    pub(crate) fn new(engine: &mut Engine) -> Result<Self> {
        let (scene, mut parts) = (engine.scene_mut(), figure::body(1.0, vec3(0.03, 0.22, 0.4), Vec3::ZERO)?);
        parts.clips = figure::clips(&parts.scene)?;
        let root = scene.spawn(&parts.into())?;
        scene.set_transform(root, Transform::at(START).looking_along(Vec3::Z))?;
        scene.extract_root_motion(
            root,
            "roll",
            scene.find(root, "hips").context("no hips")?,
            RootMotion::Travel,
        )?;
        let lantern = examples::add(
            scene,
            Mesh::sphere(0.06, 12, 6),
            Material::unlit(vec3(9.0, 5.0, 1.5)),
            vec3(0.0, -0.08, 0.08),
        )?;
        scene.set_parent(lantern, scene.find(root, "left hand"))?;
        scene.set_light(lantern, Light::point(0.8).color(vec3(1.0, 0.65, 0.3)).range(8.0))?;
        let from_above = Camera::new(Projection::Orthographic { height: 70.0, near: 1.0, far: 50.0 })
            .layers(SOLID | MAP_ONLY | Layers::FIRST);
        let cameras = [
            scene.add(Node::camera(
                Camera::perspective(FIELD_OF_VIEW, 0.1).layers(Layers::ALL.without(MAP_ONLY)),
            ))?,
            scene.add(Node::camera(from_above))?,
        ];

        let on_map = Node::default().child_of(root).appearance(Appearance::default().layers(MAP_ONLY));
        engine.add_with(on_map, Sprite::new(Size::Screen(0.05)).color(vec4(0.5, 2.0, 4.0, 1.0)).on_top())?;
        Ok(Self {
            position: START,
            health: 1.0,
            death: None,
            cameras,
            root,
            velocity: Vec3::ZERO,
            view: vec3(0.35, -0.12, BOOM),
        })
    }

    /// Returns whether a blow lands in this frame.
    pub(crate) fn step(
        &mut self,
        engine: &mut Engine,
        wish: &Wish,
        target: Option<Vec3>,
        marks: &mut Marks,
    ) -> Result<bool> {
        let (scene, root) = (engine.scene_mut(), self.root);
        if let Some(death) = self.death {
            return self.lie_dead(scene, death + scene.delta() / DEATH_SECONDS).map(|()| false);
        }
        let (delta, facing) = (scene.delta(), scene.transform(root)?.rotation);
        let heading = Quat::from_rotation_y(self.view.x) * vec3(wish.heading.x, 0.0, wish.heading.y);
        self.velocity = self.velocity.move_towards(heading * SPEED, 20.0 * delta);
        self.health = (self.health + 0.02 * delta).min(1.0);

        let animator = scene.animator_mut(root)?;
        let (events, rolled) = (animator.events(), facing * animator.root_motion().translation);
        let is_rolling =
            animator.playback("roll").is_some_and(|roll| !roll.is_finished() && !roll.is_fading_out());
        if wish.rolls && !is_rolling {
            animator.cross_fade("roll", 0.08)?.looping = false;
        } else if !is_rolling {
            animator.blend_by_speed(&figure::GAITS, self.velocity.length(), 0.15)?;
        }
        if wish.strikes {
            animator.play_additive("strike", AdditiveBase::FirstFrame)?.looping = false;
        }
        self.position = if is_rolling {
            figure::walk(scene, root, rolled, Vec3::ZERO)?
        } else {
            figure::walk(scene, root, self.velocity * delta, heading)?
        };

        let joint = |scene: &Scene, name: &str| scene.find(root, name).with_context(|| format!("no {name}"));
        let (arm, head) = (
            [joint(scene, "left arm")?, joint(scene, "left forearm")?, joint(scene, "left hand")?],
            joint(scene, "head")?,
        );
        let upright = f32::from(!is_rolling);
        scene.reach(TwoBoneIk::new(arm, self.position + facing * vec3(0.4, 1.25, 0.4)).weight(upright))?;
        scene.look_at(
            LookAt::new(head, target.unwrap_or_default() + Vec3::Y * 1.8)
                .limit(1.0)
                .weight(upright * f32::from(target.is_some())),
        )?;
        for event in events.iter().filter(|event| event.name.ends_with("foot")) {
            let foot = engine.scene().world_transform(joint(engine.scene(), &event.name)?)?.translation;
            marks.footprint(engine, Vec3::from(foot).with_y(0.0), facing)?;
        }
        Ok(events.iter().any(|event| &*event.name == "blow"))
    }

    pub(crate) fn hurt(&mut self, scene: &mut Scene) -> Result<()> {
        if self.death.is_none() {
            scene.animator_mut(self.root)?.play_additive("flinch", AdditiveBase::FirstFrame)?.looping = false;
            self.health = (self.health - 0.2).max(0.0);
            self.death = (self.health == 0.0).then_some(0.0);
        }
        Ok(())
    }

    /// The hero falls over backwards, and then wakes at the start.
    fn lie_dead(&mut self, scene: &mut Scene, death: f32) -> Result<()> {
        self.death = Some(death).filter(|&death| death < 1.0);
        if self.death.is_none() {
            (self.health, self.position, self.velocity) = (1.0, START, Vec3::ZERO);
            return Ok(scene.set_transform(self.root, Transform::at(START).looking_along(Vec3::Z))?);
        }
        scene.animator_mut(self.root)?.blend_by_speed(&figure::GAITS, 0.0, 0.15)?;
        let (yaw, ..) = scene.transform(self.root)?.rotation.to_euler(EulerRot::YXZ);
        Ok(scene.set_rotation(
            self.root,
            Quat::from_euler(EulerRot::YXZ, yaw, -1.45 * (4.0 * death).min(1.0), 0.0),
        )?)
    }

    /// The camera comes in at once before a wall, and goes out again slowly.
    pub(crate) fn follow(&mut self, engine: &mut Engine, turn: Vec2, exposure: f32) -> Result<()> {
        let ([width, height], scene) = (engine.size(), engine.scene_mut());
        let tallness = (height as f32 / width.max(1) as f32).clamp(1.0, 1.7);
        let mut lens = scene.camera(self.cameras[0])?;
        lens.projection = Projection::Perspective {
            fov_y: 2.0 * ((FIELD_OF_VIEW / 2.0).tan() * tallness).atan(),
            near: 0.1,
        };
        scene.set_camera(self.cameras[0], lens)?;
        let (yaw, pitch) = (self.view.x - turn.x, (self.view.y - turn.y).clamp(-1.2, 0.3));
        let rotation = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch);
        let boom = Ray { origin: self.position + Vec3::Y * 1.85, direction: rotation * Vec3::Z };
        let free = scene
            .cast(Cast::new(boom).radius(0.25).within(BOOM).layers(SOLID))?
            .map_or(BOOM, |hit| hit.distance);
        self.view = vec3(yaw, pitch, free.min(self.view.z + 4.0 * scene.delta()));
        // From so near, the hat would fill the view.
        scene
            .set_appearance(self.root, Appearance::default().layers(DETAIL).shadow_only(self.view.z < 1.0))?;
        let above = Transform::at(self.position + Vec3::Y * 30.0)
            .rotated(Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-90_f32.to_radians()));
        for (camera, place) in
            self.cameras.into_iter().zip([Transform::at(boom.at(self.view.z)).rotated(rotation), above])
        {
            scene.set_transform(camera, place)?;
            scene.set_camera(camera, scene.camera(camera)?.exposure(exposure))?;
        }
        Ok(())
    }
}
