//! Builds programs for a browser, into static folders.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use crate::process::{self, built, cargo, root, target_folder, with_cargo_environment};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";
const VIEWER: &str = "viewer";

/// Building all for each dev site keeps their features, and so their dependencies' builds, the same.
const PACKAGES: [&str; 5] =
    ["--package=viewer", "--package=stand", "--package=guest", "--package=race", "--package=examples"];

/// The programs that are not examples, and their packages.
const BINARIES: [(&str, &str); 6] = [
    (VIEWER, VIEWER),
    ("guest", "guest"),
    ("stand", "stand"),
    ("race", "race"),
    ("race-game", "race"),
    ("race-indirect", "race"),
];

/// Gives a command a compiler that has the wasm32 library, which is installed if need be.
pub(crate) fn with_wasm_compiler(command: Command) -> Result<Command> {
    let mut command = with_cargo_environment(command);
    let library =
        process::output(Command::new("rustc").args(["--print", "target-libdir", "--target", WASM]))?;
    if Path::new(&library).is_dir()
        || process::run(Command::new("rustup").args(["target", "add", WASM])).is_ok()
    {
        return Ok(command);
    }
    // conda-forge has no wasm32 library for Rust 1.95, so this takes the next release.
    let toolchain = target_folder()?.join("wasm-toolchain");
    if !toolchain.join("bin/rustc").exists() {
        process::run(
            Command::new("micromamba")
                .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "rust=1.96.0"])
                .args([&format!("rust-std-{WASM}=1.96.0"), "--prefix"])
                .arg(&toolchain),
        )
        .with_context(|| format!("neither rustup nor micromamba could install Rust's {WASM} target"))?;
    }
    command.env("RUSTC", toolchain.join("bin/rustc"));
    // Another release's clippy cannot read what this compiler writes.
    command.env_remove("RUSTC_WORKSPACE_WRAPPER");
    Ok(command)
}

fn package_of(program: &str) -> Option<&'static str> {
    BINARIES.iter().find(|(name, _)| *name == program).map(|(_, package)| *package)
}

/// The flags that choose a program, for cargo and for `engine-ship`.
fn flags_of(program: &str) -> [&str; 2] {
    [if package_of(program).is_some() { "--bin" } else { "--example" }, program]
}

/// The cargo command that compiles what the dev sites of some programs hold.
pub(crate) fn build_command(programs: &[&str]) -> Result<Command> {
    let mut command = with_wasm_compiler(cargo())?;
    command
        .args(["build", "--target", WASM])
        .args(PACKAGES)
        .args(programs.iter().flat_map(|program| flags_of(program)));
    Ok(command)
}

/// The command that builds programs into `sites` in the target folder. `selection` is what `engine-ship` is built with.
pub(crate) fn ship(programs: &[&str], is_release: bool, selection: &[&str]) -> Result<Command> {
    let mut command = with_wasm_compiler(Command::new(built("engine-ship", selection)?))?;
    command.current_dir(root());
    for &program in programs {
        command.args(flags_of(program));
        command.args(is_release.then(|| format!("--package={}", package_of(program).unwrap_or("examples"))));
    }
    if !is_release {
        command.arg("--dev").args(PACKAGES);
    }
    Ok(command)
}

/// `[EXAMPLE] [--release] [--no-serve]`
pub(crate) fn build_and_serve(args: &[String]) -> Result<()> {
    let (flags, names): (Vec<_>, Vec<_>) =
        args.iter().map(String::as_str).partition(|arg| arg.starts_with('-'));
    ensure!(
        names.len() <= 1 && flags.iter().all(|flag| ["--release", "--no-serve"].contains(flag)),
        "usage: cargo xtask web [EXAMPLE] [--release] [--no-serve]"
    );
    let program = names.first().copied().unwrap_or(VIEWER);
    let mut command = ship(&[program], flags.contains(&"--release"), &["--package=engine-ship"])?;
    process::run(command.args((!flags.contains(&"--no-serve")).then_some("--serve")))
}
