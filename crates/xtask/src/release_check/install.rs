//! Installs the viewer from a clone, deletes the clone, and renders from another folder.

use std::{fs, process::Command};

use anyhow::{Result, ensure};

use crate::process::{self, cargo, root, target_folder};

pub(super) fn run() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (clone, tools) = (scratch.path().join("clone"), scratch.path().join("tools"));
    process::run(Command::new("git").args(["clone", "--quiet"]).args([&root(), &clone]))?;
    process::run(
        cargo()
            .args(["install", "viewer", "--git", &format!("file://{}", clone.display()), "--root"])
            .arg(&tools)
            .env("CARGO_TARGET_DIR", target_folder()?),
    )?;
    fs::rename(clone.join("assets/robot.gltf"), scratch.path().join("robot.gltf"))?;
    fs::remove_dir_all(clone)?;
    for (subject, picture) in [("showcase", "scene.png"), ("robot.gltf", "file.png")] {
        process::run(
            Command::new(tools.join("bin/viewer"))
                .args(["render", subject, "--size=320x180", "--out", picture])
                .current_dir(&scratch),
        )?;
        ensure!(scratch.path().join(picture).is_file(), "the installed viewer drew no picture of {subject}");
    }
    eprintln!("The installed viewer drew both pictures.");
    Ok(())
}
