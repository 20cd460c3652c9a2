//! Saves frames of `garden` under each kind of smoothing, for `benches/smoothing.py` to score.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine_core::{
    device::Restrictions,
    prelude::*,
    render::{Smoothing, passes::TemporalAntiAliasing},
};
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
    (name, smoothing, scale, zoom): (&str, Smoothing, f32, u32),
) -> Result<()> {
    let floor = Requirements::default().restrict(Restrictions::default().floor());
    let mut engine =
        Engine::new(&Config::default().requirements(floor).size(SIZE[0] * zoom, SIZE[1] * zoom)).await?;
    engine.add_pass(Stage::DisplayPost, TemporalAntiAliasing::default())?;
    (engine.renderer_mut().pins.smoothing, engine.renderer_mut().scale) = (Some(smoothing), scale);
    for (file, text) in [
        ("passes/temporal", include_str!("../../../shaders/passes/temporal.wesl")),
        ("passes/sharpen", include_str!("../../../shaders/passes/sharpen.wesl")),
        ("modules/cut_out", include_str!("../../../shaders/modules/cut_out.wesl")),
        ("modules/material_textures", include_str!("../../../shaders/modules/material_textures.wesl")),
        ("modules/material", include_str!("../../../shaders/modules/material.wesl")),
        ("modules/motion", include_str!("../../../shaders/modules/motion.wesl")),
        ("passes/motion", include_str!("../../../shaders/passes/motion.wesl")),
    ] {
        // TUNING
        if let Ok(new) =
            std::fs::read_to_string(format!("{}/{file}.wesl", std::env::var("TUNE").unwrap_or_default()))
        {
            engine.gpu().edit_shader(&Shader::new("", text), &Shader::new("", new));
        }
    }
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
    let mut words = std::env::args_os().skip(1).filter(|word| word != "--bench");
    let folder =
        PathBuf::from(words.next().context("name a folder for the frames, and then any of the ways")?);
    let chosen: Vec<_> = words.collect();
    std::fs::create_dir_all(&folder)?;
    let mut ways =
        WAYS.into_iter().filter(|way| chosen.is_empty() || chosen.iter().any(|name| name == way.0));
    ways.try_for_each(|way| pollster::block_on(save_frames(&folder, way)))
}
