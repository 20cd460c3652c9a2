//! The guides' code that no example has. It is compiled, and not run.

#![allow(unused, reason = "the guides show only the calls")]

use engine_core::{
    egui,
    prelude::*,
    render::{LevelsOfDetail, passes::Bloom},
    scene::{Gait, LookAt, Model, Retarget, RootMotion, TwoBoneIk},
};

use crate::support::Result;

struct Character {
    hero: NodeId,
    hips: NodeId,
    head: NodeId,
    leg: [NodeId; 3],
    velocity: Vec3,
}

fn animation(
    scene: &mut Scene,
    character: Character,
    run_file: Model,
    [ground, ahead, enemy]: [Vec3; 3],
) -> Result {
    let Character { hero, hips, head, leg: [hip, knee, ankle], velocity } = character;
    scene.animator_mut(hero)?.cross_fade("run", 0.2)?.speed = 1.5;

    let how = Retarget::default().clip("mixamo.com", "run");
    let report = scene.add_clips_from(hero, &run_file, &how)?;

    const GAITS: [Gait; 3] = [Gait::new("idle", 0.0), Gait::new("walk", 1.4), Gait::new("run", 4.0)];
    scene.animator_mut(hero)?.blend_by_speed(&GAITS, velocity.length(), 0.2)?;

    scene.animator_mut(hero)?.add_event("walk", 0.4, "step")?;
    for event in scene.animator(hero)?.events() { /* in each frame */ }

    scene.extract_root_motion(hero, "roll", hips, RootMotion::Travel)?;
    scene.apply_root_motion(hero)?; // in each frame

    scene.reach(TwoBoneIk::new([hip, knee, ankle], ground).pole(ahead).keeping_end_rotation())?;
    scene.look_at(LookAt::new(head, enemy).limit(1.2).weight(0.8))?;
    Ok(())
}

fn devices() -> Requirements {
    Requirements::default()
        .require_limit(Limit::ColorAttachmentBytesPerSample, 64) // or fail, listing all that is unmet
        .prefer_limit(Limit::TextureDimension2d, 8192) // as far as the adapter allows
        .prefer_feature(Feature::ShaderF16) // if it is there
}

async fn files(engine: &mut Engine) -> Result {
    let model = engine.load("robot.glb").await?; // or call `take()` in each frame, and show `progress()`
    let robot = engine.scene_mut().spawn(&model)?;

    let mut bar = engine_core::assets::LoadProgress::default();
    let (level, sky) = (bar.add(engine.load("level.glb")), bar.add(engine.load_environment("sky.hdr")));
    let share = bar.share(); // in each frame, from 0 to 1

    let mut options = engine.load_options();
    options.folder = Some("assets".into());
    let model = engine_core::assets::load_model("assets/levels/one/map.gltf", &options).await?;
    Ok(())
}

fn hud(engine: &mut Engine, score: u32, mut restarts: bool) -> Result {
    engine.hud(|ui, engine| {
        egui::Window::new("Orbs").resizable(false).collapsible(false).show(ui.ctx(), |ui| {
            ui.heading(format!("Score: {score}"));
            ui.small(format!("{:?} quality", engine.renderer().quality()));
            restarts |= ui.button("Try again").clicked();
        });
    })?;
    Ok(())
}

fn large_worlds(engine: &mut Engine) {
    let renderer = engine.renderer_mut();
    renderer.levels_of_detail = Some(LevelsOfDetail::generated());
    renderer.set_occlusion_culling(true);
}

fn settings(engine: &mut Engine) -> Result {
    let renderer = engine.renderer_mut();
    renderer.set_quality(Quality::Medium);
    renderer.pins = Settings::default().shadow_map_size(2048).ambient_occlusion(false);
    engine.find_pass_mut::<Bloom>()?.strength = 0.1;

    engine.renderer_mut().pins.smoothing = Some(Smoothing::Temporal);
    Ok(())
}

struct Upgraded;

impl Pass for Upgraded {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
        Ok(())
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.opaque_color().deferred()
    }

    fn plan<'f>(&'f self, (): &'f (), _view: &mut View<'f>) -> Result<(), RenderError> {
        Ok(())
    }
}

async fn baked_light(engine: &mut Engine) -> Result {
    let light = engine.load_light("level.light").await?;
    engine.add_built_in(light)?;
    Ok(())
}
