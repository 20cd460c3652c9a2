//! Builds programs for a browser, into static folders.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use anyhow::{Context, Result, ensure};
use xtask::Server;

use crate::process::{self, built, cargo, root, succeeds, target_folder};

pub(crate) const WASM: &str = "wasm32-unknown-unknown";
const VIEWER: &str = "viewer";
const PORT: u16 = 8000;

/// Building all every time keeps their features, and so their dependencies' builds, the same.
const PACKAGES: [&str; 4] = ["--package=viewer", "--package=guest", "--package=race", "--package=examples"];

/// The programs that are not examples, and their folders.
const BINARIES: [(&str, &str); 4] = [
    (VIEWER, "crates/viewer"),
    ("guest", "tests/guest"),
    ("race", "benches/race/ours"),
    ("race-game", "benches/race/ours"),
];

/// A program's folder, and whether it is an example.
fn source_of(program: &str) -> (PathBuf, bool) {
    match BINARIES.iter().find(|(name, _)| *name == program) {
        Some((_, folder)) => (root().join(folder), false),
        None => (root().join("examples").join(program), true),
    }
}

/// A cargo whose compiler has the wasm32 library, which is installed if need be.
pub(crate) fn wasm_cargo() -> Result<Command> {
    let mut command = cargo();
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

/// The cargo command that compiles the viewer or examples for a browser.
pub(crate) fn build_command(programs: &[&str], is_release: bool) -> Result<Command> {
    let mut command = wasm_cargo()?;
    command
        .args(["build", "--target", WASM, "--profile", if is_release { "web" } else { "dev" }])
        .args(PACKAGES);
    for &program in programs {
        let (folder, is_example) = source_of(program);
        ensure!(!is_example || folder.join("main.rs").exists(), "there is no example named {program:?}");
        command.args([if is_example { "--example" } else { "--bin" }, program]);
    }
    Ok(command)
}

/// Builds the viewer or examples, each into a folder of its name, and returns the folder that holds those.
/// `selection` is what `web-bind` is built with.
pub(crate) fn build(programs: &[&str], is_release: bool, selection: &[&str]) -> Result<PathBuf> {
    process::run(&mut build_command(programs, is_release)?)?;
    let (binder, sites) = (built("web-bind", selection)?, target_folder()?.join("sites"));
    let outputs = target_folder()?.join(WASM).join(if is_release { "web" } else { "debug" });
    let make_site = |&program: &&str| -> Result<()> {
        let (folder, is_example) = source_of(program);
        let (site, own_page) = (sites.join(program), folder.join("index.html"));
        let wasm =
            outputs.join(if is_example { "examples" } else { "" }).join(program).with_extension("wasm");
        succeeds(Command::new(&binder).args([&wasm, &site]))?;
        fs::copy(
            if own_page.exists() { own_page } else { root().join("assets/page.html") },
            site.join("index.html"),
        )?;
        fs::create_dir_all(site.join("assets"))?;
        fs::copy(root().join("assets/robot.gltf"), site.join("assets/robot.gltf"))?;
        Ok(())
    };
    let shares = programs.chunks(programs.len().div_ceil(thread::available_parallelism()?.get()).max(1));
    thread::scope(|scope| {
        let workers =
            Vec::from_iter(shares.map(|share| scope.spawn(|| share.iter().try_for_each(make_site))));
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })?;
    Ok(sites)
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
    let site = build(&[program], flags.contains(&"--release"), &["--package", "web-bind"])?.join(program);
    eprintln!("The site is in {}", site.display());
    if !flags.contains(&"--no-serve") {
        let server = Server::new(&site, PORT).or_else(|_| Server::new(&site, 0))?;
        eprintln!("Open {} in a browser. Ctrl+C stops the server.", server.url());
        server.run();
    }
    Ok(())
}
