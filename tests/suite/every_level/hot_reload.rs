//! Which file a shader follows. The files under `hot_reload/watched` stand for edits made after the build.

use std::{fs, path::Path};

use engine_core::{prelude::*, render::Needs, scene::CustomMaterial};

use crate::support::{Result, Studio, chalk, logged_warnings};

const WHITE_TINT: &str =
    "fn effect(color: vec4f, uv: vec2f) -> vec4f {\n    return color * vec4f(1.0, 1.0, 1.0, 1.0);\n}\n";

const RED_FILL: &str = "
    @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
    }
    @fragment fn fragment() -> @location(0) vec4f { return vec4f(1.0, 0.0, 0.0, 1.0); }";

const RED_PAINT: &str = "
    import engine::point::Point;
    import engine::surface::Surface;
    fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
        var out = found;
        out.emissive = vec3f(1.0, 0.0, 0.0);
        return out;
    }";

/// Shadows the standard macro, so that `shader!` and `custom_material!` embed what a file held "at the build".
macro_rules! include_str {
    ($path:expr) => {
        match Path::new($path).file_name().unwrap().to_str() {
            Some("fill.wgsl") => RED_FILL,
            Some("paint.wesl") => RED_PAINT,
            _ => WHITE_TINT,
        }
    };
}

const WATCHED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/suite/every_level/hot_reload/watched");

/// A white card behind an effect for each shader. An effect's shader is a module of the engine's.
fn tinted(shaders: impl IntoIterator<Item = Shader>) -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    for shader in shaders {
        studio.engine.add_pass(Stage::HdrPost, Effect::new(shader, ()))?;
    }
    Ok(studio)
}

/// The middle pixel after one frame. Only a frame reloads shaders; a screenshot does not.
fn after_one_frame(studio: &mut Studio) -> Result<[u8; 4]> {
    studio.engine.render()?;
    Ok(studio.screenshot()?[(32, 32)].0)
}

/// Fills the picture, with a pipeline that is made only when the pass draws.
struct Fill;

impl Pass for Fill {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc, RenderError> {
        Ok(PipelineDesc::new(shader!("hot_reload/watched/fill.wgsl")))
    }

    fn needs(&self, _desc: &PipelineDesc) -> Needs {
        Needs::NOTHING.hdr_color()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<(), RenderError> {
        let color = view.color();
        view.render("fill").target(color).fullscreen(desc.clone())
    }
}

#[test]
fn a_pass_edited_since_the_build_changes_at_the_first_frame() -> Result {
    let mut studio = tinted([])?;
    studio.engine.watch_shaders(WATCHED)?;
    studio.engine.add_pass(Stage::HdrPost, Fill)?;
    assert_eq!(after_one_frame(&mut studio)?, [0, 255, 0, 255]);
    Ok(())
}

#[test]
fn a_material_edited_since_the_build_changes_unless_the_game_replaced_its_source() -> Result {
    let embedded: CustomMaterial = custom_material!("hot_reload/watched/paint.wesl");
    let mut replaced = embedded.clone();
    replaced.code = engine_core::scene::ShaderFile::new(
        embedded.code.name(),
        RED_PAINT.replace("1.0, 0.0, 0.0", "0.0, 0.0, 1.0"),
    );
    for (code, expected) in [(embedded, [0, 255, 0, 255]), (replaced, [0, 0, 255, 255])] {
        let mut studio = Studio::new()?;
        studio.add_card(2.0, chalk().custom(code), Vec3::ZERO)?;
        studio.engine.watch_shaders(WATCHED)?;
        assert_eq!(after_one_frame(&mut studio)?, expected);
    }
    Ok(())
}

#[test]
fn modules_of_one_name_and_equal_text_each_follow_their_own_file() -> Result {
    let mut studio = tinted([
        shader!("hot_reload/watched/no_red/tint.wgsl"),
        shader!("../every_level/hot_reload/watched/no_green/tint.wgsl"),
    ])?;
    studio.engine.watch_shaders(Path::new(WATCHED).join("no_red"))?;
    assert_eq!(after_one_frame(&mut studio)?, [0, 255, 255, 255]);
    studio.engine.watch_shaders(WATCHED)?;
    assert_eq!(after_one_frame(&mut studio)?, [0, 0, 255, 255]);
    Ok(())
}

#[test]
fn a_file_broken_since_the_build_is_reported_once_and_taken_back() -> Result {
    let mut studio = tinted([shader!("hot_reload/watched/broken.wgsl")])?;
    studio.engine.watch_shaders(WATCHED)?;
    assert_eq!(after_one_frame(&mut studio)?, [255; 4]);
    std::thread::sleep(studio.engine.next_frame_in().unwrap());
    assert_eq!(after_one_frame(&mut studio)?, [255; 4]);
    let warnings = logged_warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("broken.wgsl:3"), "{warnings:?}");
    Ok(())
}

#[test]
fn copies_with_equal_text_are_told_apart_by_their_names() -> Result {
    for shader in
        [shader!("hot_reload/watched/no_red/tint.wgsl"), Shader::new("no_red/tint.wgsl", WHITE_TINT)]
    {
        let (mut studio, folder) = (tinted([shader])?, tempfile::tempdir()?);
        let copy = |name: &str| folder.path().join(name).join("tint.wgsl");
        for name in ["no_red", "no_green"] {
            fs::create_dir(folder.path().join(name))?;
            fs::write(copy(name), WHITE_TINT)?;
        }
        studio.engine.watch_shaders(folder.path())?;
        for name in ["no_red", "no_green"] {
            fs::copy(Path::new(WATCHED).join(name).join("tint.wgsl"), copy(name))?;
        }
        assert_eq!(after_one_frame(&mut studio)?, [0, 255, 255, 255]);
    }
    Ok(())
}
