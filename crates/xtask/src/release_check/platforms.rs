//! Compiles the `android` example, as a game of its own, for the platforms that nothing here can run. Linking would need their SDKs.

use std::{fs, process::Command};

use anyhow::{Context, Result};

use crate::process::{self, cargo, root, target_folder};

const TARGETS: [&str; 4] =
    ["aarch64-linux-android", "x86_64-pc-windows-msvc", "aarch64-apple-darwin", "aarch64-apple-ios"];

pub(super) fn run() -> Result<()> {
    process::run(Command::new("rustup").args(["target", "add"]).args(TARGETS))?;
    let (folder, engine) = (target_folder()?.join("platform-check"), root().join("crates/engine-core"));
    fs::create_dir_all(folder.join("src"))?;
    fs::copy(root().join("examples/android/main.rs"), folder.join("src/lib.rs"))?;
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let guide = fs::read_to_string(root().join("docs/android.md"))?;
    let additions = guide.split("```").find_map(|block| block.strip_prefix("toml"));
    let manifest = format!(
        r#"package.name = "robots"
package.edition = "2024"
workspace = {{}}
dependencies = {{ anyhow = "1", engine-core = {{ path = {:?}, features = ["effects", "hud"] }} }}
{}"#,
        engine.canonicalize()?,
        additions.context("the guide has no manifest")?
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    let targets = TARGETS.map(|target| format!("--target={target}"));
    process::run(
        cargo().arg("check").args(targets).env("CARGO_TARGET_DIR", target_folder()?).current_dir(folder),
    )
}
