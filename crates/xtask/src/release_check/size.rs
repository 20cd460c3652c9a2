//! Builds the `hello` example as a game of its own, natively, and checks its size.

use std::{fs, path::PathBuf};

use anyhow::{Result, ensure};

use crate::process::{self, cargo, root, target_folder};

/// Stripped, built for size, and with link-time optimisation.
const MAX_NATIVE_MB: f64 = 12.0;

fn write_game() -> Result<PathBuf> {
    let folder = target_folder()?.join("size-check");
    fs::create_dir_all(folder.join("src"))?;
    fs::copy(root().join("examples/hello/main.rs"), folder.join("src/main.rs"))?;
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let engine = root().join("crates/engine-core").canonicalize()?;
    let manifest = format!(
        r#"package = {{ name = "hello", version = "0.1.0", edition = "2024" }}
workspace = {{}}

[dependencies]
anyhow = "1"
engine-core = {{ path = {engine:?} }}

[profile.shipped]
inherits = "release"
opt-level = "s"
lto = true
codegen-units = 1
strip = true
"#
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Ok(folder)
}

fn native_mb() -> Result<f64> {
    let (folder, target) = (write_game()?, target_folder()?);
    process::run(
        cargo().args(["build", "--profile", "shipped"]).env("CARGO_TARGET_DIR", &target).current_dir(folder),
    )?;
    Ok(target.join("shipped/hello").with_extension(std::env::consts::EXE_EXTENSION).metadata()?.len() as f64
        / 1e6)
}

pub(super) fn run() -> Result<()> {
    let native = native_mb()?;
    println!("hello is a native program of {native:.1} MB");
    ensure!(native <= MAX_NATIVE_MB, "that is above {MAX_NATIVE_MB} MB");
    Ok(())
}
