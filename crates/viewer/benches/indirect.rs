//! What indirect light and reflections cost, and how fast the light follows, in `courtyard` or in a file with a sun.
//!
//! `cargo bench --bench indirect -- [--frames N] [--height PIXELS] [--low] [--walk FOLDER] [FILE --env SKY --eye X,Y,Z --target X,Y,Z]`

use std::{f32::consts::TAU, path::PathBuf, time::Instant};

use anyhow::{Context, Result};
use clap::Parser;
use engine_core::{
    effects::{AutoExposure, IndirectLight, Reflections},
    gpu::Submission,
    prelude::*,
    render::passes::{ToneCurve, ToneMap},
    scene::LightKind,
};
use viewer::scenes::{BuiltIn, Staging};

const FRAMES_PER_SECOND: f32 = 60.0;
/// In radians a second.
const SUN_PACE: f32 = 0.1;
const CAMERA_PACE: f32 = 0.6;

/// What moves while frames are timed.
#[derive(Clone, Copy, Debug)]
enum Motion {
    Nothing,
    Camera,
    Sun,
}

#[derive(Parser)]
struct Args {
    #[arg(requires_all = ["env", "eye", "target"])]
    file: Option<PathBuf>,
    #[arg(long)]
    env: Option<PathBuf>,
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    eye: Vec<f32>,
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    target: Vec<f32>,
    #[arg(long, default_value = "200")]
    frames: u16,
    #[arg(long, default_value = "1080")]
    height: u32,
    /// Draws at Low, and not at High with TAA
    #[arg(long)]
    low: bool,
    /// Saves each frame of a walk here, and measures nothing. The camera goes half way to its target, and turns once
    #[arg(long)]
    walk: Option<PathBuf>,
    #[arg(long, hide = true)]
    bench: bool,
}

struct Stand {
    engine: Engine,
    staging: Staging,
    camera: NodeId,
}

impl Stand {
    async fn new(args: &Args, height: u32) -> Result<Self> {
        let mut engine = Engine::new(&Config::default().size(height * 16 / 9, height)).await?;
        if args.low {
            engine.renderer_mut().set_quality(Quality::Low);
        } else {
            engine.renderer_mut().pins.smoothing = Some(Smoothing::Temporal);
        }
        let mut staging = BuiltIn::Courtyard.build(engine.scene_mut(), None)?;
        if let (Some(file), Some(sky)) = (&args.file, &args.env) {
            let (model, sky) =
                (engine.load(file.as_path()).await?, engine.load_environment(sky.as_path()).await?);
            *engine.scene_mut() = Scene::default();
            engine.scene_mut().spawn(&model)?;
            engine.scene_mut().environment = Some(sky);
            let point = |numbers: &[f32]| {
                <[f32; 3]>::try_from(numbers).map(Vec3::from).context("a point is three numbers")
            };
            (staging.eye, staging.target, staging.animate) = (point(&args.eye)?, point(&args.target)?, None);
        }
        let scene = engine.scene_mut();
        staging.animate.iter_mut().try_for_each(|animate| animate(scene, 0.0))?;
        let camera = scene
            .add(Node::camera(staging.camera).at(Transform::at(staging.eye).looking_at(staging.target)))?;
        engine.look_through(camera);
        Ok(Self { engine, staging, camera })
    }

    fn sun(&self) -> Result<NodeId> {
        let sun = self.engine.scene().lights().find(|(_, light)| light.kind == LightKind::Directional);
        Ok(sun.context("the scene has no sun")?.0)
    }

    fn turn(&mut self, node: NodeId, angle: f32) -> Result<()> {
        let scene = self.engine.scene_mut();
        Ok(scene.set_rotation(node, Quat::from_rotation_y(angle) * scene.transform(node)?.rotation)?)
    }

    /// What turns swings back again, so that each measure sees the same.
    fn mean_ms(&mut self, frames: u16, motion: Motion) -> Result<f64> {
        let (node, pace) = match motion {
            Motion::Nothing => (self.camera, 0.0),
            Motion::Camera => (self.camera, CAMERA_PACE),
            Motion::Sun => (self.sun()?, SUN_PACE),
        };
        self.engine.renderer_mut().settle_next_frame();
        (0..20).try_for_each(|_| self.engine.render().map(drop))?;
        self.engine.gpu().device().finish();
        let (start, mut last) = (Instant::now(), None::<Submission>);
        for frame in 0..frames {
            if pace > 0.0 {
                self.turn(node, pace / FRAMES_PER_SECOND * if frame < frames / 2 { 1.0 } else { -1.0 })?;
            }
            let next = self.engine.render()?.context("no frame was drawn")?.submission;
            last.replace(next).iter().try_for_each(|earlier| self.engine.gpu().wait(earlier))?;
        }
        self.engine.gpu().device().finish();
        Ok(start.elapsed().as_secs_f64() * 1e3 / f64::from(frames))
    }

    fn mib(&self) -> f64 {
        self.engine.gpu().memory().bytes as f64 / f64::from(1 << 20)
    }

    /// The next frame's green, in linear light.
    async fn frame(&mut self) -> Result<Vec<f32>> {
        let picture = self.engine.begin_screenshot()?.finish().await?;
        Ok(picture.pixels.iter().map(|pixel| (f32::from(pixel[1]) / 255.0).powf(2.2)).collect())
    }
}

/// The mean of each pixel's error, as a share of its light.
fn error(picture: &[f32], truth: &[f32]) -> f32 {
    picture.iter().zip(truth).map(|(a, b)| (a - b).abs() / (b + 1e-3)).sum::<f32>() / truth.len() as f32
}

async fn costs(args: &Args) -> Result<()> {
    let mut stand = Stand::new(args, args.height).await?;
    let mut without = Vec::new();
    for motion in [Motion::Nothing, Motion::Camera, Motion::Sun] {
        without.push((motion, stand.mean_ms(args.frames, motion)?));
    }
    println!("{}", stand.engine.gpu().capabilities().adapter);
    let compare = |stand: &mut Stand, what: &str| {
        without.iter().try_for_each(|&(motion, plain)| {
            let ms = stand.mean_ms(args.frames, motion)?;
            println!(
                "{what}, {motion:?} moves: {plain:.2} ms become {ms:.2}, {:+.0}%",
                (ms / plain - 1.0) * 100.0
            );
            anyhow::Ok(())
        })
    };

    let before = stand.mib();
    stand.engine.renderer_mut().streaming = Some(Streaming::default());
    let light = stand.engine.add_built_in(IndirectLight::default())?;
    let (mut frames, mut worst_ms, mut most_mib) = (0, 0.0, 0.0);
    while frames == 0
        || !stand.engine.renderer().progress().is_done()
        || !stand.engine.renderer().is_settled()
    {
        let start = Instant::now();
        stand.engine.render()?;
        (frames, worst_ms) = (frames + 1, f64::max(worst_ms, start.elapsed().as_secs_f64() * 1e3));
        most_mib = f64::max(most_mib, stand.mib() - before);
        stand.engine.gpu().device().wait_for_tasks();
        stand.engine.gpu().device().finish();
    }
    println!(
        "it rests after {frames} frames, of which the worst took {worst_ms:.1} ms of CPU; at most {most_mib:.1} MiB"
    );
    compare(&mut stand, "traced")?;
    stand.engine.renderer_mut().passes_mut().remove(light)?;
    let baked = stand.engine.bake_light(&IndirectLight::default()).await?;
    stand.engine.add_built_in(baked)?;
    compare(&mut stand, "baked")?;
    stand.engine.add_built_in(Reflections::default())?;
    compare(&mut stand, "baked, with reflections")
}

async fn following(args: &Args) -> Result<()> {
    let mut stand = Stand::new(args, args.height / 6).await?;
    stand.engine.renderer_mut().pins.smoothing = None;
    stand.engine.find_pass_mut::<ToneMap>()?.curve = ToneCurve::None;
    stand.engine.add_built_in(IndirectLight::default())?;
    let sun = stand.sun()?;
    for (what, angle, is_shining) in [("the sun jumps", 1.0, true), ("it is switched off", 0.0, false)] {
        stand.engine.screenshot().await?;
        stand.turn(sun, angle)?;
        stand.engine.scene_mut().set_visible(sun, is_shining)?;
        let mut pictures = Vec::new();
        for _ in 0..=args.frames.min(60) {
            pictures.push(stand.frame().await?);
        }
        stand.engine.screenshot().await?;
        let truth = stand.frame().await?;
        let errors = Vec::from_iter(pictures.iter().step_by(15).map(|picture| error(picture, &truth)));
        let steps = Vec::from_iter(pictures.windows(2).step_by(14).map(|pair| error(&pair[0], &pair[1])));
        println!(
            "{what}: each 15 frames, a pixel is off by {errors:.3?}, and changes in a frame by {steps:.4?}"
        );
    }
    Ok(())
}

async fn walk(args: &Args, folder: &std::path::Path) -> Result<()> {
    let Stand { mut engine, mut staging, camera } = Stand::new(args, args.height).await?;
    engine.add_built_in(IndirectLight::default())?;
    engine.add_built_in(AutoExposure::default())?;
    engine.screenshot().await?;
    for frame in 0..args.frames {
        let (seconds, scene) = (f32::from(frame) / FRAMES_PER_SECOND, engine.scene_mut());
        let share = f32::from(frame) / f32::from(args.frames);
        let heading = Quat::from_rotation_y(share * TAU) * (staging.target - staging.eye);
        let eye = staging.eye.lerp(staging.target, share / 2.0);
        scene.set_transform(camera, Transform::at(eye).looking_along(heading))?;
        scene.advance(1.0 / FRAMES_PER_SECOND);
        staging.animate.iter_mut().try_for_each(|animate| animate(scene, seconds))?;
        engine.begin_screenshot()?.finish().await?.save(folder.join(format!("{frame:04}.png")))?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let args = Args::parse();
    pollster::block_on(async {
        match &args.walk {
            Some(folder) => walk(&args, folder).await,
            None => costs(&args).await.and(following(&args).await),
        }
    })
}
