//! The libraries of the workspace's last build. Giving them straight to rustc saves a second build of every
//! dependency, which cargo would make for another workspace or for other features.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::process::{self, cargo, root};

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
struct PackageId(String);

#[derive(Deserialize)]
struct Artifact {
    package_id: PackageId,
    target: Target,
    profile: Profile,
    features: Vec<String>,
    filenames: Vec<PathBuf>,
    #[serde(skip)]
    is_replaced: bool,
}

#[derive(Deserialize)]
struct BuildScript {
    package_id: PackageId,
    out_dir: PathBuf,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    src_path: PathBuf,
}

#[derive(Deserialize)]
struct Profile {
    opt_level: String,
}

#[derive(Deserialize)]
struct Metadata {
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    id: PackageId,
    deps: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    pkg: PackageId,
}

/// Another build of a library.
pub(crate) struct Replacement {
    pub(crate) features: Vec<String>,
    /// The libraries that it may use.
    pub(crate) dependencies: Vec<String>,
    pub(crate) file: PathBuf,
}

pub(crate) struct Libraries {
    built: HashMap<PackageId, Artifact>,
    scripts: Vec<BuildScript>,
    packages: Vec<Package>,
}

impl Artifact {
    fn library(&self) -> Option<&PathBuf> {
        self.filenames.iter().find(|file| file.extension().is_some_and(|extension| extension == "rlib"))
    }
}

impl Libraries {
    /// `build` is a `cargo build` command.
    pub(crate) fn of(build: &mut Command) -> Result<Self> {
        process::run(build)?;
        let messages = process::output(build.arg("--message-format=json"))?;
        let artifacts = messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok());
        let mut libraries: Vec<_> = artifacts.filter(|artifact| artifact.library().is_some()).collect();
        // What build scripts use is built a second time, without optimisation. The last of a package stays.
        libraries.sort_by_key(|library| library.profile.opt_level != "0");
        let metadata = process::output(cargo().args(["metadata", "--format-version=1"]).current_dir(root()))?;
        Ok(Self {
            built: libraries.into_iter().map(|library| (library.package_id.clone(), library)).collect(),
            scripts: messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
            packages: serde_json::from_str::<Metadata>(&metadata)?.resolve.nodes,
        })
    }

    fn named(&self, name: &str) -> Result<&Artifact> {
        let found = self.built.values().find(|library| library.target.name == name);
        found.with_context(|| format!("the library {name} was not built"))
    }

    pub(crate) fn source(&self, name: &str) -> Result<&Path> {
        Ok(&self.named(name)?.target.src_path)
    }

    pub(crate) fn features(&self, name: &str) -> Result<&[String]> {
        Ok(&self.named(name)?.features)
    }

    pub(crate) fn dependencies(&self, name: &str) -> Result<Vec<String>> {
        Ok(self.dependencies_of(self.named(name)?).map(|dependency| dependency.name.clone()).collect())
    }

    fn dependencies_of(&self, library: &Artifact) -> impl Iterator<Item = &Dependency> {
        self.packages
            .iter()
            .filter(|package| package.id == library.package_id)
            .flat_map(|package| &package.deps)
    }

    /// Has [`set_up`](Self::set_up) give a library one more of the libraries that were built.
    pub(crate) fn add_dependency(&mut self, name: &str, dependency: &str) -> Result<()> {
        let (id, pkg) = (self.named(name)?.package_id.clone(), self.named(dependency)?.package_id.clone());
        for package in self.packages.iter_mut().filter(|package| package.id == id) {
            package.deps.push(Dependency { name: dependency.to_owned(), pkg: pkg.clone() });
        }
        Ok(())
    }

    pub(crate) fn is_replaced(&self, name: &str) -> bool {
        self.named(name).is_ok_and(|library| library.is_replaced)
    }

    /// Has [`set_up`](Self::set_up) use another build of a library, both for itself and for its dependents.
    pub(crate) fn replace(&mut self, name: &str, other: Replacement) -> Result<()> {
        let id = self.named(name)?.package_id.clone();
        for package in self.packages.iter_mut().filter(|package| package.id == id) {
            package.deps.retain(|dependency| other.dependencies.contains(&dependency.name));
        }
        self.built.entry(id).and_modify(|library| {
            (library.features, library.filenames, library.is_replaced) =
                (other.features, vec![other.file], true);
        });
        Ok(())
    }

    /// Gives rustc the dependencies, the features and the generated files that one of the libraries was built with.
    pub(crate) fn set_up(&self, compiler: &mut Command, name: &str) -> Result<()> {
        let library = self.named(name)?;
        compiler.arg("--edition=2024");
        compiler
            .envs(library.target.src_path.ancestors().nth(2).map(|package| ("CARGO_MANIFEST_DIR", package)));
        compiler.args(library.features.iter().map(|feature| format!("--cfg=feature=\"{feature}\"")));
        let scripts = self.scripts.iter().filter(|script| script.package_id == library.package_id);
        compiler.envs(scripts.map(|script| ("OUT_DIR", &script.out_dir)));
        for dependency in self.dependencies_of(library) {
            if let Some(file) = self.built.get(&dependency.pkg).and_then(Artifact::library) {
                compiler.arg(format!("--extern={}={}", dependency.name, file.display()));
                compiler.args(file.parent().map(|folder| format!("-Ldependency={}", folder.display())));
            }
        }
        // Procedural macros lie here, whatever the target.
        compiler.arg(format!("-Ldependency={}", process::target_folder()?.join("debug/deps").display()));
        Ok(())
    }
}
