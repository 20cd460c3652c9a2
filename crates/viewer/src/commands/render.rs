use std::path::Path;

use anyhow::Result;
use engine_core::Engine;

use super::picture_file::{PictureFile, as_image};
use crate::{cli::ShowArgs, files::Subject, show::Show};

pub(crate) async fn render(args: &ShowArgs, out: &Path) -> Result<()> {
    Subject::of(args)?;
    let out = PictureFile::new(out, args)?;
    let mut engine = Engine::new(&args.config()).await?;
    Show::load(&mut engine, args).await?.seek(&mut engine, args.time)?;
    out.save(as_image(engine.screenshot().await?)?)
}
