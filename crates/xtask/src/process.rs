use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

pub(crate) const EVERYTHING: [&str; 2] = ["--workspace", "--all-targets"];

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// This program lies two folders down in it, wherever it is.
pub(crate) fn target_folder() -> Result<PathBuf> {
    std::env::current_exe()?.ancestors().nth(2).map(Path::to_owned).context("there is no target folder")
}

pub(crate) fn cargo() -> Command {
    with_cargo_environment(Command::new(env!("CARGO")))
}

pub(crate) fn with_cargo_environment(mut command: Command) -> Command {
    // Build scripts watch these, so passing on this program's own would rebuild their crates.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    // Without this variable, libwayland prints an error for each device that a test opens.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        command.env("XDG_RUNTIME_DIR", "/nonexistent");
    }
    command
}

/// Builds a program of the workspace, and returns its path. `selection` says which packages are built together, which
/// decides their features. Asking for the same ones as the command that follows avoids a second build.
pub(crate) fn built(program: &str, selection: &[&str]) -> Result<PathBuf> {
    run(cargo().arg("build").args(selection))?;
    // This program lies in the same folder, wherever the target folder is.
    Ok(std::env::current_exe()?.with_file_name(program).with_extension(std::env::consts::EXE_EXTENSION))
}

/// Runs tests that need more than `cargo test` sets up. `args` go to the test program.
pub(crate) fn run_ignored_tests(args: &[&str]) -> Result<()> {
    run(cargo().args(["test", "--workspace", "--test", "suite", "--", "--ignored"]).args(args))
}

/// Runs a command with its output showing.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(status.success(), "{:?} failed with {status}", command.get_program());
    Ok(())
}

/// Runs a command quietly. If it fails, the error is its last line.
pub(crate) fn succeeds(command: &mut Command) -> Result<()> {
    output(command).map(drop)
}

/// As [`succeeds`], with what it printed.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{}",
        errors.lines().last().unwrap_or("it failed").trim_start_matches("error: ")
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
