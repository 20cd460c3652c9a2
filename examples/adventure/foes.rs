use anyhow::Result;
use engine_core::{
    effects::{Font, Overlay, Polyline, Size, Sprite, Text},
    prelude::*,
    scene::{AdditiveBase, Model, Retarget},
};

use crate::{DETAIL, MAP_ONLY, TARGET, figure, hero::Hero, marks::Marks};

const POSTS: [(&str, Vec3); 5] = [
    ("Ash", vec3(2.5, 0.0, 5.5)),
    ("Briar", vec3(-16.0, 0.0, 16.0)),
    ("Cinder", vec3(16.0, 0.0, -24.0)),
    ("Dusk", vec3(-48.0, 0.0, -16.0)),
    ("Ember", vec3(48.0, 0.0, 48.0)),
];
const SIGHT: f32 = 8.0;
const REACH: f32 = 2.2;

struct Foe {
    root: NodeId,
    label: NodeId,
    position: Vec3,
    health: f32,
    flash: f32,
    /// The seconds until its next blow.
    rest: f32,
}

pub(crate) struct Foes {
    /// The nearest to the hero first.
    all: Vec<Foe>,
    /// On the minimap, the way to that one.
    route: NodeId,
}

impl Foes {
    pub(crate) fn new(engine: &mut Engine, font: &Font) -> Result<Self> {
        // The wardens are taller, and borrow the hero's clips.
        let mut dancer = figure::body(1.0, Vec3::ONE, Vec3::ZERO)?;
        dancer.clips = figure::clips(&dancer.scene)?;
        let warden = Model::from(figure::body(1.25, vec3(0.25, 0.02, 0.03), vec3(12.0, 3.0, 0.5))?);
        let (warden, _report) = warden.with_clips_from(&dancer.into(), &Retarget::default())?;
        let (mut all, on_map) =
            (Vec::new(), Node::default().appearance(Appearance::default().layers(MAP_ONLY)));
        for (name, position) in POSTS {
            let root = engine.scene_mut().spawn(&warden)?;
            engine.scene_mut().set_translation(root, position)?;
            let text = Text::new(format!("Warden {name}"), font, Size::Screen(0.03)).border(Vec4::W);
            let label = engine.add_with(
                Node::default().at(Vec3::Y * 2.8).child_of(root),
                Overlay(text.anchor(vec2(0.5, 1.3))),
            )?;
            engine
                .attach(label, Overlay(Sprite::new(Size::Screen(0.008)).color(vec4(0.9, 0.05, 0.02, 1.0))))?;
            engine.add_with(
                on_map.clone().child_of(root),
                Sprite::new(Size::Screen(0.04)).color(vec4(4.0, 0.1, 0.1, 1.0)).on_top(),
            )?;
            all.push(Foe { root, label, position, health: 1.0, flash: 0.0, rest: 0.0 });
        }
        let route = engine.add_with(
            on_map,
            Polyline::new([], Size::Screen(0.012)).color(vec4(3.0, 2.0, 0.3, 0.8)).on_top(),
        )?;
        Ok(Self { all, route })
    }

    pub(crate) fn target(&self) -> Option<Vec3> {
        self.all.first().map(|foe| foe.position)
    }

    pub(crate) fn left(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn step(
        &mut self,
        engine: &mut Engine,
        hero: &mut Hero,
        has_struck: bool,
        marks: &mut Marks,
    ) -> Result<()> {
        self.all.sort_by(|a, b| {
            a.position.distance(hero.position).total_cmp(&b.position.distance(hero.position))
        });
        engine.attached_mut::<Polyline>(self.route)?.points =
            self.target().into_iter().chain([hero.position]).collect();
        for (rank, foe) in self.all.iter_mut().enumerate() {
            let (towards, distance) = (hero.position - foe.position).normalize_and_length();
            let is_hit = has_struck && distance < REACH;
            if is_hit {
                (foe.health, foe.flash) = (foe.health - 0.34, 1.0);
                marks.blow(engine, foe.position, -towards, foe.health <= 0.0)?;
            }
            engine.attached_mut::<Overlay<Sprite>>(foe.label)?.0.aspect = Some(16.0 * foe.health);

            let scene = engine.scene_mut();
            let (delta, speed) =
                (scene.delta(), if (REACH * 0.7..SIGHT).contains(&distance) { 1.8 } else { 0.0 });
            (foe.flash, foe.rest) = ((foe.flash - 3.0 * delta).max(0.0), foe.rest - delta);
            foe.position =
                figure::walk(scene, foe.root, towards * (speed - 6.0 * foe.flash) * delta, towards)?;
            let layers = if rank == 0 && distance < 1.5 * SIGHT { DETAIL | TARGET } else { DETAIL };
            scene.set_appearance(
                foe.root,
                Appearance::default().layers(layers).flash(Vec3::splat(2.0 * foe.flash)),
            )?;
            scene.set_visible(foe.label, distance < 3.0 * SIGHT)?;
            let animator = scene.animator_mut(foe.root)?;
            animator.blend_by_speed(&figure::GAITS, speed, 0.2)?;
            let lands = distance < REACH && animator.events().iter().any(|event| &*event.name == "blow");
            if is_hit || (distance < REACH && foe.rest <= 0.0) {
                animator
                    .play_additive(if is_hit { "flinch" } else { "strike" }, AdditiveBase::FirstFrame)?
                    .looping = false;
                foe.rest = 1.6;
            }
            if lands {
                hero.hurt(scene)?;
            }
        }
        // A blow is felt for a moment.
        engine.scene_mut().set_time_scale(if self.all.iter().any(|foe| foe.flash > 0.85) {
            0.4
        } else {
            1.0
        })?;
        Ok(self
            .all
            .extract_if(.., |foe| foe.health <= 0.0)
            .try_for_each(|foe| engine.scene_mut().remove(foe.root))?)
    }
}
