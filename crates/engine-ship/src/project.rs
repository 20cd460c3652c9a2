//! A game's cargo project: its programs, its settings, and the engine that it depends on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Metadata, MetadataCommand, Package, Target};
use serde::Deserialize;

use crate::{Options, cargo::WASM};

/// `[package.metadata.ship]`. Its paths are relative to the package's folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Settings {
    /// The files and folders to copy, in place of `assets`.
    pub(crate) assets: Option<Vec<PathBuf>>,
    /// The files to ask for before the program has arrived, by their paths in the site.
    pub(crate) preload: Option<Vec<String>>,
    /// The shader files that are only pieces, and so cannot be checked alone.
    pub(crate) shader_pieces: Vec<PathBuf>,
}

/// A binary or an example that becomes a site.
pub(crate) struct Program<'m> {
    pub(crate) package: &'m Package,
    pub(crate) target: &'m Target,
    pub(crate) settings: Settings,
}

pub(crate) struct Project {
    pub(crate) metadata: Metadata,
}

pub(crate) fn folder_of(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
}

impl Program<'_> {
    /// The game's own page: `index.html` beside its `main`, or beside its `Cargo.toml`.
    pub(crate) fn page(&self) -> Option<PathBuf> {
        let places = [self.target.src_path.as_std_path(), self.package.manifest_path.as_std_path()];
        places.into_iter().map(|file| file.with_file_name("index.html")).find(|page| page.is_file())
    }
}

impl Project {
    /// The project that the current folder is in.
    pub(crate) fn find(options: &Options) -> Result<Self> {
        let flags = Vec::from_iter(options.feature_flags().chain([format!("--filter-platform={WASM}")]));
        Ok(Self { metadata: MetadataCommand::new().other_options(flags).exec()? })
    }

    /// One of the engine's crates, in the version that the game has.
    pub(crate) fn engine_crate(&self, name: &str) -> Result<&Package> {
        let mut found = self.metadata.packages.iter().filter(|package| package.name == name);
        let package = found.next().with_context(|| {
            format!("the game does not depend on `{name}`: it needs `engine-core`, of this command's version or a later one")
        })?;
        ensure!(found.next().is_none(), "the game depends on two versions of `{name}`");
        Ok(package)
    }

    /// The packages that are built together.
    pub(crate) fn packages(&self, options: &Options) -> Result<Vec<&Package>> {
        if options.packages.is_empty() {
            return Ok(self.metadata.workspace_default_packages());
        }
        let members = self.metadata.workspace_packages();
        let named = |name: &String| {
            members
                .iter()
                .copied()
                .find(|package| package.name == name)
                .with_context(|| format!("there is no package {name:?}"))
        };
        options.packages.iter().map(named).collect()
    }

    pub(crate) fn programs(&self, options: &Options) -> Result<Vec<Program<'_>>> {
        let packages = self.packages(options)?;
        let all =
            packages.iter().flat_map(|&package| package.targets.iter().map(move |target| (package, target)));
        let named = |name: &String, is_example: bool| {
            let fits = |(_, target): &(_, &Target)| {
                target.name == *name && if is_example { target.is_example() } else { target.is_bin() }
            };
            all.clone().find(fits).with_context(|| {
                format!("there is no {} {name:?}", if is_example { "example" } else { "binary" })
            })
        };
        let (bins, examples) = (
            options.bins.iter().map(|name| named(name, false)),
            options.examples.iter().map(|name| named(name, true)),
        );
        let mut chosen = bins.chain(examples).collect::<Result<Vec<_>>>()?;
        if chosen.is_empty() {
            let is_default = |(package, target): &(&Package, &Target)| {
                target.is_bin() && package.default_run.as_ref().is_none_or(|name| *name == target.name)
            };
            chosen.extend(all.clone().filter(is_default));
            if chosen.len() != 1 {
                let names = Vec::from_iter(chosen.iter().map(|(_, target)| &target.name));
                bail!("choose a program with --bin or --example; the binaries are {names:?}");
            }
        }
        let program = |(package, target): (&'_ Package, &'_ Target)| {
            let settings = package.metadata.get("ship").map(Settings::deserialize).transpose();
            settings.with_context(|| {
                format!(
                    "`[package.metadata.ship]` of {} is wrong, for {}",
                    package.manifest_path, target.name
                )
            })
        };
        chosen
            .into_iter()
            .map(|found @ (package, target)| {
                Ok(Program { package, target, settings: program(found)?.unwrap_or_default() })
            })
            .collect()
    }
}
