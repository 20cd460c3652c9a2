//! Saves frames of `garden` under each kind of smoothing, for `benches/smoothing.py` to score.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine_core::{device::Restrictions, prelude::*};
use viewer::scenes::BuiltIn;

const SIZE: [u32; 2] = [960, 540];
const FRAMES_PER_SECOND: f32 = 60.0;
const FRAMES: u16 = 120;
/// Every so many frames are saved, from the second of those on.
const STRIDE: u16 = 12;

/// Each one's name, smoothing, render scale, and how many times as wide its pictures are.
const WAYS: [(&str, Smoothing, f32, u32); 4] = [
    ("reference", Smoothing::Off, 1.0, 4),
    ("edge", Smoothing::Edge, 1.0, 1),
    ("temporal", Smoothing::Temporal, 1.0, 1),
    ("temporal-0.67", Smoothing::Temporal, 0.67, 1),
];

async fn save_frames(
    folder: &Path,
    has_occlusion: bool,
    (name, smoothing, scale, zoom): (&str, Smoothing, f32, u32),
) -> Result<()> {
    let floor = Requirements::default().restrict(Restrictions::default().floor());
    let mut engine =
        Engine::new(&Config::default().requirements(floor).size(SIZE[0] * zoom, SIZE[1] * zoom)).await?;
    (engine.renderer_mut().pins.smoothing, engine.renderer_mut().scale) = (Some(smoothing), scale);
    engine.renderer_mut().pins.ambient_occlusion = Some(has_occlusion);
    let mut staging = BuiltIn::Garden.build(engine.scene_mut(), None)?;
    let camera = engine.scene_mut().add(Node::camera(staging.camera))?;
    for frame in 0..=FRAMES {
        let (seconds, is_saved) =
            (f32::from(frame) / FRAMES_PER_SECOND, frame > STRIDE && frame % STRIDE == 0);
        let eye = staging.rails.as_ref().map_or(staging.eye, |rails| rails(seconds));
        engine.scene_mut().set_transform(camera, Transform::at(eye).looking_at(staging.target))?;
        staging.animate.iter_mut().try_for_each(|animate| animate(engine.scene_mut(), seconds))?;
        if is_saved {
            // `screenshot` would draw on until the picture has settled.
            engine.begin_screenshot()?.finish().await?.save(folder.join(format!("{name}-{frame:03}.png")))?;
        } else if smoothing == Smoothing::Temporal {
            engine.render()?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let folder = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .filter(|word| word != "--bench")
            .context("name a folder for the frames")?,
    );
    // Occlusion is found from the depth at hand, so it differs with the size whatever the smoothing.
    for (name, has_occlusion) in [("without-occlusion", false), ("with-occlusion", true)] {
        let folder = folder.join(name);
        std::fs::create_dir_all(&folder)?;
        WAYS.into_iter().try_for_each(|way| pollster::block_on(save_frames(&folder, has_occlusion, way)))?;
    }
    Ok(())
}
