//! Prepares what the tests in `tests/suite/released` compare with the last release, and runs them.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use xtask::RELEASE;

use crate::{
    libraries::Libraries,
    process::{self, EVERYTHING, cargo, root, target_folder},
    web::{self, WASM},
};

/// These never built for a browser.
const DESKTOP_EXAMPLES: [&str; 1] = ["own_loop"];

pub(super) fn run() -> Result<()> {
    let (mut native, checkout) = (Libraries::of(cargo().arg("build").args(EVERYTHING))?, export_release()?);
    // The released examples start a logger of their own.
    native.add_dependency("examples", "env_logger")?;
    build_examples(&checkout, &native, || Command::new("rustc"), "link", &[])?;
    let mut for_browser = web::build_command(&xtask::BROWSER_PROGRAMS)?;
    let compiler = for_browser.get_envs().find(|(name, _)| *name == "RUSTC").and_then(|(_, path)| path);
    let compiler = compiler.unwrap_or("rustc".as_ref()).to_owned();
    let rustc = || {
        let mut command = Command::new(&compiler);
        command.args(["--target", WASM]);
        command
    };
    build_examples(&checkout, &Libraries::of(&mut for_browser)?, rustc, "metadata", &DESKTOP_EXAMPLES)?;
    process::run(cargo().args([
        "test",
        "--workspace",
        "--test=suite",
        "--",
        "--include-ignored",
        "released::",
    ]))
}

fn fresh_folder(name: &str) -> Result<PathBuf> {
    let folder = target_folder()?.join("released").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The released examples with the changelog's steps, and the files that they load.
fn export_release() -> Result<PathBuf> {
    let folder = fresh_folder("checkout")?;
    let archive = folder.join("release.tar");
    let mut git = Command::new("git");
    git.args(["archive", "--output"]).arg(&archive).args([RELEASE, "examples", "assets"]).current_dir(root());
    process::succeeds(&mut git).with_context(|| format!("this check needs commit {RELEASE} in the clone"))?;
    process::run(Command::new("tar").arg("-xf").arg(&archive).current_dir(&folder))?;
    // Above the folder, git must not find this repository.
    let mut apply = Command::new("git");
    apply
        .args(["apply", "--allow-empty"])
        .arg(root().join("tests/released/upgrade.patch"))
        .current_dir(&folder);
    process::run(apply.envs(folder.parent().map(|above| ("GIT_CEILING_DIRECTORIES", above))))?;
    Ok(folder)
}

fn build_examples(
    checkout: &Path,
    today: &Libraries,
    rustc: impl Fn() -> Command,
    emit: &str,
    left_out: &[&str],
) -> Result<()> {
    let (sources, output) = (checkout.join("examples"), fresh_folder(emit)?);
    let build = |name: &str, source: PathBuf, more: &[&str]| {
        eprintln!("Compiling {name} of {RELEASE} ({emit})");
        let mut command = rustc();
        today.set_up(&mut command, "examples")?;
        command.args(["--crate-name", name, "--cap-lints=allow", "--emit", emit, "--out-dir"]).arg(&output);
        command.arg("-L").arg(&output).arg(source).args(more).env("CARGO_MANIFEST_DIR", &sources);
        process::run(&mut command).with_context(|| format!("the released example {name} no longer builds"))
    };
    build("examples", sources.join("lib.rs"), &["--crate-type=lib"])?;
    for entry in sources.read_dir()? {
        let entry = entry?;
        let (name, source) = (entry.file_name().display().to_string(), entry.path().join("main.rs"));
        if source.exists() && !left_out.contains(&name.as_str()) {
            build(&name, source, &["--extern=examples"])?;
        }
    }
    Ok(())
}
