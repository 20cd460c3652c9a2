//! Programs that were written against the last release keep working, with the steps of `CHANGELOG.md`.
//! `tests/released` has what they rely on beside the Rust API.

mod examples;
mod promises;
mod shader_modules;
mod viewer;

use std::path::{Path, PathBuf};

/// With this variable the tests record today's promises, as a release does.
fn is_recording() -> bool {
    std::env::var_os("RECORD_RELEASE").is_some()
}

fn recorded(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("released").join(name)
}

/// What `cargo xtask` has made for these tests.
fn prepared(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("released").join(name)
}
