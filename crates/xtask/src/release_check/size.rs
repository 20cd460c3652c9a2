//! Builds the `hello` example as a game of its own, as it would ship, and checks its size.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{
    process::{self, built, cargo, root, target_folder},
    web::{WASM, wasm_cargo},
};

/// Gzipped, for WebGPU alone and with WebGL2.
const MAX_WASM_MB: [f64; 2] = [1.5, 1.9];

/// Stripped, built for size, and with link-time optimisation.
const MAX_NATIVE_MB: f64 = 12.0;

fn write_game(features: &str) -> Result<PathBuf> {
    let folder = target_folder()?.join("size-check");
    fs::create_dir_all(folder.join("src"))?;
    fs::copy(root().join("examples/hello/main.rs"), folder.join("src/main.rs"))?;
    fs::create_dir_all(folder.join(".cargo"))?;
    fs::copy(root().join(".cargo/config.toml"), folder.join(".cargo/config.toml"))?;
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let (workspace, engine) =
        (fs::read_to_string(root().join("Cargo.toml"))?, root().join("crates/engine-core").canonicalize()?);
    let profile = workspace
        .find("[profile.web]")
        .map(|start| &workspace[start..])
        .context("there is no web profile")?;
    let manifest = format!(
        r#"package = {{ name = "hello", version = "0.1.0", edition = "2024" }}
workspace = {{}}

[dependencies]
anyhow = "1"
engine-core = {{ path = {engine:?}, default-features = false, features = [{features}] }}

[profile.shipped]
inherits = "release"
opt-level = "s"
lto = true
codegen-units = 1
strip = true

{profile}"#
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Ok(folder)
}

fn gzipped_mb(file: &Path) -> Result<f64> {
    let output =
        Command::new("gzip").args(["--best", "--stdout"]).arg(file).output().context("cannot start gzip")?;
    ensure!(output.status.success(), "gzip cannot read {file:?}");
    Ok(output.stdout.len() as f64 / 1e6)
}

fn wasm_mb(features: &str) -> Result<f64> {
    let (folder, target) = (write_game(features)?, target_folder()?);
    process::run(
        wasm_cargo()?
            .args(["build", "--profile", "web", "--target", WASM])
            .env("CARGO_TARGET_DIR", &target)
            .current_dir(&folder),
    )?;
    let binder = built("web-bind", &["--package", "web-bind"])?;
    process::succeeds(
        Command::new(binder).args([target.join(WASM).join("web/hello.wasm"), folder.join("site")]),
    )?;
    gzipped_mb(&folder.join("site/game_bg.wasm"))
}

fn native_mb() -> Result<f64> {
    let (folder, target) = (write_game(r#""runner""#)?, target_folder()?);
    process::run(
        cargo().args(["build", "--profile", "shipped"]).env("CARGO_TARGET_DIR", &target).current_dir(folder),
    )?;
    Ok(target.join("shipped/hello").with_extension(std::env::consts::EXE_EXTENSION).metadata()?.len() as f64
        / 1e6)
}

pub(super) fn run() -> Result<()> {
    let (alone, with_webgl) = (wasm_mb(r#""runner""#)?, wasm_mb(r#""runner", "webgl""#)?);
    println!("hello is {alone:.3} MB of gzipped wasm for WebGPU alone, and {with_webgl:.3} MB with WebGL2");
    ensure!(alone <= MAX_WASM_MB[0] && with_webgl <= MAX_WASM_MB[1], "the limits are {MAX_WASM_MB:?} MB");
    let native = native_mb()?;
    println!("hello is a native program of {native:.1} MB");
    ensure!(native <= MAX_NATIVE_MB, "that is above {MAX_NATIVE_MB} MB");
    Ok(())
}
