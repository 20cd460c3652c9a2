//! A small third-person game: free the village of its wardens. WASD or the arrows walk, a drag turns the camera, Space strikes,
//! Shift rolls and Escape opens the menu. On a touch screen the left half is a stick.

mod controls;
mod figure;
mod foes;
mod hero;
mod marks;
mod menu;
mod village;

use std::time::Duration;

use engine_core::{
    Governor,
    effects::{Daylight, Font, Outline},
    egui,
    prelude::*,
    render::passes::Fog,
};

/// What stops the hero and the camera, and takes decals.
const SOLID: Layers = Layers::only(1);
const TARGET: Layers = Layers::only(2);
const MAP_ONLY: Layers = Layers::only(3);
/// What the minimap leaves out.
const DETAIL: Layers = Layers::only(4);

const SECONDS_AN_HOUR: f32 = 25.0;

fn main() -> anyhow::Result<()> {
    run(examples::config("adventure"), async |engine| {
        let font =
            Font::new(egui::FontDefinitions::default().font_data["Ubuntu-Light"].font.as_ref().as_ref())?;
        let mut village = village::Village::new(engine, &font)?;
        let (mut hero, mut marks) = (hero::Hero::new(engine)?, marks::Marks::new(engine)?);
        let mut foes = foes::Foes::new(engine, &font)?;
        let (mut menu, mut controls) = (menu::Menu::new(engine, &hero)?, controls::Controls::default());
        engine.add_built_in(Outline::new(TARGET).color(vec4(3.0, 1.6, 0.2, 1.0)))?;
        let fog = engine.find_pass_mut::<Fog>()?;
        (fog.density, fog.falloff) = (0.007, 0.12);
        engine.set_daylight(Daylight::at(menu.hour))?;
        while village.stream(engine.scene_mut(), Vec3::ZERO)? {}
        engine.set_governor(Some(Governor::new(Duration::from_secs(1) / 60).starting_low()));
        engine.prepare()?;

        Ok(move |engine: &mut Engine, tick: &Tick| {
            menu.hour = (menu.hour + engine.scene().delta() / SECONDS_AN_HOUR) % 24.0;
            let daylight = Daylight::at(menu.hour);
            engine.set_daylight(daylight)?;

            let wish = Some(controls.read(tick, engine.size()))
                .filter(|_| !engine.scene().is_paused())
                .unwrap_or_default();
            let has_struck = hero.step(engine, &wish, foes.target(), &mut marks)?;
            foes.step(engine, &mut hero, has_struck, &mut marks)?;
            village.stream(engine.scene_mut(), hero.position)?;
            // Eyes open as the sun goes down.
            let exposure = 5_f32.powf(1.0 - (daylight.towards_sun().y * 3.0 + 0.3).clamp(0.0, 1.0));
            hero.follow(engine, wish.turn, exposure)?;
            menu.show(engine, tick, &controls, &hero, foes.left())
        })
    })
}
