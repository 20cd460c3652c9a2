//! Compiles the `android` example as the guide's library. Linking it would need the NDK.

use std::{fs, process::Command};

use anyhow::{Context, Result};

use crate::process::{self, cargo, root, target_folder};

const ANDROID: &str = "aarch64-linux-android";

pub(super) fn run() -> Result<()> {
    process::run(Command::new("rustup").args(["target", "add", ANDROID]))?;
    let (folder, engine) = (target_folder()?.join("android-check"), root().join("crates/engine-core"));
    fs::create_dir_all(folder.join("src"))?;
    fs::copy(root().join("examples/android/main.rs"), folder.join("src/lib.rs"))?;
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    let guide = fs::read_to_string(root().join("docs/android.md"))?;
    let additions = guide.split("```").find_map(|block| block.strip_prefix("toml"));
    let manifest = format!(
        r#"package.name = "robots"
package.edition = "2024"
workspace = {{}}
dependencies = {{ anyhow = "1", engine-core = {{ path = {:?}, features = ["hud"] }} }}
{}"#,
        engine.canonicalize()?,
        additions.context("the guide has no manifest")?
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    process::run(
        cargo()
            .args(["check", "--target", ANDROID])
            .env("CARGO_TARGET_DIR", target_folder()?)
            .current_dir(folder),
    )
}
