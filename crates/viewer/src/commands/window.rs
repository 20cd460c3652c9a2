use anyhow::Result;
use engine_core::{Error, prelude::*};

use crate::{
    cli::ShowArgs,
    show::{Show, Subject},
};

pub(crate) fn window(args: &ShowArgs) -> Result<()> {
    Subject::of(args)?;
    let shown: Result<()> = run(args.config(), async |engine| {
        let mut show = Show::new(engine, args).await?;
        Ok(move |engine: &mut Engine, tick: &Tick| {
            let mut orbit = show.orbit();
            if orbit.update(&tick.input) {
                show.follow(engine.scene_mut(), &orbit)?;
            }
            if tick.input.was_pressed(KeyCode::Escape) {
                tick.exit();
            }
            show.seek(engine.scene_mut(), args.time + tick.seconds)
        })
    });
    if !shown.as_ref().is_err_and(|error| matches!(error.downcast_ref(), Some(Error::NoDisplay(_)))) {
        return shown;
    }
    // The user did not name a file, so none of theirs may be overwritten.
    let out = tempfile::Builder::new().prefix("viewer-").suffix(".png").tempfile()?.into_temp_path();
    pollster::block_on(super::render(args, &out))?;
    Ok(super::print(format_args!("There is no display, so the picture is in {}", out.keep()?.display()))?)
}
