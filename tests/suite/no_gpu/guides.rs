//! All Rust and WGSL in the guides is compiled: it quotes an example, `guide_code.rs` or `recipes.rs`.

use std::{fs, path::Path};

use crate::support::Result;

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn all_code_in_the_guides_is_compiled() -> Result {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut compiled =
        without_spaces(concat!(include_str!("guide_code.rs"), include_str!("../every_level/recipes.rs")));
    for folder in root.join("examples").read_dir()? {
        for file in folder?.path().read_dir().into_iter().flatten() {
            compiled += &without_spaces(&fs::read_to_string(file?.path())?);
        }
    }
    let pages = root.join("docs").read_dir()?.map(|entry| entry.unwrap().path());
    let mut blocks = 0;
    for guide in pages.chain(["README.md", "CHANGELOG.md"].map(|name| root.join(name))) {
        for (index, part) in fs::read_to_string(&guide)?.split("```").enumerate() {
            if index % 2 == 0 {
                let is_code = |line: &&str| line.starts_with("    ") && line.contains(");");
                assert_eq!(part.lines().find(is_code), None, "{guide:?} has Rust outside a `rust` block");
            } else if !["toml", "kotlin", "xml"].iter().any(|language| part.starts_with(language)) {
                let code = part.strip_prefix("rust").or(part.strip_prefix("wgsl"));
                let is_compiled = code.is_some_and(|code| compiled.contains(&without_spaces(code)));
                assert!(is_compiled, "nothing compiles this code of {guide:?}: {part}");
                blocks += 1;
            }
        }
    }
    assert!(blocks > 30, "{blocks}");
    Ok(())
}
