//! Writes a site's own scripts, from those in the game's `engine-site`. Each is one file, since every import would cost a
//! visitor one more round trip.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};
use serde::Serialize;

/// The `Manifest` of `loader.js`.
#[derive(Serialize)]
pub(crate) struct Manifest {
    pub(crate) folder: String,
    pub(crate) programs: Vec<Entry>,
    pub(crate) workers: Vec<String>,
    pub(crate) preload: BTreeMap<String, u64>,
}

#[derive(Serialize)]
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) bytes: u64,
}

/// The lines of one of the engine's scripts that are not comments, without their indentation. Those scripts have no string
/// of several lines.
pub(crate) fn code_lines(script: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| {
        line.starts_with("//")
            || line.starts_with('*')
            || (line.starts_with("/**") && (line.ends_with("*/") || !line.contains("*/")))
    };
    script.lines().map(str::trim).filter(move |line| !line.is_empty() && !is_comment(line))
}

/// Some modules that import only each other, as one that exports nothing.
fn joined(sources: &Path, names: &[&str]) -> Result<String> {
    let mut script = String::new();
    for name in names {
        let text = fs::read_to_string(sources.join(name))
            .with_context(|| format!("cannot read {name} in {sources:?}"))?;
        let lines = code_lines(&text).filter(|line| !line.starts_with("import "));
        script.extend(lines.flat_map(|line| [line.trim_start_matches("export "), "\n"]));
    }
    Ok(script)
}

/// The names that wasm-bindgen's script exports for the game.
fn exports_of(glue: &str) -> Vec<&str> {
    let declared = glue.lines().filter_map(|line| {
        ["export function ", "export class ", "export const "]
            .iter()
            .find_map(|start| line.strip_prefix(start))
    });
    declared.filter_map(|rest| rest.split(['(', ' ']).next()).collect()
}

/// `game.js`. Its default export starts the game, `sendOrder` talks to it, and its others are then the program's.
pub(crate) fn loader(sources: &Path, manifest: &Manifest, glue: &str) -> Result<String> {
    let (body, manifest) =
        (joined(sources, &["downloads.js", "workers.js", "loader.js"])?, serde_json::to_string(manifest)?);
    let (mut declarations, mut assignments) = (String::new(), String::new());
    // The game's names could be any of the loader's own.
    for (index, name) in exports_of(glue).into_iter().enumerate() {
        declarations += &format!("let export{index};\nexport {{ export{index} as {name} }};\n");
        assignments += &format!("export{index} = glue.{name};\n");
    }
    Ok(format!(
        "{body}{declarations}const site = new Site({manifest}, (glue) => {{\n{assignments}}});\n\
         export default (options) => site.start(options);\nexport {{ sendOrder }};\n"
    ))
}

/// `worker.js`.
pub(crate) fn worker(sources: &Path) -> Result<String> {
    joined(sources, &["images.js", "worker.js"])
}
