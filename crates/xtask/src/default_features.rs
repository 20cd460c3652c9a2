//! Builds and runs the README's program on `engine-core` with only its default features, as a new game has it. The
//! workspace's own build has every feature.

use std::{collections::HashMap, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use xtask::Target;

use crate::{
    libraries::{Libraries, Replacement},
    process::{self, EVERYTHING, cargo, root, target_folder},
};

/// The features of each library that `engine-core` depends on by default.
type Features = HashMap<String, Vec<String>>;

pub(crate) fn test() -> Result<()> {
    let (folder, mut libraries) =
        (target_folder()?.join("default-features"), Libraries::of(cargo().arg("build").args(EVERYTHING))?);
    fs::create_dir_all(&folder)?;
    rebuild("engine_core", &default_features()?, &mut libraries, &folder)?;

    let (program, picture) = (folder.join("hello"), folder.join("hello.png"));
    let mut rustc = Command::new("rustc");
    libraries.set_up(&mut rustc, "examples")?;
    process::run(rustc.arg(root().join("examples/hello/main.rs")).arg("-o").arg(&program))?;
    _ = fs::remove_file(&picture);
    let mut hello = Command::new(program);
    hello.current_dir(root()).env("ENGINE_SCREENSHOT", &picture);
    process::succeeds(
        hello.envs(cfg!(target_os = "linux").then(|| Target::Lavapipe.environment()).into_iter().flatten()),
    )?;
    ensure!(picture.exists(), "with the default features, `hello` saves no picture");
    Ok(())
}

fn default_features() -> Result<Features> {
    let mut tree = cargo();
    tree.args(["tree", "--package=engine-core", "--edges=normal", "--prefix=none", "--format={lib} {f} "]);
    let listed = process::output(tree.current_dir(root()))?;
    let entry = |line: &str| {
        let mut words = line.split(' ');
        let (name, features) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        (name.to_owned(), features.split_terminator(',').map(str::to_owned).collect())
    };
    Ok(listed.lines().map(entry).collect())
}

/// Compiles one of the engine's crates again, if its features or those of its dependencies differ from the workspace's.
/// Other crates keep the workspace's features, since building those again would take minutes. Returns whether it did.
fn rebuild(name: &str, wanted: &Features, libraries: &mut Libraries, folder: &Path) -> Result<bool> {
    let file = folder.join(format!("lib{name}.rlib"));
    if libraries.is_replaced(name) {
        return Ok(true);
    }
    let features = wanted.get(name).with_context(|| format!("`cargo tree` does not list {name}"))?;
    let mut differs = features != libraries.features(name)?;
    let dependencies =
        Vec::from_iter(libraries.dependencies(name)?.into_iter().filter(|name| wanted.contains_key(name)));
    for dependency in dependencies.iter().filter(|name| name.starts_with("engine_")) {
        differs |= rebuild(dependency, wanted, libraries, folder)?;
    }
    if differs {
        eprintln!("Compiling {name} with the features {features:?}");
        libraries
            .replace(name, Replacement { features: features.clone(), dependencies, file: file.clone() })?;
        let mut rustc = Command::new("rustc");
        libraries.set_up(&mut rustc, name)?;
        rustc.args(["--crate-type=lib", "--deny=warnings", "--crate-name", name, "-o"]).arg(file);
        process::run(rustc.arg(libraries.source(name)?))?;
    }
    Ok(differs)
}
