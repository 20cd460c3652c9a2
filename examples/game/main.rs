//! A small game: gather the orbs before the guards catch you. The arrows or WASD walk, and so does a finger.
//! F11 fills the screen, and F12 saves a picture.

mod sparks;
mod world;

use std::time::Duration;

use engine_core::{Governor, Input, egui, prelude::*};
use world::World;

fn heading(input: &Input, size: [u32; 2]) -> Vec3 {
    use KeyCode::*;
    let center = vec2(size[0] as f32, size[1] as f32) / 2.0;
    let finger = input.touches().first().map_or(Vec2::ZERO, |finger| finger.position - center);
    let x = input.axis(KeyA, KeyD) + input.axis(ArrowLeft, ArrowRight) + finger.x;
    let z = input.axis(KeyW, KeyS) + input.axis(ArrowUp, ArrowDown) + finger.y;
    vec3(x, 0.0, z).normalize_or_zero()
}

/// Returns whether the player wants to start again.
fn show_hud(engine: &mut Engine, world: &World) -> anyhow::Result<bool> {
    let mut restarts = false;
    engine.hud(|ui, engine| {
        egui::Window::new("Orbs").resizable(false).collapsible(false).show(ui.ctx(), |ui| {
            ui.heading(format!("Score: {}", world.score));
            ui.small(format!("{:?} quality", engine.renderer().quality()));
            restarts |= world.is_caught && ui.button("Caught! Try again").clicked();
        });
    })?;
    Ok(restarts)
}

fn main() -> anyhow::Result<()> {
    run(examples::config("game"), async |engine| {
        let robot = engine.load(examples::ROBOT).await?;
        let mut world = World::new(engine.scene_mut(), &robot)?;
        engine.set_governor(Some(Governor::new(Duration::from_secs(1) / 60).starting_low()));
        engine.prepare()?;

        Ok(move |engine: &mut Engine, tick: &Tick| {
            if tick.input.was_pressed(KeyCode::F11) {
                tick.set_fullscreen(!tick.is_fullscreen);
            }
            if tick.input.was_pressed(KeyCode::F12) {
                tick.save_screenshot(format!("orbs-{:.1}.png", tick.seconds));
            }
            let heading = heading(&tick.input, engine.size());
            world.step(engine.scene_mut(), heading, tick.delta.min(0.25))?;
            if show_hud(engine, &world)? {
                world.restart(engine.scene_mut())?;
            }
            Ok(())
        })
    })
}
