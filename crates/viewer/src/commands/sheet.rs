use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use engine_core::{Screenshot, prelude::*};

use super::{
    picture_file::{PictureFile, as_image},
    print,
};
use crate::{
    cli::{RenderArgs, ShowArgs},
    files::is_gltf,
    show::Show,
};

const CELL: [u32; 2] = [256, 256];

/// The cell of a file that failed.
const FAILED: [u8; 4] = [200, 0, 0, 255];

fn gltf_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        files.extend((is_gltf(&path) && path.is_file()).then_some(path));
    }
    Ok(files)
}

async fn draw(engine: &mut Engine, args: &ShowArgs) -> Result<(Screenshot, usize)> {
    *engine.scene_mut() = Scene::default();
    let mut show = Show::load(engine, args).await?;
    show.seek(engine, args.time)?;
    Ok((engine.screenshot().await?, show.files.model.map_or(0, |model| model.warnings().len())))
}

pub(crate) async fn sheet(args: &RenderArgs) -> Result<()> {
    let (folder, [width, height]) = (&args.show.subject, args.show.size.unwrap_or(CELL));
    let (out, files) = (PictureFile::new(&args.out, &args.show)?, gltf_files(folder)?);
    ensure!(!files.is_empty(), "there is no .gltf or .glb file under {folder:?}");
    let mut engine = Engine::new(&args.show.config().size(width, height)).await?;
    let columns = (files.len() as f64).sqrt().ceil() as u32;
    let mut sheet = image::RgbaImage::from_pixel(
        columns * width,
        (files.len() as u32).div_ceil(columns) * height,
        FAILED.into(),
    );
    let (mut failures, mut warnings) = (0, 0);
    for (index, file) in (0..).zip(&files) {
        let (row, column) = (index / columns, index % columns);
        print(format_args!(
            "row {}, column {}: {:?}",
            row + 1,
            column + 1,
            file.strip_prefix(folder).unwrap_or(file)
        ))?;
        match draw(&mut engine, &ShowArgs { subject: file.clone(), ..args.show.clone() }).await {
            Ok((picture, count)) => {
                let cell = as_image(picture)?;
                image::imageops::replace(&mut sheet, &cell, (column * width).into(), (row * height).into());
                warnings += count;
            }
            Err(error) => {
                eprintln!("failed: {error:#}");
                failures += 1;
            }
        }
    }
    out.save(sheet)?;
    print(format_args!(
        "{} of {} files were drawn to {:?}, with {warnings} warnings",
        files.len() - failures,
        files.len(),
        args.out
    ))?;
    ensure!(failures == 0, "{failures} files failed");
    Ok(())
}
