//! `Effect`, and the mistakes that its users make.

use engine_core::prelude::*;

use crate::support::{Result, Studio, assert_near, chalk};

fn effect(first_line: &str, value: &str) -> String {
    format!("{first_line}\nfn effect(color: vec4f, uv: vec2f) -> vec4f {{ return vec4f({value}); }}")
}

#[test]
fn an_effect_reads_distances_in_metres_on_both_paths() -> Result {
    let mut studio = Studio::new()?;
    studio.look(Camera::perspective(0.8, 0.5), Vec3::Z * 5.0, Vec3::ZERO)?;
    studio.add_card(1.0, chalk(), Vec3::Z * 2.0)?;
    let text = effect(
        "import engine::gbuffer::gbuffer_distance_at;",
        "vec3f(gbuffer_distance_at(vec2u(uv * 9.0)) / 100.0), 1.0",
    );
    studio.engine.add_pass(Stage::HdrPost, Effect::new(Shader::new("range.wesl", text), ()))?;
    studio.on_both_paths(9, |picture, path| {
        assert_near(picture.center(), Vec3::splat(0.03), 0.001, path);
        assert!((600.0..660.0).contains(&picture.at(0, 0).x), "{path:?}");
    })
}

#[test]
fn a_mistake_in_an_effect_names_the_games_file_and_the_cause() -> Result {
    let mistakes = [
        (
            effect("", "color").replace("color: vec4f, uv: vec2f", "uv: vec2f, color: vec4f"),
            "defines `fn effect(color",
        ),
        ("fn main() {}".to_owned(), "defines `fn effect(color"),
        (effect("@group(1) @binding(0) var<uniform> tint: vec4f;", "tint"), "var<uniform> settings`"),
        (
            effect("import engine::gbuffer::depth_at;", "depth_at(vec2u())"),
            "mine.wesl:1:25: module `engine::gbuffer` has no declaration `depth_at`",
        ),
        (
            effect(
                "import engine::camera::camera; @group(0) @binding(0) var<uniform> settings: vec4f;",
                "settings * camera.eye",
            ),
            "`camera` and `settings` share @group(0) @binding(0)",
        ),
    ];
    let mut studio = Studio::new()?;
    for (text, expected) in mistakes {
        let added =
            studio.engine.add_pass(Stage::HdrPost, Effect::new(Shader::new("mine.wesl", text), Vec4::ONE));
        let message = added.map(drop).unwrap_err().to_string();
        assert!(message.starts_with("in pass \"mine.wesl\": ") && message.contains(expected), "{message}");
    }
    Ok(())
}
