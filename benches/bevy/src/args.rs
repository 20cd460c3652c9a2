//! The command line.

use std::{
    num::{NonZeroU16, NonZeroU32, NonZeroUsize},
    path::PathBuf,
};

use anyhow::{Result, anyhow};
use bevy::prelude::*;
use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Benchmark {
    OneCube,
    Cubes,
    CubesMoving,
    Lights,
    Shadows,
    ManyMeshes,
    Crowd,
    Town,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Limits {
    /// All that the adapter has.
    Adapter,
    /// Core WebGPU's defaults.
    Webgpu,
    /// wgpu's limits for GLES 3.1.
    Downlevel,
    Webgl2,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Backend {
    Vulkan,
    Gl,
}

/// Draws a benchmark scene with Bevy, offscreen, and prints a line of JSON.
#[derive(Resource, Clone, Parser)]
pub struct Args {
    #[arg(long)]
    pub scene: Benchmark,
    #[arg(long, default_value = "1920x1080", value_parser = dimensions::<2>)]
    pub size: [u32; 2],
    /// Timed frames.
    #[arg(long, default_value = "300")]
    pub frames: NonZeroU16,
    /// Untimed frames after the pipelines are ready.
    #[arg(long, default_value = "60")]
    pub warmup: NonZeroU16,
    #[arg(long, default_value = "adapter")]
    pub limits: Limits,
    #[arg(long, default_value = "vulkan")]
    pub backend: Backend,
    /// Deferred shading instead of clustered forward.
    #[arg(long)]
    pub deferred: bool,
    /// A depth pre-pass before the forward pass.
    #[arg(long)]
    pub prepass: bool,
    /// Leave frustum culling to the GPU.
    #[arg(long)]
    pub gpu_cull: bool,
    /// Cull hidden objects on the GPU, for the camera and the sun. It brings the depth pre-pass.
    #[arg(long)]
    pub occlusion: bool,
    /// In `town`, draw coarser meshes at a distance.
    #[arg(long)]
    pub ranges: bool,
    /// Assign lights to clusters on the CPU, even where the GPU could.
    #[arg(long)]
    pub cpu_cluster: bool,
    /// A fixed grid of light clusters, as XxYxZ, of at most 4096 cells.
    #[arg(long, value_parser = dimensions::<3>)]
    pub clusters: Option<[u32; 3]>,
    /// The size of Bevy's compute pool.
    #[arg(long)]
    pub threads: Option<NonZeroUsize>,
    /// Compile pipelines on the render thread, not in the background.
    #[arg(long)]
    pub sync_pipelines: bool,
    /// After timing, save frame 100.
    #[arg(long)]
    pub out: Option<PathBuf>,
}

fn dimensions<const N: usize>(text: &str) -> Result<[u32; N]> {
    let numbers = text.split('x').map(|number| Ok(number.parse::<NonZeroU32>()?.get()));
    numbers.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| anyhow!("expected {N} numbers joined by x"))
}
