use std::f32::consts::PI;

use engine_core::{
    gpu::{Rule, TextureFormat},
    prelude::*,
    render::{GBufferChannel, RenderPath, passes::GBuffer},
    scene::{ColorSpace, CustomMaterial, Image, Texture},
};

use crate::support::{Result, Studio, assert_near, chalk, logged_warnings};

const IMPORTS: &str = "import engine::point::Point;\nimport engine::surface::Surface;\n";

fn surface_text(body: &str) -> String {
    format!(
        "{IMPORTS}fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {{\nvar out = found;\n{body}\nreturn out;\n}}"
    )
}

fn surface(body: &str) -> CustomMaterial {
    CustomMaterial::new("paint.wesl", surface_text(body))
}

#[test]
fn parameters_textures_tints_and_values_reach_the_surface_in_one_draw() -> Result {
    let mut studio = Studio::new()?;
    let scene = studio.scene();
    scene.ambient = Vec3::ONE;
    let half = scene.add_texture(Texture::new(Image::hdr(1, 1, |_, _| [0.5; 3])?, ColorSpace::Linear));
    let code = surface(
        "out.base_color *= textureSample(map, map_sampler, at.uv).rgb * vec3f(parameters.red, at.values.w, 1.0);",
    );
    let mesh = scene.add_mesh(Mesh::quad(1.0));
    for (x, share) in [(-0.5, 0.25), (0.5, 1.0)] {
        let material =
            scene.add_material(chalk().custom(code.clone().texture("map", half).parameter("red", share)))?;
        let appearance =
            Appearance::default().tint(Vec4::ONE.with_z(share / 2.0)).values(Vec4::W * (1.0 - share));
        scene.add(Node::mesh(mesh, material).at(Vec3::X * x).appearance(appearance))?;
    }
    studio.on_both_paths(16, |picture, path| {
        assert_near(picture.showing(Vec3::X * -0.5), vec3(0.125, 0.375, 0.0625), 0.01, path);
        assert_near(picture.showing(Vec3::X * 0.5), vec3(0.5, 0.0, 0.25), 0.01, path);
        // The cards, and on the deferred path the lighting and the tone map.
        assert_eq!(picture.frame.work.draws, if path == RenderPath::Deferred { 3 } else { 1 });
    })
}

#[test]
fn a_material_can_light_itself_from_what_arrives() -> Result {
    let mut studio = Studio::new()?;
    let text = format!(
        "import engine::arrival::sun_arrival;\n{IMPORTS}
        fn light(found: Surface, at: Point, parameters: Parameters) -> vec3f {{
            return sun_arrival(0u, found, at.position).illuminance * vec3f(1.0, 0.5, 0.0);
        }}"
    );
    studio.add_card(2.0, chalk().custom(CustomMaterial::new("flat.wesl", text)), Vec3::ZERO)?;
    studio.scene().add(Node::sun(vec3(1.0, 0.0, -1.0), PI))?;
    studio
        .on_both_paths(9, |picture, path| assert_near(picture.center(), vec3(PI, PI / 2.0, 0.0), 0.005, path))
}

struct ShowChannel;

impl Pass for ShowChannel {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc, RenderError> {
        let text = format!(
            "{}
            @group(0) @binding(0) var marks: texture_2d<u32>;
            @fragment fn fragment(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                return vec4f(vec3f(textureLoad(marks, vec2u(p.xy), 0).rgb), 1.0);
            }}",
            crate::support::FULLSCREEN_VERTEX
        );
        Ok(PipelineDesc::new(Shader::new("show.wgsl", text)))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color().gbuffer()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<(), RenderError> {
        let color = view.color();
        view.render("show").read_published("marks").target(color).fullscreen(desc.clone())
    }
}

#[test]
fn a_games_own_channel_is_drawn_on_both_paths_or_refused_with_its_sum() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(
        2.0,
        chalk().custom(surface("out.channel = vec4f(3.0, 70.0, 200.0, 0.0);")),
        Vec3::ZERO,
    )?;
    studio.engine.add_pass(Stage::HdrPost, ShowChannel)?;
    studio.engine.find_pass_mut::<GBuffer>()?.channel =
        Some(GBufferChannel::new("marks", TextureFormat::Rgba8Uint));
    studio.on_both_paths(9, |picture, path| {
        assert_near(picture.center(), vec3(3.0, 70.0, 200.0), 0.001, path)
    })?;

    studio.engine.find_pass_mut::<GBuffer>()?.channel =
        Some(GBufferChannel::new("marks", TextureFormat::Rgba32Uint));
    let error = studio.engine.render().unwrap_err();
    assert!(
        error.rule() == Some(Rule::AttachmentBytes) && error.to_string().contains("+ rgba32uint 16 = 40"),
        "{error}"
    );
    Ok(())
}

#[test]
fn an_edited_file_is_reloaded_and_a_broken_one_is_reported_once() -> Result {
    let (mut studio, folder) = (Studio::new()?, tempfile::tempdir()?);
    let glow = |color: &str| surface_text(&format!("out.emissive = vec3f({color});"));
    let filter = |factor: &str| {
        format!("fn effect(color: vec4f, uv: vec2f) -> vec4f {{\nreturn color * vec4f({factor}, 1.0);\n}}")
    };
    let (paint, tint) = (folder.path().join("paint.wesl"), folder.path().join("tint.wgsl"));
    std::fs::write(&paint, glow("1.0, 1.0, 0.0")).and(std::fs::write(&tint, filter("1.0, 1.0, 1.0")))?;
    studio.add_card(
        2.0,
        chalk().custom(CustomMaterial::new("paint.wesl", glow("1.0, 1.0, 0.0"))),
        Vec3::ZERO,
    )?;
    studio
        .engine
        .add_pass(Stage::HdrPost, Effect::new(Shader::new("tint.wgsl", filter("1.0, 1.0, 1.0")), ()))?;
    studio.engine.watch_shaders(folder.path())?;

    let edits = [
        (&paint, glow("1.0, 1.0, 1.0"), [255, 255, 255], None),
        (&tint, format!("\u{feff}{}", filter("0.0, 1.0, 1.0").replace('\n', "\r\n")), [0, 255, 255], None),
        (&paint, glow("nothing"), [0, 255, 255], Some("paint.wesl:5")),
        (&paint, glow("1.0, 0.0, 1.0"), [0, 0, 255], None),
        (&tint, filter("true"), [0, 0, 255], Some("tint.wgsl:2")),
    ];
    for (path, text, [red, green, blue], place) in edits {
        std::fs::write(path, text)?;
        for _ in 0..2 {
            std::thread::sleep(studio.engine.next_frame_in().unwrap());
            studio.engine.render()?;
        }
        let warnings = logged_warnings();
        assert!(
            warnings.len() == place.iter().len() && place.is_none_or(|place| warnings[0].contains(place)),
            "{warnings:?}"
        );
        assert_eq!(studio.screenshot()?[(32, 32)].0, [red, green, blue, 255]);
    }
    studio.engine.gpu().device().destroy();
    assert_eq!(studio.screenshot()?[(32, 32)].0, [0, 0, 255, 255]);
    Ok(())
}

#[test]
fn a_material_may_declare_names_that_the_engine_uses_inside() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().add(Node::sun(Vec3::NEG_Z, PI))?;
    let own = "const PI = 0.5;\nfn facing() -> f32 { return PI; }\nstruct Reflector { share: f32 }";
    let text = format!("{}\n{own}", surface_text("out.base_color *= Reflector(facing()).share;"));
    studio.add_card(2.0, chalk().custom(CustomMaterial::new("paint.wesl", text)), Vec3::ZERO)?;
    studio.on_both_paths(4, |picture, path| assert_near(picture.center(), Vec3::splat(0.5), 0.01, path))
}
