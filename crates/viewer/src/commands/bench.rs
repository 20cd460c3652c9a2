use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use engine_core::{Engine, gpu::Submission, render::Frame};
use serde::Serialize;

use super::picture_file::{PictureFile, as_image};
use crate::{
    cli::{BenchArgs, Motion},
    files::Subject,
    show::Show,
};

const FRAMES_PER_SECOND: f32 = 60.0;
const DEGREES_PER_SECOND: f32 = 36.0;
const WARM_UP_FRAMES: i64 = 60;
const FRAMES_IN_FLIGHT: usize = 2;
const PROFILED_FRAMES: u32 = 20;
const PICTURE_FRAME: i64 = 100;

/// Counts are the most that any timed frame had.
#[derive(Default, Serialize)]
struct Results {
    scene: String,
    adapter: String,
    level: &'static str,
    size: [u32; 2],
    frames: u32,
    mean_ms: f64,
    median_ms: f64,
    p99_ms: f64,
    worst_ms: f64,
    cpu_ms: Option<f64>,
    /// The part of a frame in which its thread only waits for the GPU.
    gpu_wait_ms: f64,
    /// Each pass's GPU time, on a device with timestamps. It is measured apart, after the timed frames.
    pass_ms: BTreeMap<String, f64>,
    first_frame_ms: f64,
    peak_rss_mib: Option<f64>,
    gpu_memory_mib: f64,
    pipelines: u64,
    attachment_bytes_per_pixel: u64,
    passes: u64,
    draws: u64,
    triangles: u64,
    buffer_writes: u64,
    bytes_uploaded: u64,
    bind_groups_created: u64,
    visible_objects: usize,
    visible_lights: usize,
    compilations_waited_for: u64,
    /// The most frames in a row that lacked something of a scene that streams.
    longest_wait_frames: u32,
}

struct Bench {
    engine: Engine,
    show: Show,
    motion: Motion,
    in_flight: VecDeque<Submission>,
    waited: Duration,
}

impl Bench {
    /// Time comes from the frame's number, so every run does the same work.
    fn seek(&mut self, number: i64) -> Result<()> {
        let seconds = number as f32 / FRAMES_PER_SECOND;
        self.show.seek(&mut self.engine, seconds)?;
        self.show.swing(self.engine.scene_mut(), self.motion, (DEGREES_PER_SECOND * seconds).to_radians())
    }

    fn frame(&mut self, number: i64) -> Result<Frame> {
        self.seek(number)?;
        let frame = self.engine.render()?.context("no frame was drawn")?;
        self.in_flight.push_back(frame.submission.clone());
        let submitted = Instant::now();
        self.wait_until(FRAMES_IN_FLIGHT)?;
        self.waited += submitted.elapsed();
        Ok(frame)
    }

    fn pass_ms(&mut self) -> Result<BTreeMap<String, f64>> {
        let mut sums = BTreeMap::new();
        self.engine.renderer_mut().is_timed = true;
        // A frame's times arrive with the next.
        for number in 0..=PROFILED_FRAMES {
            self.frame(number.into())?;
            self.engine.gpu().device().finish();
            for time in self.engine.renderer().pass_times() {
                *sums.entry(time.label.clone()).or_default() +=
                    time.duration.as_secs_f64() * 1e3 / f64::from(PROFILED_FRAMES);
            }
        }
        Ok(sums)
    }

    fn wait_until(&mut self, in_flight: usize) -> Result<()> {
        let finished = self.in_flight.len().saturating_sub(in_flight);
        Ok(self.in_flight.drain(..finished).try_for_each(|submission| self.engine.gpu().wait(&submission))?)
    }
}

pub(crate) async fn bench(args: &BenchArgs, started: Instant) -> Result<()> {
    Subject::of(&args.show)?;
    let out = args.out.as_deref().map(|out| PictureFile::new(out, &args.show)).transpose()?;
    let [width, height] = args.show.size.unwrap_or([1920, 1080]);
    let mut engine = Engine::new(&args.show.config().size(width, height)).await?;
    let show = Show::load(&mut engine, &args.show).await?;
    let capabilities = engine.gpu().capabilities();
    let mut results = Results {
        scene: args.show.subject.display().to_string(),
        adapter: capabilities.adapter.to_string(),
        level: capabilities.level().name(),
        size: [width, height],
        frames: args.frames.get(),
        ..Results::default()
    };

    let mut bench =
        Bench { engine, show, motion: args.motion, in_flight: VecDeque::new(), waited: Duration::ZERO };
    bench.seek(0)?;
    // As under `run`, the first picture does not wait for levels of detail.
    let streaming = bench.engine.renderer_mut().streaming.replace(engine_core::render::Streaming::default());
    bench.engine.prepare()?;
    bench.engine.renderer_mut().streaming = streaming;
    bench.frame(0)?;
    bench.wait_until(0)?;
    results.first_frame_ms = started.elapsed().as_secs_f64() * 1e3;
    // This waits for them, if the scene is dense.
    bench.engine.prepare()?;
    (-WARM_UP_FRAMES..0).try_for_each(|number| bench.frame(number).map(drop))?;

    // The pipeline stays full, so each interval lies between two GPU completions.
    let (before, mut last) = (usage(), Instant::now());
    bench.waited = Duration::ZERO;
    let mut intervals = Vec::new();
    for number in 0..results.frames {
        let frame = bench.frame(number.into())?;
        let now = Instant::now();
        intervals.push((now - std::mem::replace(&mut last, now)).as_secs_f64() * 1e3);
        results.count(&frame);
        results.longest_wait_frames =
            results.longest_wait_frames.max(bench.engine.renderer().progress().frames());
    }
    let after = usage();
    results.cpu_ms =
        before.zip(after).map(|(before, after)| (after.cpu_ms - before.cpu_ms) / f64::from(results.frames));
    results.peak_rss_mib = after.map(|after| after.peak_rss_mib);
    results.gpu_wait_ms = bench.waited.as_secs_f64() * 1e3 / f64::from(results.frames);
    let gpu = bench.engine.gpu().clone();
    (results.gpu_memory_mib, results.pipelines) =
        (gpu.memory().bytes as f64 / f64::from(1 << 20), gpu.counters().pipelines_created);
    if gpu.capabilities().has_timestamps() {
        results.pass_ms = bench.pass_ms()?;
    }
    results.mean_ms = intervals.iter().sum::<f64>() / intervals.len() as f64;
    intervals.sort_by(f64::total_cmp);
    let percentile = |share: f64| intervals[(share * intervals.len() as f64).ceil() as usize - 1];
    [results.median_ms, results.p99_ms, results.worst_ms] = [0.5, 0.99, 1.0].map(percentile);

    super::print(if args.json { serde_json::to_string(&results)? } else { results.summary() })?;
    if let Some(out) = out {
        bench.seek(PICTURE_FRAME)?;
        out.save(as_image(bench.engine.screenshot().await?)?)?;
    }
    bench.wait_until(0)
}

impl Results {
    fn count(&mut self, frame: &Frame) {
        let pixels = u64::from(self.size[0]) * u64::from(self.size[1]);
        self.attachment_bytes_per_pixel =
            self.attachment_bytes_per_pixel.max(frame.work.attachment_bytes / pixels);
        self.passes = self.passes.max(frame.work.passes);
        self.triangles = self.triangles.max(frame.work.triangles);
        self.compilations_waited_for = self.compilations_waited_for.max(frame.work.compilations_waited_for);
        self.draws = self.draws.max(frame.work.draws);
        self.buffer_writes = self.buffer_writes.max(frame.work.buffer_writes);
        self.bytes_uploaded = self.bytes_uploaded.max(frame.work.bytes_uploaded);
        self.bind_groups_created = self.bind_groups_created.max(frame.work.bind_groups_created);
        self.visible_objects = self.visible_objects.max(frame.visible_objects);
        self.visible_lights = self.visible_lights.max(frame.visible_lights);
    }

    fn summary(&self) -> String {
        let Self {
            scene,
            adapter,
            level,
            size: [width, height],
            frames,
            median_ms,
            p99_ms,
            first_frame_ms,
            ..
        } = self;
        let Self { draws, buffer_writes, bytes_uploaded, visible_objects, visible_lights, .. } = self;
        let cost = self
            .cpu_ms
            .zip(self.peak_rss_mib)
            .map(|(cpu, memory)| format!(", CPU {cpu:.2} ms a frame, peak memory {memory:.0} MiB"));
        format!(
            "{scene} on {adapter}, {level}, {width}x{height}, {frames} frames\n\
             median {median_ms:.2} ms, p99 {p99_ms:.2} ms, first frame {first_frame_ms:.0} ms{}\n\
             at most {draws} draws, {buffer_writes} writes of {bytes_uploaded} bytes, {visible_objects} objects and {visible_lights} lights a frame",
            cost.unwrap_or_default(),
        )
    }
}

/// What the process has used so far, on all of its threads.
#[derive(Clone, Copy)]
struct Usage {
    cpu_ms: f64,
    peak_rss_mib: f64,
}

#[cfg(unix)]
fn usage() -> Option<Usage> {
    use nix::sys::{
        resource::{UsageWho, getrusage},
        time::TimeValLike,
    };
    let usage = getrusage(UsageWho::RUSAGE_SELF).ok()?;
    let rss_units_per_mib = if cfg!(target_vendor = "apple") { 1 << 20 } else { 1 << 10 };
    Some(Usage {
        cpu_ms: (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e3,
        peak_rss_mib: usage.max_rss() as f64 / f64::from(rss_units_per_mib),
    })
}

#[cfg(not(unix))]
fn usage() -> Option<Usage> {
    None
}
