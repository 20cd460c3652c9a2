//! The peer of `cargo xtask bench`: the scenes of `docs/performance.md`, drawn by Bevy.

mod args;
mod probe;
mod report;
mod scenes;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use args::{Args, Backend, Limits};
use bevy::{
    app::{PluginsState, TaskPoolOptions},
    log::{Level, LogPlugin},
    prelude::*,
    render::{
        RenderPlugin,
        renderer::RenderAdapterInfo,
        settings::{WgpuSettings, WgpuSettingsPriority},
    },
    window::ExitCondition,
};
use clap::Parser;
use probe::{Phase, Shared, Tick};

/// Start-up is over once this many frames in a row have needed no new pipeline.
const QUIET_FRAMES: u32 = 6;
const LONGEST_START: Duration = Duration::from_secs(300);
const SAVED_FRAME: i32 = 100;

fn main() -> Result<()> {
    let start = Instant::now();
    let args = Args::parse();
    let mut app = build_app(&args);
    let shared = app.world().resource::<Shared>().clone();

    while shared.lock().quiet_frames < QUIET_FRAMES {
        step(&mut app, Phase::Startup, 0)?;
        ensure!(start.elapsed() < LONGEST_START, "the pipelines never settled");
    }
    ensure!(shared.lock().failed_pipelines == 0, "a pipeline failed to compile");
    let frames = i32::from(args.frames.get());
    for frame in -i32::from(args.warmup.get())..frames {
        let phase = match frame {
            ..-1 => Phase::Untimed,
            -1 => Phase::Open,
            _ if frame + 1 == frames => Phase::Close,
            _ => Phase::Timed,
        };
        step(&mut app, phase, frame)?;
    }
    // Rendering runs a frame behind, so one more step finishes the last timed frame.
    step(&mut app, Phase::Untimed, frames)?;
    println!("{}", report::json(&app.world().resource::<RenderAdapterInfo>().name, &shared.lock(), start)?);

    if let Some(path) = &args.out {
        for phase in [Phase::Untimed; 4].into_iter().chain([Phase::Capture, Phase::Untimed]) {
            step(&mut app, phase, SAVED_FRAME)?;
        }
        let pixels = shared.lock().image.take().context("no frame was captured")?;
        image::save_buffer(path, &pixels, args.size[0], args.size[1], image::ColorType::Rgba8)?;
    }
    Ok(())
}

fn build_app(args: &Args) -> App {
    let (priority, limits) = match args.limits {
        Limits::Adapter => (WgpuSettingsPriority::Functionality, wgpu::Limits::defaults()),
        Limits::Webgpu => (WgpuSettingsPriority::WebGPU, wgpu::Limits::defaults()),
        Limits::Downlevel => (WgpuSettingsPriority::WebGPU, wgpu::Limits::downlevel_defaults()),
        Limits::Webgl2 => (WgpuSettingsPriority::WebGL2, wgpu::Limits::downlevel_webgl2_defaults()),
    };
    let settings = WgpuSettings {
        backends: Some(match args.backend {
            Backend::Vulkan => wgpu::Backends::VULKAN,
            Backend::Gl => wgpu::Backends::GL,
        }),
        // Bevy leaves wgpu's validation of indirect calls on, even on Linux. Without it, Bevy is at its best.
        instance_flags: wgpu::InstanceFlags::empty().with_env(),
        priority,
        limits,
        ..default()
    };
    let mut pools = TaskPoolOptions::default();
    if let Some(threads) = args.threads {
        (pools.compute.min_threads, pools.compute.max_threads) = (threads.get(), threads.get());
    }

    let mut app = App::new();
    app.insert_resource(args.clone()).add_plugins((
        DefaultPlugins
            .set(LogPlugin { level: Level::WARN, ..default() })
            .set(TaskPoolPlugin { task_pool_options: pools })
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin {
                render_creation: settings.into(),
                synchronous_pipeline_compilation: args.sync_pipelines,
                ..default()
            }),
        probe::plugin,
        scenes::plugin,
    ));
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    app
}

fn step(app: &mut App, phase: Phase, frame: i32) -> Result<()> {
    *app.world_mut().resource_mut::<Tick>() = Tick { phase, frame };
    app.update();
    ensure!(app.should_exit().is_none(), "Bevy asked to exit");
    Ok(())
}
