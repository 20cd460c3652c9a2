//! Copies the shaders without their comments and indentation, which are a third of their download. Lines keep their numbers.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("cargo sets OUT_DIR"))?;
    for folder in ["modules", "passes", "providers", "resources"] {
        println!("cargo::rerun-if-changed={folder}");
        fs::create_dir_all(Path::new(&out).join(folder))?;
        for entry in Path::new(folder).read_dir()? {
            let path = entry?.path();
            let code =
                |line: &str| line.split_once("//").map_or(line, |(code, _)| code).trim().to_owned() + "\n";
            fs::write(
                Path::new(&out).join(&path),
                fs::read_to_string(&path)?.lines().map(code).collect::<String>(),
            )?;
        }
    }
    Ok(())
}
