use std::path::Path;

use anyhow::Result;
use engine_core::Engine;

use crate::{cli::ShowArgs, files::Subject, show::Show};

pub(crate) async fn render(args: &ShowArgs, out: &Path) -> Result<()> {
    Subject::of(args)?;
    let mut engine = Engine::new(&args.config()).await?;
    Show::load(&mut engine, args).await?.seek(engine.scene_mut(), args.time)?;
    Ok(engine.screenshot().await?.save(out)?)
}
