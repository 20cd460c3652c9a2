//! What shipping finds in a game's shader files, without the game.

use engine_core::{prelude::*, wgsl::check_alone};

use crate::support::Result;

const MATERIAL: &str = "import engine::{point::Point, surface::Surface};
fn surface(found: Surface, at: Point, given: Parameters) -> Surface {
    var made = found;
    made.base_color = textureSample(map, map_sampler, at.uv + given.scroll).rgb * given.tint.rgb * given.tint.a;
    made.roughness = given.roughness;
    return made;
}";

fn verdict(text: &str) -> Result<Option<usize>, String> {
    check_alone(&Shader::new("file", text))
        .map(|found| found.map(|violations| violations.len()))
        .map_err(|error| error.to_string())
}

#[test]
fn a_material_is_refused_only_if_no_types_of_its_parameters_fit() {
    assert_eq!(verdict(MATERIAL), Ok(Some(0)));
    let mistakes = [
        ("made.roughness", "made.rougness", "file:5:10: invalid field accessor `rougness`"),
        ("return made;", "return made", "file:7:1: expected"),
        ("= given.roughness", "= given.tint", "file:5:"),
    ];
    for (right, wrong, expected) in mistakes {
        let message = verdict(&MATERIAL.replace(right, wrong)).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_file_that_needs_the_games_modules_has_no_verdict_and_a_broken_rule_is_listed() {
    assert_eq!(verdict("import package::own::N; const M = N;"), Ok(None));
    assert_eq!(verdict("@fragment fn main(@builtin(sample_index) sample: u32) {}"), Ok(Some(1)));
}

#[test]
fn no_shader_of_the_examples_is_refused() -> Result {
    let mut count = 0;
    for example in std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples")).read_dir()? {
        for file in example?.path().read_dir().into_iter().flatten() {
            let path = file?.path();
            if path.extension().is_some_and(|ending| ending == "wesl" || ending == "wgsl") {
                assert_eq!(verdict(&std::fs::read_to_string(&path)?).err(), None, "{path:?}");
                count += 1;
            }
        }
    }
    assert!(count >= 10, "{count}");
    Ok(())
}
