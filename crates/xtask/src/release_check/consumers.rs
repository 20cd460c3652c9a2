//! Builds the `post_effect` example as a new crate with no lock file, as a user would.

use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};

use crate::process::{self, cargo, root, target_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(super) fn run() -> Result<()> {
    let (scratch, checkout) = (tempfile::tempdir()?, std::path::absolute(root())?);
    eprintln!("By a git URL, which sees what is committed");
    let url = format!(
        "file://{}",
        process::output(Command::new("git").args(["rev-parse", "--show-toplevel"]).current_dir(&checkout))?
    );
    try_game(&scratch.path().join("by-git"), &format!("git = {url:?}"), "")?;

    eprintln!("From the packages");
    // Verifying would build each against stale copies of the others.
    process::run(
        cargo().args(["package", "--workspace", "--no-verify", "--allow-dirty"]).current_dir(&checkout),
    )?;
    let mut patches = String::from("[patch.crates-io]\n");
    for entry in target_folder()?.join("package").read_dir()? {
        let path = entry?.path();
        let name =
            path.file_name().and_then(|name| name.to_str()?.strip_suffix(&format!("-{VERSION}.crate")));
        if let Some(name) = name.filter(|name| name.starts_with("engine-")) {
            process::run(Command::new("tar").arg("-xzmf").arg(&path).current_dir(scratch.path()))?;
            patches += &format!("{name} = {{ path = \"../{name}-{VERSION}\" }}\n");
        }
    }
    try_game(&scratch.path().join("packaged"), &format!("version = \"={VERSION}\""), &patches)?;
    eprintln!("Both games drew their picture.");
    Ok(())
}

fn try_game(folder: &Path, source: &str, patches: &str) -> Result<()> {
    fs::create_dir_all(folder.join("post_effect"))?;
    for file in ["post_effect/main.rs", "post_effect/vignette.wesl"] {
        fs::copy(root().join("examples").join(file), folder.join(file))?;
    }
    // The 2021 edition's resolver ignores Rust versions, so it finds any dependency that has outgrown ours.
    let manifest = format!(
        r#"package = {{ name = "game", version = "0.1.0", edition = "2021" }}
bin = [{{ name = "game", path = "post_effect/main.rs" }}]
profile.dev.debug = false

[dependencies]
anyhow = "1"
engine-core = {{ {source}, features = ["hot-reload"] }}

{patches}"#
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    let (picture, target) = (folder.join("picture.png"), target_folder()?.join("release-check"));
    process::run(
        cargo()
            .arg("run")
            .env("CARGO_TARGET_DIR", target)
            .env("ENGINE_SCREENSHOT", &picture)
            .current_dir(folder),
    )?;
    ensure!(picture.is_file(), "the game in {folder:?} drew no picture");
    Ok(())
}
