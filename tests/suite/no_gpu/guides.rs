//! The guides quote the examples, which are compiled and run.

use std::{fs, path::Path};

use crate::support::Result;

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn all_code_in_the_guides_is_part_of_an_example() -> Result {
    let (root, mut examples) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(".."), String::new());
    for folder in root.join("examples").read_dir()? {
        for file in folder?.path().read_dir().into_iter().flatten() {
            examples += &without_spaces(&fs::read_to_string(file?.path())?);
        }
    }
    for guide in [
        "README.md",
        "docs/games.md",
        "docs/custom-passes.md",
        "docs/web.md",
        "docs/android.md",
        "docs/streaming.md",
        "docs/indirect-light.md",
        "docs/attachments.md",
        "docs/sky-and-looks.md",
    ] {
        let text = fs::read_to_string(root.join(guide))?;
        let blocks: Vec<_> = text
            .split("```")
            .filter_map(|part| part.strip_prefix("rust").or(part.strip_prefix("wgsl")))
            .collect();
        assert!(!blocks.is_empty(), "{guide}");
        for block in blocks {
            assert!(
                examples.contains(&without_spaces(block)),
                "no example has this code of {guide}: {block}"
            );
        }
    }
    Ok(())
}
