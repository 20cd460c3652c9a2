//! Has wasm-bindgen write the JavaScript that loads a program.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    cargo::{cargo, run},
    project::Project,
};

/// The name of what is written: `program.js` and `program_bg.wasm`.
const NAME: &str = "program";

/// wasm-bindgen, which must be of the very version that the game links.
pub(crate) enum Binder {
    /// The one in this command.
    Linked,
    Installed(PathBuf),
}

impl Binder {
    /// Installs the game's version into its target folder, unless this command has it.
    pub(crate) fn of(project: &Project) -> Result<Self> {
        let version = project.engine_crate("wasm-bindgen")?.version.to_string();
        if wasm_bindgen_shared::version().split(' ').next() == Some(&version) {
            return Ok(Self::Linked);
        }
        let root =
            project.metadata.target_directory.join(format!("wasm-bindgen-{version}")).into_std_path_buf();
        let program = root.join("bin/wasm-bindgen").with_extension(std::env::consts::EXE_EXTENSION);
        if !program.exists() {
            let install = [
                "install",
                "wasm-bindgen-cli",
                "--bin=wasm-bindgen",
                "--locked",
                "--debug",
                "--version",
                &version,
            ];
            run(cargo().args(install).arg("--root").arg(root))?;
        }
        Ok(Self::Installed(program))
    }

    pub(crate) fn bind(&self, wasm: &Path, folder: &Path) -> Result<()> {
        match self {
            Self::Linked => wasm_bindgen_cli_support::Bindgen::new()
                .input_path(wasm)
                .out_name(NAME)
                .web(true)?
                .generate(folder),
            Self::Installed(program) => run(Command::new(program)
                .args(["--target=web", "--no-typescript", "--out-name", NAME, "--out-dir"])
                .args([folder, wasm])),
        }
    }
}
