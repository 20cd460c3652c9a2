//! Set-up and test commands, as `cargo xtask`.

mod bench;
mod libraries;
mod packages;
mod process;
mod release_check;
mod web;

use std::{
    ffi::OsString,
    path::Path,
    process::{Command, ExitCode},
};

use anyhow::{Result, bail};
use packages::{CHROMIUM, DESKTOPS, MESA, SHADER_TOOLS, WINDOW_LIBRARIES};
use process::{
    EVERYTHING, built, cargo, root, run, run_ignored_tests, succeeds, target_folder, with_cargo_environment,
};
use xtask::Target;

const USAGE: &str = "usage: cargo xtask COMMAND
  run [ARGS]              installs a software driver if there is no adapter, and starts the viewer
  bench [ARGS]            times the benchmark scenes, in turn with a peer if it is given one
  conformance DIR [ARGS]  draws every glTF file under a folder to target/conformance.png, and lists warnings and failures
  release-check [CHECK]   the slow checks: compatibility (with the last release), android, consumers, install, size and fuzz
  web [EXAMPLE]           builds the viewer or an example for a browser, and serves it; takes --release and --no-serve
  test                    installs software drivers, and runs the tests on each
  test-api                compares the documented Rust API with the last release's
  test-shaders            installs Dawn and glslang, and asks them about every built-in shader and about `viewer check`
  test-web [FILTER]       installs Chromium, and runs the viewer and the examples in it on WebGPU and WebGL2
  test-windows [FILTER]   installs Xvfb, Weston and Firefox, and photographs the viewer in each";

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next().as_ref().and_then(|command| command.to_str()) {
        Some("run") => run_viewer(&args.collect::<Vec<_>>()),
        Some("conformance") if args.len() > 0 => conformance(args.collect()),
        Some("release-check") => release_check::run(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("test") if args.len() == 0 => test().map(|()| ExitCode::SUCCESS),
        Some("test-api") if args.len() == 0 => release_check::check_interfaces().map(|()| ExitCode::SUCCESS),
        Some("test-shaders") if args.len() == 0 => test_shaders().map(|()| ExitCode::SUCCESS),
        Some("bench") => bench::run(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("web") => web::build_and_serve(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("test-web") => test_web(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("test-windows") => test_windows(&as_text(args)).map(|()| ExitCode::SUCCESS),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    result.inspect_err(|error| eprintln!("error: {error:#}")).unwrap_or(ExitCode::FAILURE)
}

fn as_text(args: impl Iterator<Item = OsString>) -> Vec<String> {
    args.map(|arg| arg.to_string_lossy().into_owned()).collect()
}

fn finds_adapter(viewer: &Path, target: Option<Target>) -> Result<()> {
    succeeds(Command::new(viewer).arg("info").envs(target.into_iter().flat_map(Target::environment)))
}

fn run_viewer(args: &[OsString]) -> Result<ExitCode> {
    let viewer = built("viewer", &["--package", "viewer"])?;
    packages::ensure(&MESA, || finds_adapter(&viewer, None))?;
    if packages::is_debian() && std::env::var_os("DISPLAY").is_some() {
        packages::ensure(&WINDOW_LIBRARIES, || packages::installed(&WINDOW_LIBRARIES))?;
    }
    let status = Command::new(viewer).args(args).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn conformance(mut args: Vec<OsString>) -> Result<ExitCode> {
    if !args.iter().any(|arg| arg.to_string_lossy().starts_with("--out")) {
        args.extend(["--out".into(), target_folder()?.join("conformance.png").into()]);
    }
    run_viewer(&[&["sheet".into()], &args[..]].concat())
}

fn test() -> Result<()> {
    let viewer = built("viewer", &EVERYTHING)?;
    if !cfg!(target_os = "linux") {
        eprintln!("Mesa's software devices need Linux, so the tests run on this machine's adapter alone.");
        packages::ensure(&MESA, || finds_adapter(&viewer, None))?;
        return run(cargo().args(["test", "--workspace"]));
    }
    packages::ensure(&MESA, || {
        Target::ALL.into_iter().try_for_each(|target| finds_adapter(&viewer, Some(target)))
    })?;
    for target in Target::ALL {
        let filters: &[&str] = match target {
            Target::Lavapipe => &[],
            Target::BareGles31 => &["--test", "suite", "--", "every_level::", "from_compat::"],
            Target::Gles30 | Target::Gl33 => &["--test", "suite", "--", "every_level::"],
        };
        eprintln!("Testing on {target:?}");
        run(cargo().args(["test", "--workspace"]).args(filters).envs(target.environment()))?;
    }
    Ok(())
}

fn test_shaders() -> Result<()> {
    packages::ensure(&SHADER_TOOLS, || succeeds(Command::new("glslangValidator").arg("--version")))?;
    if let Err(error) = succeeds(Command::new("npm").arg("--version")) {
        bail!("Dawn runs on Node.js 20 or later, with npm: {error}");
    }
    run(Command::new("npm")
        .args(["install", "--no-audit", "--no-fund", "--no-package-lock"])
        .current_dir(root().join("tests/dawn")))?;
    run_ignored_tests(&["--nocapture", "oracles::"])
}

/// Builds the programs for the desktop and for a browser, and runs a module of tests that compare them.
fn test_on_screen(module: &str, programs: &[&str], filters: &[String]) -> Result<()> {
    let viewer = built("viewer", &EVERYTHING)?;
    packages::ensure(&MESA, || finds_adapter(&viewer, Some(Target::Lavapipe)))?;
    web::build(programs, false, &EVERYTHING)?;
    // Each browser takes every core.
    run_ignored_tests(&["--test-threads=1", &format!("{module}::{}", filters.concat())])
}

fn test_web(filters: &[String]) -> Result<()> {
    packages::ensure(&CHROMIUM, || succeeds(Command::new("chromium").arg("--version")))?;
    test_on_screen("browser", &xtask::BROWSER_PROGRAMS, filters)
}

fn test_windows(filters: &[String]) -> Result<()> {
    for needed in [WINDOW_LIBRARIES, DESKTOPS] {
        packages::ensure(&needed, || packages::installed(&needed))?;
    }
    test_on_screen("windows", &["viewer"], filters)?;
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
