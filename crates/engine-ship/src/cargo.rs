//! Has cargo compile a game for a browser.

use std::{
    env,
    io::BufReader,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message, Package, Target};

use crate::{Options, project::Project};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";

/// The smallest download.
const PROFILE: [&str; 7] = [
    "inherits='release'",
    "opt-level='z'",
    "lto=true",
    "codegen-units=1",
    "panic='abort'",
    "debug=false",
    // wasm-bindgen reads sections that `true` would strip, and functions are ordered by their names.
    "strip='debuginfo'",
];

/// The crates that are built for speed: those with the loops over nodes and objects, and the workers' decoders.
const FAST_CRATES: [&str; 10] = [
    "engine-cull",
    "engine-scene",
    "basisu",
    "bevy_mikktspace",
    "draco-core",
    "fdeflate",
    "image-webp",
    "meshoptimizer-rs",
    "png",
    "zune-jpeg",
];

/// The crates that have workers, as binaries named `worker-…`.
const CRATES_WITH_WORKERS: [&str; 3] = ["engine-assets", "engine-core", "engine-render"];

/// One of a site's programs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flavor {
    /// In the dev profile, with the checks and every backend that the game has.
    Dev,
    WebGpu,
    WebGl2,
}

impl Flavor {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::WebGpu => "webgpu",
            Self::WebGl2 => "webgl2",
        }
    }
}

/// What one call of cargo has built, or found fresh.
pub(crate) struct Built(Vec<Artifact>);

impl Built {
    /// Runs a `cargo build`.
    pub(crate) fn by(command: &mut Command) -> Result<Self> {
        let mut child = command
            .arg("--message-format=json-render-diagnostics")
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start cargo")?;
        let mut artifacts = Vec::new();
        for message in
            Message::parse_stream(BufReader::new(child.stdout.take().context("cargo has no output")?))
        {
            if let Message::CompilerArtifact(artifact) = message? {
                artifacts.push(artifact);
            }
        }
        ensure!(child.wait()?.success(), "cargo's build has failed");
        Ok(Self(artifacts))
    }

    pub(crate) fn program(&self, package: &Package, target: &Target) -> Result<&Path> {
        let fits = |found: &&Artifact| {
            found.package_id == package.id
                && (&found.target.name, &found.target.kind) == (&target.name, &target.kind)
        };
        let file = self.0.iter().filter(fits).find_map(|found| found.executable.as_deref());
        Ok(file.with_context(|| format!("cargo built no program {:?}", target.name))?.as_std_path())
    }

    pub(crate) fn has_feature(&self, package: &Package, feature: &str) -> bool {
        self.0
            .iter()
            .any(|found| found.package_id == package.id && found.features.iter().any(|name| name == feature))
    }
}

pub(crate) fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(status.success(), "{:?} failed with {status}", command.get_program());
    Ok(())
}

/// Has rustup install the standard library for wasm, unless the compiler has it.
pub(crate) fn ensure_target() -> Result<()> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    let output =
        rustc.args(["--print", "target-libdir", "--target", WASM]).output().context("cannot start rustc")?;
    if !Path::new(String::from_utf8_lossy(&output.stdout).trim_end()).is_dir() {
        run(Command::new("rustup").args(["target", "add", WASM]))
            .with_context(|| format!("Rust's target {WASM} is not installed"))?;
    }
    Ok(())
}

/// The workers whose features a build has.
pub(crate) fn workers<'p>(project: &'p Project, built: &Built) -> Result<Vec<(&'p Package, &'p Target)>> {
    let mut workers = Vec::new();
    for name in CRATES_WITH_WORKERS {
        let package = project.engine_crate(name)?;
        let is_used = |target: &&Target| {
            target.name.starts_with("worker-")
                && target.required_features.iter().all(|feature| built.has_feature(package, feature))
        };
        workers.extend(package.targets.iter().filter(is_used).map(|target| (package, target)));
    }
    Ok(workers)
}

/// Builds some binaries and examples, with the features that the game's packages give their crates.
pub(crate) fn build(
    project: &Project,
    options: &Options,
    flavor: Flavor,
    targets: &[(&Package, &Target)],
) -> Result<Built> {
    let mut command = cargo();
    command.args(["build", "--target", WASM]).args(options.feature_flags());
    for package in project.packages(options)?.into_iter().chain(targets.iter().map(|&(package, _)| package)) {
        command.arg(format!("--package={}", package.id));
    }
    for (_, target) in targets {
        command.args([if target.is_example() { "--example" } else { "--bin" }, &target.name]);
    }
    if flavor != Flavor::Dev {
        configure_for_players(&mut command, project, flavor)?;
    }
    Built::by(&mut command)
}

fn configure_for_players(command: &mut Command, project: &Project, flavor: Flavor) -> Result<()> {
    // Each flavour has a profile of its own, so that neither rebuilds the other's crates.
    let profile = format!("ship-{}", flavor.name());
    let is_used = |name: &&str| project.metadata.packages.iter().any(|package| package.name == *name);
    let fast = FAST_CRATES.into_iter().filter(is_used).map(|name| format!("package.{name}.opt-level=3"));
    for setting in PROFILE.map(str::to_owned).into_iter().chain(fast) {
        command.arg(format!("--config=profile.{profile}.{setting}"));
    }
    command.args(["--profile", &profile]);

    let mut flags = vec![
        "--cfg=engine_shipped".to_owned(),
        format!("--cfg=engine_backend=\"{}\"", flavor.name()),
        "-Ctarget-feature=+simd128".to_owned(),
    ];
    // Panic messages name source files, and should not name the author's folders. The last prefix that fits counts.
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or(env::home_dir().map(|home| home.join(".cargo")));
    let engine = project
        .engine_crate("engine-core")?
        .manifest_path
        .as_std_path()
        .ancestors()
        .nth(2)
        .map(Path::to_owned);
    for folder in [env::home_dir(), cargo_home, engine].into_iter().flatten() {
        flags.push(format!("--remap-path-prefix={}=", folder.display()));
    }
    // Cargo takes its flags from only one place, so the game's own must be given again.
    let mut all = cargo_config2::Config::load()?.rustflags(WASM)?.unwrap_or_default();
    all.flags.extend(flags);
    command.env("CARGO_ENCODED_RUSTFLAGS", all.encode()?);
    Ok(())
}
