//! Set-up and test commands, as `cargo xtask`.

mod bench;
mod default_features;
mod libraries;
mod packages;
mod process;
mod release_check;
mod testing;
mod web;

use std::{
    ffi::OsString,
    path::Path,
    process::{Command, ExitCode},
};

use anyhow::Result;
use packages::{MESA, WINDOW_LIBRARIES};
use process::{built, succeeds, target_folder};
use xtask::Target;

const USAGE: &str = "usage: cargo xtask COMMAND
  run [ARGS]              installs a software driver if there is no adapter, and starts the viewer
  bench [ARGS]            times the benchmark scenes, in turn with a peer if it is given one
  conformance DIR [ARGS]  draws every glTF file under a folder to target/conformance.png, and lists warnings and failures
  release-check [CHECK]   the slow checks: compatibility (with the last release), drivers, browser, shaders, platforms, consumers, install, mali, ship, size and fuzz
  web [EXAMPLE]           builds the viewer or an example for a browser, and serves it; takes --release and --no-serve
  test                    installs software drivers, and runs the tests on each
  test-shaders            installs Dawn, glslang and Chromium, and asks them about every built-in shader, `viewer check` and random shaders
  test-web [FILTER]       installs Chromium, and runs the viewer and the examples in it on WebGPU and WebGL2
  test-windows [FILTER]   installs Xvfb, Weston and Firefox, and photographs the viewer in each";

fn main() -> ExitCode {
    let mut args = std::env::args_os().skip(1);
    let result = match args.next().as_ref().and_then(|command| command.to_str()) {
        Some("run") => run_viewer(&args.collect::<Vec<_>>()),
        Some("conformance") if args.len() > 0 => conformance(args.collect()),
        Some("release-check") => release_check::run(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("test") if args.len() == 0 => testing::on_software_devices().map(|()| ExitCode::SUCCESS),
        Some("test-shaders") if args.len() == 0 => testing::shaders().map(|()| ExitCode::SUCCESS),
        Some("bench") => bench::run(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("web") => web::build_and_serve(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("test-web") => testing::in_browsers(&as_text(args)).map(|()| ExitCode::SUCCESS),
        Some("test-windows") => testing::in_windows(&as_text(args)).map(|()| ExitCode::SUCCESS),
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
