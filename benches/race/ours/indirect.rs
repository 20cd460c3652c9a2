//! The race's page with indirect light, for `race.py` to time. `light` names a baked file. With `gi=on` the light is
//! traced, and is hurried so that it settles during the warm-up.

mod query;
mod stage;

use engine_core::{effects::IndirectLight, prelude::*};
use query::{query_is, query_url};

fn main() -> anyhow::Result<()> {
    if !cfg!(target_arch = "wasm32") {
        println!("This program is for a browser: docs/indirect-light.md says how to time it.");
        return Ok(());
    }
    run(Config::default(), async |engine| {
        let mut update = stage::stage(engine).await?;
        if let Some(url) = query_url("light") {
            let light = engine.load_light(url).await?;
            engine.add_built_in(light)?;
        } else if query_is("gi", "on") {
            engine.add_built_in(IndirectLight::default())?;
        }
        Ok(move |engine: &mut Engine, tick: &Tick| {
            if !engine.renderer().is_settled() {
                engine.renderer_mut().settle_next_frame();
            }
            update(engine, tick)
        })
    })
}
