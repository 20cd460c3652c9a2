//! Checks the shader files that a game embeds, since its site will not.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{
    cargo::{Built, cargo},
    project::{Program, Project, folder_of},
};

const CHECKER: &str = "check-embedded";

/// The files that a program was compiled from, as the `.d` file beside it lists them.
fn sources_of(wasm: &Path) -> Result<Vec<PathBuf>> {
    let rule = fs::read_to_string(wasm.with_extension("d"))
        .with_context(|| format!("cannot list the sources of {wasm:?}"))?;
    let rule = rule.replace("\\ ", "\0");
    Ok(rule
        .split_ascii_whitespace()
        .skip(1)
        .filter_map(|path| Path::new(&path.replace('\0', " ")).canonicalize().ok())
        .collect())
}

/// The checker is the one in the game's own version of the engine.
pub(crate) fn check(project: &Project, program: &Program, wasm: &Path) -> Result<()> {
    let pieces = program.settings.shader_pieces.iter().map(|path| folder_of(program.package).join(path));
    let mut exempt = Vec::from_iter(pieces);
    let engine_crates =
        ["engine-shaders", "engine-effects"].map(|name| project.engine_crate(name).map(folder_of));
    exempt.extend(engine_crates.into_iter().flatten().map(Path::to_owned));
    exempt.push(project.metadata.target_directory.clone().into());
    let exempt = Vec::from_iter(exempt.iter().filter_map(|path| path.canonicalize().ok()));
    let mut files = sources_of(wasm)?;
    files.retain(|file| {
        let is_shader = file
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("wesl") || ending.eq_ignore_ascii_case("wgsl"));
        is_shader && !exempt.iter().any(|path| file.starts_with(path))
    });
    if files.is_empty() {
        return Ok(());
    }
    let package = project.engine_crate("engine-shader")?;
    let target = package
        .targets
        .iter()
        .find(|target| target.name == CHECKER)
        .context("the engine has no shader checker")?;
    let built = Built::by(cargo().args(["build", "--package", &package.id.repr, "--bin", CHECKER]))?;
    ensure!(
        Command::new(built.program(package, target)?).args(files).status()?.success(),
        "a shader is wrong. If the game joins it to other text, list it in `shader-pieces` of `[package.metadata.ship]`"
    );
    Ok(())
}
