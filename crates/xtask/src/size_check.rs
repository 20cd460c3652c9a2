//! Builds the `hello` example as a game of its own, as it would ship, and checks its size.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{
    process::{self, built, root, target_folder},
    web::{WASM, wasm_cargo},
};

/// Gzipped, for WebGPU alone.
const MAX_WASM_MB: f64 = 1.5;

fn write_game(features: &str) -> Result<PathBuf> {
    let folder = target_folder()?.join("size-check");
    fs::create_dir_all(folder.join("src"))?;
    fs::copy(root().join("examples/hello/main.rs"), folder.join("src/main.rs"))?;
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

pub(crate) fn run() -> Result<()> {
    let (alone, with_webgl) = (wasm_mb(r#""runner""#)?, wasm_mb(r#""runner", "webgl""#)?);
    println!("hello is {alone:.2} MB of gzipped wasm for WebGPU alone, and {with_webgl:.2} MB with WebGL2");
    ensure!(alone <= MAX_WASM_MB, "that is above {MAX_WASM_MB} MB");
    Ok(())
}
