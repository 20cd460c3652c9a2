//! Installs cargo-fuzz in the target folder, and runs the test that needs it.

use anyhow::Result;

use crate::process::{self, cargo, run_ignored_tests, target_folder};

pub(super) fn run() -> Result<()> {
    process::run(
        cargo().args(["install", "cargo-fuzz", "--locked", "--debug", "--root"]).arg(target_folder()?),
    )?;
    run_ignored_tests(&["--nocapture", "no_gpu::mutation::"])
}
