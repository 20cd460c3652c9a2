use anyhow::Result;
use engine_core::Error;

use crate::{app, cli::WindowArgs, files::Subject};

pub(crate) fn window(args: &WindowArgs) -> Result<()> {
    Subject::of(&args.show)?;
    let shown = app::open(args, Vec::new());
    if !shown.as_ref().is_err_and(|error| matches!(error.downcast_ref(), Some(Error::NoDisplay(_)))) {
        return shown;
    }
    // The user did not name a file, so none of theirs may be overwritten.
    let out = tempfile::Builder::new().prefix("viewer-").suffix(".png").tempfile()?.into_temp_path();
    pollster::block_on(super::render(&args.show, &out))?;
    Ok(super::print(format_args!("There is no display, so the picture is in {}", out.keep()?.display()))?)
}
