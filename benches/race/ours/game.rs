//! A game's frame, for `race.py` to time: a level, 50 characters that walk through it under labels, and their dust.
//! The query names `level`, `character`, its `clip`, a `font`, and the `eye`, which circles the origin. `preset=high`
//! draws at High, and anything else at Low.

mod query;

use std::f32::consts::TAU;

use anyhow::{Context, Result};
use engine_core::{
    device::setting,
    effects::{Emitter, Font, Overlay, Size, Text},
    prelude::*,
};
use query::{query_is, query_point, query_url};

const CHARACTERS: u8 = 50;

fn main() -> Result<()> {
    if cfg!(target_arch = "wasm32") {
        return game();
    }
    println!("This program is for a browser: docs/performance.md says how to time it.");
    Ok(())
}

/// Where a character is. Each walks on a circle of its own, at a metre a second.
fn place_of(index: u8, seconds: f32) -> Transform {
    let radius = 3.0 + f32::from(index) / 5.0;
    let turn = Quat::from_rotation_y(f32::from(index) * 2.4 + seconds / radius);
    Transform::at(turn * Vec3::NEG_X * radius).rotated(turn)
}

fn game() -> Result<()> {
    run(Config::default(), async |engine| {
        let url = |name| query_url(name).with_context(|| format!("the query has no `{name}`"));
        let (eye, clip) = (query_point("eye")?, setting("clip").context("the query has no `clip`")?);
        engine.renderer_mut().set_quality(if query_is("preset", "high") {
            Quality::High
        } else {
            Quality::Low
        });
        let (level, character, font) =
            (engine.load(url("level")?), engine.load(url("character")?), engine.load_bytes(url("font")?));
        let (level, character, font) = (level.await?, character.await?, Font::new(font.await?)?);

        engine.scene_mut().spawn(&level)?;
        let camera = engine.scene_mut().add(Node::camera(Camera::perspective(1.0, 0.3)))?;
        let mut walkers = Vec::new();
        for index in 0..CHARACTERS {
            let root = engine.scene_mut().spawn(&character)?;
            engine.scene_mut().animator_mut(root)?.play(&clip)?;
            let label = Text::new(format!("Knight {index}"), &font, Size::Screen(0.02));
            engine.add_with(Node::default().child_of(root).at(Vec3::Y * 2.8), Overlay(label))?;
            let dust =
                Emitter::default().rate(40.0).size([0.1, 0.4]).color([vec4(0.6, 0.5, 0.4, 0.5), Vec4::ZERO]);
            engine.add_with(Node::default().child_of(root), dust)?;
            walkers.push(root);
        }

        Ok(move |engine: &mut Engine, tick: &Tick| {
            let scene = engine.scene_mut();
            for (index, &root) in (0..).zip(&walkers) {
                scene.set_transform(root, place_of(index, tick.seconds))?;
            }
            let place = Quat::from_rotation_y(tick.seconds * TAU / 10.0) * eye;
            Ok(scene.set_transform(camera, Transform::at(place).looking_at(Vec3::ZERO))?)
        })
    })
}
