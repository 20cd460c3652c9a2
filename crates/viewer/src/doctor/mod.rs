//! Tests a device with scenes whose right pictures are known, and reports on it as text. Nothing is sent anywhere.

pub(crate) mod reference;

use std::{fmt::Write, time::Duration};

use anyhow::Result;
use clap::Parser;
use engine_core::{gpu::DriverFault, prelude::*};
use reference::{Difference, Thumbnail};
use web_time::Instant;

use crate::{
    cli::{Cli, DoctorArgs, ShowArgs},
    device_info::Info,
    scenes::BuiltIn,
    show::Show,
};

/// Between them they have shadows, skinning, glass, a cube map, clustered lights, the G-buffer and the ray tracer.
const SCENES: [BuiltIn; 3] = [BuiltIn::Showcase, BuiltIn::GBuffer, BuiltIn::Courtyard];

/// Each preset, and the anti-aliasing that settles in one frame.
const PRESETS: [[&str; 2]; 3] = [["low", "on"], ["medium", "on"], ["high", "edge"]];

/// The picture that is compared comes after these. To wait until indirect light has settled would take a phone too long.
const EARLIER_FRAMES: u32 = 3;

/// A scene is timed until it has had this many frames, or this long.
const TIMED_FRAMES: u32 = 30;
const TIMED_SPAN: Duration = Duration::from_millis(400);

pub(crate) struct Report {
    pub(crate) text: String,
    pub(crate) has_passed: bool,
    /// The pictures that were drawn, in the references' order.
    pub(crate) thumbnails: Vec<Thumbnail>,
}

struct Trial {
    thumbnail: Thumbnail,
    frame_time: Duration,
}

/// `show_progress` is given the lines of the scenes so far, before each scene.
pub(crate) async fn examine(args: &DoctorArgs, show_progress: impl Fn(&str)) -> Result<Report> {
    let started = Instant::now();
    let mut engine = Engine::new(&Config::default().requirements(args.device.requirements())).await?;
    let [width, height] = args.size;
    let mut lines = format!(
        "{:<11}{:<8}{:<9}{:<13}ms at {width}x{height}\n",
        "scene", "preset", "picture", "mean, worst"
    );
    let (mut thumbnails, mut failures, mut unrun) = (Vec::new(), 0, 0);
    for (index, (scene, [preset, smoothing])) in
        SCENES.iter().flat_map(|scene| PRESETS.map(|preset| (scene.name(), preset))).enumerate()
    {
        write!(lines, "{scene:<11}{preset:<8}")?;
        show_progress(&lines);
        if started.elapsed().as_secs() >= args.seconds {
            unrun += 1;
            writeln!(lines, "not run")?;
            continue;
        }
        // A page cannot wait for levels of detail, so its picture would depend on how soon they come.
        let flags = ["viewer", scene, "--quality", preset, "--aa", smoothing, "--lod", "off"];
        let show = Cli::try_parse_from(flags)?.window.show;
        match try_scene(&mut engine, &show, args.size).await {
            Ok(Trial { thumbnail, frame_time }) => {
                let difference @ Difference { mean, worst } = thumbnail.difference_from_reference(index);
                let (verdict, figures) =
                    (if difference.is_small() { "pass" } else { "FAIL" }, format!("{mean:.1}, {worst:.0}"));
                writeln!(lines, "{verdict:<9}{figures:<13}{:.1}", frame_time.as_secs_f64() * 1e3)?;
                failures += usize::from(!difference.is_small());
                thumbnails.push(thumbnail);
            }
            Err(error) => {
                writeln!(lines, "FAIL     {error:#}")?;
                failures += 1;
            }
        }
    }
    let verdict = match (failures, unrun) {
        (0, 0) => "PASS".to_owned(),
        (0, _) => format!("PASS, with {unrun} scenes left out after {} s", args.seconds),
        _ => format!("FAIL: {failures} of the pictures are wrong"),
    };
    let (gpu, version, seconds) = (engine.gpu(), env!("CARGO_PKG_VERSION"), started.elapsed().as_secs());
    let text = format!(
        "{verdict}\nengine {version}, in {seconds} s\n\n{lines}\n{}\n{}",
        probes(gpu),
        Info::of(gpu.device())
    );
    Ok(Report { text, has_passed: failures == 0, thumbnails })
}

async fn try_scene(engine: &mut Engine, args: &ShowArgs, timed_size: [u32; 2]) -> Result<Trial> {
    *engine.scene_mut() = Scene::default();
    engine.resize(reference::DRAWN_SIZE[0], reference::DRAWN_SIZE[1]);
    Show::load(engine, args).await?.seek(engine, 0.0)?;
    draw_and_wait(engine, EARLIER_FRAMES).await?;
    let thumbnail = Thumbnail::of(&engine.begin_screenshot()?.finish().await?);

    engine.resize(timed_size[0], timed_size[1]);
    draw_and_wait(engine, 1).await?;
    // A page hears late that the GPU has finished, so frames are drawn in ever longer runs.
    let (started, mut frames) = (Instant::now(), 0);
    while frames < TIMED_FRAMES && started.elapsed() < TIMED_SPAN {
        let run = frames + 1;
        draw_and_wait(engine, run).await?;
        frames += run;
    }
    Ok(Trial { thumbnail, frame_time: started.elapsed() / frames.max(1) })
}

async fn draw_and_wait(engine: &mut Engine, frames: u32) -> Result<()> {
    (0..frames).try_for_each(|_| engine.render().map(drop))?;
    let (gpu, has_ended) = (engine.gpu(), engine.gpu().fence());
    while !has_ended(gpu) {
        gpu.device().wait_or_yield().await?;
    }
    Ok(())
}

fn probes(gpu: &Gpu) -> String {
    let line = |fault: DriverFault| {
        let finding = match gpu.driver_faults().map(|found| found.contains(&fault)) {
            Some(true) if gpu.needs_remedy(fault) => "found, and worked around",
            Some(true) => "found",
            Some(false) => "not found",
            None => "not probed",
        };
        format!("{fault:<21}{finding}\n")
    };
    format!("driver fault\n{}", DriverFault::ALL.map(line).concat())
}
