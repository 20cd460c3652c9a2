use serde_json::Value;

use super::{outcome, program};
use crate::support::Result;

const FINE: &str =
    "@fragment\nfn main(@builtin(position) p: vec4f) -> @location(0) vec4f {\n    return dpdxFine(p);\n}\n";
const PULLING: &str = "@group(0) @binding(0) var<storage> p: array<vec4f>;\n@vertex fn main() -> @builtin(position) vec4f { return p[0]; }";
const TRAP: &str = "@group(0) @binding(0) var t: texture_2d<f32>;\n@compute @workgroup_size(1) fn main() { let n = textureNumLevels(t); }";
const INDEXED: &str =
    "@compute @workgroup_size(1) fn main() { var v: vec2f; for (var i = 0; i < 2; i++) { v[i] = 1.0; } }";

/// With no adapter to be found.
fn check(name: &str, contents: impl AsRef<[u8]>, flags: &[&str]) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    outcome(
        program("viewer")
            .args(["check", name])
            .args(flags)
            .current_dir(folder.path())
            .env("WGPU_BACKEND", "webgpu"),
    )
}

#[test]
fn a_diagnostic_shows_the_rule_the_place_and_the_remedy() {
    let expected = "error[compat::fine-derivative]: fragment entry point `main` calls `dpdxFine`
  --> a.wgsl:3:12
   |     return dpdxFine(p);
   |            ^
   = help: use `dpdx`, `dpdy` or `fwidth`
";
    for text in [FINE.to_owned(), format!("\u{feff}{}", FINE.replace('\n', "\r\n"))] {
        assert_eq!(
            check("a.wgsl", text, &[]),
            (Some(1), "a.wgsl: not portable\n".to_owned(), expected.to_owned())
        );
    }
}

#[test]
fn the_exit_code_is_the_worst_verdict() {
    let utf16: Vec<_> = "\u{feff}fn a() {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &[&str], i32, &str); 7] = [
        (b"@compute @workgroup_size(1) fn main() {}", &[], 0, ""),
        (TRAP.as_bytes(), &[], 0, "warning[gl::texture-num-levels]"),
        (INDEXED.as_bytes(), &[], 0, "warning[fxc::indexed-write]"),
        (PULLING.as_bytes(), &[], 1, "error[compat::vertex-storage]"),
        (FINE.as_bytes(), &["missing.wgsl"], 2, "cannot read the file"),
        (b"\nfn main( {}", &[], 2, "a.wgsl:2:10"),
        (&utf16, &[], 2, "not UTF-8"),
    ];
    for (contents, more, expected, message) in cases {
        let (code, _, errors) = check("a.wgsl", contents, more);
        assert!(code == Some(expected) && errors.contains(message), "{message}: {code:?} {errors}");
    }
}

#[test]
fn json_keeps_a_file_name_as_text() -> Result {
    let name = if cfg!(windows) { "ü'.wgsl" } else { "ü\"\\.wgsl" };
    let report: Value = serde_json::from_str(&check(name, FINE, &["--json"]).1)?;
    let (file, diagnostic) = (&report[0], &report[0]["diagnostics"][0]);
    assert!(file["file"] == name && file["verdict"] == "not-portable", "{report}");
    assert!(
        diagnostic["rule"] == "compat::fine-derivative"
            && diagnostic["line"] == 3
            && diagnostic["column"] == 12,
        "{report}"
    );
    Ok(())
}

#[test]
fn an_emitted_variant_is_itself_portable() {
    assert_eq!(check("a.wgsl", PULLING, &["--emit=core"]), (Some(0), format!("{PULLING}\n"), String::new()));
    assert_eq!(check("a.wgsl", FINE, &["--emit=compat"]).0, Some(1));
    for (text, flags) in [(PULLING, &["--emit=compat"][..]), (FINE, &["--emit=compat", "--approximate"])] {
        let (code, emitted, _) = check("a.wgsl", text, flags);
        assert_eq!((code, check("b.wgsl", emitted, &[]).0), (Some(0), Some(0)), "{text}");
    }
}
