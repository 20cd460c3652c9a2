//! Times the benchmark scenes, in turn with a peer.

use std::{collections::BTreeMap, fs, path::PathBuf, process::Command};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::process::{self, cargo, target_folder};

const SCENES: [&str; 8] =
    ["one-cube", "cubes", "cubes-moving", "lights", "shadows", "many-meshes", "crowd", "town"];

/// Ours runs with its defaults, and with these.
const LARGE_WORLD_FLAGS: [&str; 4] = ["--lod", "on", "--cull-hidden", "on"];

/// It is chosen as a scene is, and has no peer.
const GROWTH: &str = "growth";

/// Every run compiles its shaders afresh, as on a player's first start.
const NO_DRIVER_CACHE: [(&str, &str); 2] =
    [("__GL_SHADER_DISK_CACHE", "0"), ("MESA_SHADER_CACHE_DISABLE", "true")];

const USAGE: &str = "usage: cargo xtask bench [SCENE...] [growth] [--peer PROGRAM [--peer-flags JSON]] [--rounds N] [--frames N] \
                     [--size WxH] [--viewer PROGRAM] [--json FILE]";

/// What both programs print, as one line of JSON.
#[derive(Deserialize, Serialize)]
struct Figures {
    adapter: String,
    mean_ms: Option<f64>,
    median_ms: f64,
    p99_ms: f64,
    gpu_wait_ms: f64,
    cpu_ms: Option<f64>,
    first_frame_ms: f64,
    peak_rss_mib: Option<f64>,
}

type Measure = fn(&Figures) -> Option<f64>;

const MEASURES: [(&str, Measure); 6] = [
    ("mean ms", |figures| figures.mean_ms),
    ("median ms", |figures| Some(figures.median_ms)),
    ("p99 ms", |figures| Some(figures.p99_ms)),
    ("CPU ms", |figures| figures.cpu_ms),
    ("first frame ms", |figures| Some(figures.first_frame_ms)),
    ("peak MiB", |figures| figures.peak_rss_mib),
];

/// One program with one set of flags.
#[derive(Serialize)]
struct Entrant {
    program: PathBuf,
    args: Vec<String>,
    rounds: Vec<Figures>,
}

impl Entrant {
    fn run(&mut self) -> Result<()> {
        let output = process::output(Command::new(&self.program).args(&self.args).envs(NO_DRIVER_CACHE));
        let figures =
            output.and_then(|output| Ok(serde_json::from_str(output.lines().last().unwrap_or_default())?));
        self.rounds.push(figures.with_context(|| format!("{:?} {}", self.program, self.args.join(" ")))?);
        Ok(())
    }

    /// The median of the rounds, and half of their range as a share of it.
    fn summary(&self, measure: Measure) -> Option<(f64, f64)> {
        let mut values = self.rounds.iter().map(measure).collect::<Option<Vec<_>>>()?;
        values.sort_by(f64::total_cmp);
        let median = values.get((values.len().checked_sub(1)?) / 2)?.midpoint(values[values.len() / 2]);
        Some((median, (values.last()? - values[0]) / 2.0 / median))
    }
}

#[derive(Serialize)]
struct Contest {
    scene: String,
    ours: Entrant,
    ours_large_world: Entrant,
    peers: Vec<Entrant>,
}

impl Contest {
    /// In each measure, the peer counts with the flags that are best for it.
    fn rows(&self) -> impl Iterator<Item = String> {
        MEASURES.into_iter().filter_map(|(name, measure)| {
            let cell = |(value, spread): (f64, f64)| format!("{value:.2} ±{:.0}%", spread * 100.0);
            let (plain, large_world) = (self.ours.summary(measure)?, self.ours_large_world.summary(measure)?);
            let peer =
                self.peers.iter().filter_map(|peer| peer.summary(measure)).min_by(|a, b| a.0.total_cmp(&b.0));
            let ratio =
                |ours: (f64, f64)| peer.map(|peer| format!("{:.2}", peer.0 / ours.0)).unwrap_or_default();
            let peer = peer.map(cell).unwrap_or_default();
            Some(row([
                &self.scene,
                name,
                &peer,
                &cell(plain),
                &ratio(plain),
                &cell(large_world),
                &ratio(large_world),
            ]))
        })
    }
}

fn row([scene, measure, peer, plain, plain_ratio, large_world, large_world_ratio]: [&str; 7]) -> String {
    format!(
        "{scene:<14}{measure:<16}{peer:>16}{plain:>16}{plain_ratio:>13}{large_world:>20}{large_world_ratio:>13}"
    )
}

#[derive(Default)]
struct Options {
    scenes: Vec<String>,
    viewer: Option<PathBuf>,
    peer: Option<PathBuf>,
    /// For each scene, the sets of flags to try.
    peer_flags: BTreeMap<String, Vec<String>>,
    rounds: Option<u32>,
    frames: Option<String>,
    size: Option<String>,
    json: Option<PathBuf>,
}

impl Options {
    fn parse(args: &[String]) -> Result<Self> {
        let (mut options, mut args) = (Self::default(), args.iter().cloned());
        while let Some(arg) = args.next() {
            let mut value = || args.next().context(USAGE);
            match arg.as_str() {
                "--viewer" => options.viewer = Some(value()?.into()),
                "--peer" => options.peer = Some(value()?.into()),
                "--peer-flags" => {
                    options.peer_flags =
                        serde_json::from_slice(&fs::read(value()?).context(arg.clone())?).context(arg)?
                }
                "--rounds" => options.rounds = Some(value()?.parse().context(arg)?),
                "--frames" => options.frames = Some(value()?),
                "--size" => options.size = Some(value()?),
                "--json" => options.json = Some(value()?.into()),
                scene if SCENES.contains(&scene) || scene == GROWTH => options.scenes.push(arg),
                _ => bail!("{USAGE}\nThe scenes are {}", SCENES.join(", ")),
            }
        }
        Ok(options)
    }
}

pub(crate) fn run(args: &[String]) -> Result<()> {
    let options = Options::parse(args)?;
    let viewer = match &options.viewer {
        Some(viewer) => viewer.clone(),
        None => {
            process::run(cargo().args(["build", "--release", "--package", "viewer"]))?;
            target_folder()?.join("release/viewer").with_extension(std::env::consts::EXE_EXTENSION)
        }
    };
    let shared = [
        "--frames",
        options.frames.as_deref().unwrap_or("300"),
        "--size",
        options.size.as_deref().unwrap_or("1920x1080"),
    ];
    let entrant = |program: &PathBuf, args: &[&str]| Entrant {
        program: program.clone(),
        args: args.iter().chain(&shared).map(|&arg| arg.to_owned()).collect(),
        rounds: Vec::new(),
    };

    println!(
        "{}",
        row(["scene", "measure", "peer", "ours", "peer / ours", "lod, cull-hidden", "peer / ours"])
    );
    let (mut contests, stock) = (Vec::new(), vec![String::new()]);
    let is_chosen =
        |name: &&str| options.scenes.is_empty() || options.scenes.iter().any(|chosen| chosen == name);
    for scene in SCENES.into_iter().filter(is_chosen) {
        let flag_sets = options.peer_flags.get(scene).unwrap_or(&stock);
        let peers = options.peer.iter().flat_map(|peer| {
            flag_sets.iter().map(|flags| {
                entrant(
                    peer,
                    &["--scene", scene].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>(),
                )
            })
        });
        let plain = ["bench", scene, "--floor", "--json"];
        let mut contest = Contest {
            scene: scene.to_owned(),
            ours: entrant(&viewer, &plain),
            ours_large_world: entrant(&viewer, &[plain, LARGE_WORLD_FLAGS].concat()),
            peers: peers.collect(),
        };
        for _ in 0..options.rounds.unwrap_or(3) {
            [&mut contest.ours, &mut contest.ours_large_world]
                .into_iter()
                .chain(&mut contest.peers)
                .try_for_each(Entrant::run)?;
        }
        contest.rows().for_each(|row| println!("{row}"));
        contests.push(contest);
    }
    // A given viewer is for a machine that builds nothing.
    if is_chosen(&GROWTH) && options.viewer.is_none() {
        process::run(cargo().args(["bench", "--package", "viewer", "--bench", GROWTH]))?;
    }
    let json = options.json.map_or_else(|| target_folder().map(|folder| folder.join("bench.json")), Ok)?;
    fs::write(&json, serde_json::to_string_pretty(&contests)?)
        .with_context(|| format!("cannot write {json:?}"))?;
    eprintln!("Every round's figures are in {}", json.display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entrant(medians: [f64; 3], mean_ms: Option<f64>) -> Entrant {
        let round = |median_ms| Figures {
            adapter: String::new(),
            mean_ms,
            median_ms,
            p99_ms: 1.0,
            gpu_wait_ms: 0.0,
            cpu_ms: None,
            first_frame_ms: 1.0,
            peak_rss_mib: None,
        };
        Entrant { program: PathBuf::new(), args: Vec::new(), rounds: medians.map(round).into() }
    }

    fn rows_beside(peers: Vec<Entrant>) -> Vec<String> {
        let (ours, ours_large_world) = (entrant([2.2, 1.8, 2.0], Some(3.0)), entrant([1.0; 3], Some(1.5)));
        Contest { scene: "town".to_owned(), ours, ours_large_world, peers }.rows().collect()
    }

    #[test]
    fn a_row_has_the_median_round_its_spread_and_the_ratios_to_the_best_peer() {
        let rows = rows_beside(vec![entrant([9.0; 3], Some(6.0)), entrant([7.0, 5.0, 5.0], Some(8.0))]);
        assert_eq!(rows[0], row(["town", "mean ms", "6.00 ±0%", "3.00 ±0%", "2.00", "1.50 ±0%", "4.00"]));
        assert_eq!(rows[1], row(["town", "median ms", "5.00 ±20%", "2.00 ±10%", "2.50", "1.00 ±0%", "5.00"]));
        assert_eq!(rows.len(), 4);
    }

    #[test]
    fn a_measure_that_the_peer_lacks_has_no_ratios() {
        let rows = rows_beside(vec![entrant([9.0; 3], None)]);
        assert_eq!(rows[0], row(["town", "mean ms", "", "3.00 ±0%", "", "1.50 ±0%", ""]));
    }
}
