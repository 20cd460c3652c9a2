use std::{fmt::Write, path::Path};

use engine_core::{gpu::Rule, prelude::*};

use crate::support::Result;

fn page() -> Result<String> {
    let mut page = String::from(
        "<!-- Generated from the tables in engine-compat. `UPDATE_DOCS=1 cargo test --workspace rules_page` rewrites it. -->\n\n\
         # Rules\n\n\
         The engine enforces these on every backend, in release builds too. An error starts with the rule's ID, which never changes.\n\
         A rule that is marked as a warning is logged once, and refuses nothing.\n",
    );
    let sections = [
        (
            "compat::",
            "Compatibility mode",
            "WebGPU's own rules. They apply at the compat and fallback levels.",
        ),
        (
            "gl::",
            "GL traps",
            "Legal WebGPU that wgpu's GL backend gets wrong. They apply at the compat and fallback levels; `viewer check` only warns of them.",
        ),
        ("fallback::", "The fallback level", "What GL 3.3, GLES 3.0 or WebGL2 lacks."),
        (
            "wgsl::",
            "WGSL",
            "What wgpu lets through, and a browser or a driver then refuses. They apply at every level.",
        ),
        ("fxc::", "Direct3D 12", "What its built-in shader compiler refuses. It applies at every level."),
        ("device::", "Every level", "These follow what the device was granted."),
    ];
    for (prefix, title, lead) in sections {
        writeln!(page, "\n## {title}\n\n{lead}\n\n| ID | Rule | Remedy |\n|---|---|---|")?;
        for rule in Rule::ALL.iter().filter(|rule| rule.id().starts_with(prefix)) {
            let mark = if rule.is_advisory() { "**A warning.** " } else { "" };
            writeln!(page, "| `{rule}` | {mark}{} | {} |", rule.summary(), rule.remedy())?;
        }
    }
    writeln!(
        page,
        "\n## Limits\n\nWhat every device of a level offers.\n\n| Limit | fallback | compat | core |\n|---|---|---|---|"
    )?;
    for limit in Limit::ALL {
        writeln!(
            page,
            "| `{limit}` | {} |",
            Level::ALL.map(|level| limit.floor(level).to_string()).join(" | ")
        )?;
    }
    Ok(page)
}

#[test]
fn the_page_of_rules_is_current() -> Result {
    let (path, page) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/rules.md"), page()?);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page)?;
    }
    assert!(
        std::fs::read_to_string(path)?.lines().eq(page.lines()),
        "docs/rules.md is out of date; its first line says how to rewrite it"
    );
    assert!(Rule::ALL.iter().all(|rule| page.matches(&format!("| `{rule}` |")).count() == 1));
    assert_eq!(page.matches("| `compat::").count(), 25);
    Ok(())
}
