//! The test commands. Each installs what it needs.

use std::process::Command;

use anyhow::{Result, bail};
use xtask::{BROWSER_EXAMPLES, BROWSER_PROGRAMS, MORE_BROWSER_EXAMPLES, Target};

use crate::{
    default_features, finds_adapter,
    packages::{self, CHROMIUM, DESKTOPS, MESA, SHADER_TOOLS, WINDOW_LIBRARIES},
    process::{EVERYTHING, built, cargo, root, run, run_ignored_tests, succeeds, with_cargo_environment},
    web,
};

/// The tests that draw small pictures in the test program itself.
const EVERY_LEVEL: &str = "every_level::";
const FROM_COMPAT: &str = "from_compat::";
const DIFFERENTIAL: &str = "differential::";

/// The browser tests that only the release check runs.
const MORE_PICTURES: &str = "pictures::more::";
const SHIPPED: &str = "browser::shipped::";

pub(crate) fn on_software_devices() -> Result<()> {
    if !cfg!(target_os = "linux") {
        eprintln!("Mesa's software devices need Linux, so the tests run on this machine's adapter alone.");
        let viewer = built("viewer", &EVERYTHING)?;
        packages::ensure(&MESA, || finds_adapter(&viewer, None))?;
        run(cargo().args(["test", "--workspace"]))?;
        return default_features::test();
    }
    ensure_mesa()?;
    let others = ["test", "--workspace", "--", "--skip", EVERY_LEVEL, "--skip", FROM_COMPAT];
    run(cargo().args(others).envs(Target::Lavapipe.environment()))?;
    in_process(Target::Lavapipe, &[EVERY_LEVEL, FROM_COMPAT])?;
    in_process(Target::BareGles31, &[EVERY_LEVEL, FROM_COMPAT])?;
    in_process(Target::Gles30, &[EVERY_LEVEL])?;
    // It has the level of GLES 3.0, and differs in its GLSL and its binding slots, which these show.
    in_process(
        Target::Gl33,
        &["every_level::lowering::", "every_level::everything::", "every_level::roles::"],
    )?;
    default_features::test()
}

pub(crate) fn on_more_drivers() -> Result<()> {
    ensure_mesa()?;
    in_process(Target::Gl33, &[EVERY_LEVEL])?;
    run_ignored_tests(&["driver_faults::"])
}

pub(crate) fn long_endurance() -> Result<()> {
    ensure_mesa()?;
    run(cargo()
        .args(["test", "--workspace", "--test", "suite", "--", "--ignored", "endurance::"])
        .envs(Target::Lavapipe.environment()))
}

fn ensure_mesa() -> Result<()> {
    let viewer = built("viewer", &EVERYTHING)?;
    packages::ensure(&MESA, || {
        Target::ALL.into_iter().try_for_each(|target| finds_adapter(&viewer, Some(target)))
    })
}

fn in_process(target: Target, filters: &[&str]) -> Result<()> {
    run(&mut suite_on(target, filters))
}

fn suite_on(target: Target, filters: &[&str]) -> Command {
    eprintln!("Testing on {target:?}");
    let mut suite = cargo();
    suite.args(["test", "--workspace", "--test", "suite", "--"]).args(filters).envs(target.environment());
    // Their pictures are so small that LLVM's optimiser costs more time than it saves.
    suite.env("GALLIVM_PERF", "nopt");
    suite
}

fn ensure_shader_tools() -> Result<()> {
    packages::ensure(&SHADER_TOOLS, || succeeds(Command::new("glslangValidator").arg("--version")))?;
    if let Err(error) = succeeds(Command::new("npm").arg("--version")) {
        bail!("Dawn runs on Node.js 20 or later, with npm: {error}");
    }
    run(Command::new("npm")
        .args(["install", "--no-audit", "--no-fund", "--no-package-lock"])
        .current_dir(root().join("tests/dawn")))
}

pub(crate) fn shaders() -> Result<()> {
    ensure_shader_tools()?;
    run_ignored_tests(&["--nocapture", "oracles::"])?;
    generated_shaders(None)
}

/// The release check's long run: this many accepted shaders at each of two levels.
pub(crate) fn many_generated_shaders() -> Result<()> {
    ensure_shader_tools()?;
    generated_shaders(Some("1000,5000"))
}

fn generated_shaders(seeds: Option<&str>) -> Result<()> {
    ensure_mesa().and_then(|()| ensure_chromium())?;
    [Target::BareGles31, Target::Gles30].into_iter().try_for_each(|target| {
        let mut suite = suite_on(target, &["--ignored", "--nocapture", DIFFERENTIAL]);
        run(suite.envs(seeds.map(|seeds| ("SHADER_SEEDS", seeds))))
    })
}

/// Builds programs for the desktop and for a browser, and runs tests that compare them. `args` go to the test program.
fn on_screen(programs: &[&str], args: &[&str]) -> Result<()> {
    ensure_mesa()?;
    run(&mut web::ship(programs, false, &EVERYTHING)?)?;
    // Each browser takes every core.
    run_ignored_tests(&[&["--test-threads=1"], args].concat())
}

fn ensure_chromium() -> Result<()> {
    packages::ensure(&CHROMIUM, || succeeds(Command::new("chromium").arg("--version")))
}

pub(crate) fn shipped_in_browsers() -> Result<()> {
    ensure_mesa().and_then(|()| ensure_chromium())?;
    run_ignored_tests(&["--test-threads=1", SHIPPED])
}

fn in_chromium(programs: &[&str], args: &[&str]) -> Result<()> {
    ensure_chromium()?;
    on_screen(programs, args)
}

pub(crate) fn in_browsers(filters: &[String]) -> Result<()> {
    let programs = [&BROWSER_PROGRAMS[..], &BROWSER_EXAMPLES].concat();
    in_chromium(
        &programs,
        &[&format!("browser::{}", filters.concat()), "--skip", MORE_PICTURES, "--skip", SHIPPED],
    )
}

pub(crate) fn more_in_browsers() -> Result<()> {
    in_chromium(&[&["viewer"], &MORE_BROWSER_EXAMPLES[..]].concat(), &[MORE_PICTURES])
}

pub(crate) fn in_windows(filters: &[String]) -> Result<()> {
    for needed in [WINDOW_LIBRARIES, DESKTOPS] {
        packages::ensure(&needed, || packages::installed(&needed))?;
    }
    on_screen(&["viewer"], &[&format!("windows::{}", filters.concat())])?;
    run(with_cargo_environment(Command::new("xvfb-run"))
        .args([
            "--auto-servernum",
            env!("CARGO"),
            "test",
            "--workspace",
            "--lib",
            "--",
            "--ignored",
            "lifecycle_test::",
        ])
        .envs(Target::Lavapipe.environment()))
}
