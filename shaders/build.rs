//! Copies the shaders without their comments and most spaces, which are a third of their download. Lines keep their numbers.

use std::{env, fs, io, path::Path};

/// Marks that cannot join their neighbours into another token.
const SPACED_MARKS: [&str; 16] = [
    ", ", ": ", "; ", " * ", " + ", " / ", " {", "{ ", " }", ") ", " && ", " || ", " -> ", " += ", " *= ",
    " == ",
];

fn minified(line: &str) -> String {
    let code = line.split_once("//").map_or(line, |(code, _)| code).trim().to_owned();
    let code = SPACED_MARKS.iter().fold(code, |code, mark| code.replace(mark, mark.trim()));
    // After a template list an `=` would make `>=`, and a minus before another `--`.
    code.replace("> = ", ">\t=").replace(" = ", "=").replace(" - -", "-\t-").replace(" - ", "-") + "\n"
}

fn main() -> io::Result<()> {
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo sets OUT_DIR"))?;
    for folder in ["modules", "passes", "providers", "resources"] {
        println!("cargo::rerun-if-changed={folder}");
        fs::create_dir_all(Path::new(&out).join(folder))?;
        for entry in Path::new(folder).read_dir()? {
            let path = entry?.path();
            fs::write(
                Path::new(&out).join(&path),
                fs::read_to_string(&path)?.lines().map(minified).collect::<String>(),
            )?;
        }
    }
    Ok(())
}
