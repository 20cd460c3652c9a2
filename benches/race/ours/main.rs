//! Our page in the race, as a game would write it. It is served from the site's folder `ours/`.

mod query;
mod stage;

use engine_core::prelude::*;

fn main() -> anyhow::Result<()> {
    if cfg!(target_arch = "wasm32") {
        return run(Config::default(), stage::stage);
    }
    println!("This program is for a browser: docs/performance.md says how to race it.");
    Ok(())
}
