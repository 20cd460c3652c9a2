//! The viewer and the examples, run as a user runs them.

mod check;
#[cfg(target_os = "linux")]
mod driver_faults;
pub(crate) mod examples;
mod file_defaults;
mod viewer;

use std::{
    path::Path,
    process::{Command, Output},
};

use image::RgbaImage;

/// A program that `cargo build --workspace --all-targets` made, by its path in the target folder.
pub(crate) fn program(name: &str) -> Command {
    let folder = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let path = folder.join(name).with_extension(std::env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{path:?} is not built; `cargo xtask test` builds it");
    let mut command = Command::new(path);
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    for variable in ["DISPLAY", "WAYLAND_DISPLAY", "RUST_LOG", "ENGINE_DEVICE"] {
        command.env_remove(variable);
    }
    command
}

/// The exit code, the output and the errors.
pub(crate) fn outcome(command: &mut Command) -> (Option<i32>, String, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

/// The output of a command that must succeed, and log no error.
#[track_caller]
pub(crate) fn quietly(command: &mut Command) -> String {
    // Without this variable libwayland prints errors of its own.
    let (code, output, errors) = outcome(command.env("XDG_RUNTIME_DIR", std::env::temp_dir()));
    assert!(
        code == Some(0) && !errors.contains("error") && !errors.contains("warning"),
        "{command:?}: {code:?}\n{errors}"
    );
    output
}

pub(crate) fn open(path: &Path) -> RgbaImage {
    image::open(path).unwrap().into_rgba8()
}

type Environment = Vec<(&'static str, &'static str)>;

/// The environments to compare: Mesa's devices on Linux, and elsewhere the machine's own adapter.
pub(crate) fn targets() -> Vec<(Option<xtask::Target>, Environment)> {
    if !cfg!(target_os = "linux") {
        return vec![(None, Vec::new())];
    }
    xtask::Target::ALL.map(|target| (Some(target), target.environment().into())).into()
}
