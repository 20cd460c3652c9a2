//! The pass API, as a game uses it.

use engine_core::{
    device::Restrictions,
    gpu::{Rule, TextureDesc, TextureFormat},
    prelude::*,
    render::{FrameTarget, passes::ToneMap},
    scene::{ColorSpace, Image, Texture},
};

use crate::support::{FULLSCREEN_VERTEX, Result, Studio, assert_near, engine, read};

/// A pass whose plan is a function. Its pipeline multiplies `source` by `tint`.
struct Planned(for<'f> fn(&'f Pipeline, &mut View<'f>) -> Planning);

type Planning = std::result::Result<(), RenderError>;

impl Pass for Planned {
    type State = Pipeline;

    fn create(&self, gpu: &Gpu) -> std::result::Result<Pipeline, RenderError> {
        let text = format!(
            "{FULLSCREEN_VERTEX}
            @group(0) @binding(0) var source: texture_2d<f32>;
            @group(0) @binding(1) var<uniform> tint: vec4f;
            @fragment fn fragment(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                return textureLoad(source, vec2u(p.xy), 0) * tint;
            }}"
        );
        Ok(gpu.pipeline(&PipelineDesc::new(Shader::new("tint.wgsl", text)))?)
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color().gbuffer()
    }

    fn plan<'f>(&'f self, pipeline: &'f Pipeline, view: &mut View<'f>) -> Planning {
        self.0(pipeline, view)
    }
}

fn halve_red<'f>(pipeline: &'f Pipeline, view: &mut View<'f>) -> Planning {
    let input = view.color();
    let (output, tint) = (view.transient_like(input)?, view.uniform(&vec4(0.5, 1.0, 1.0, 1.0))?);
    view.set_color(output);
    view.render("halve red")
        .read("source", input)
        .read("tint", tint)
        .target(output)
        .record(|draw| draw.fullscreen(pipeline))
}

fn white_studio() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.scene().background = Background::Color(Vec3::ONE);
    Ok(studio)
}

#[test]
fn passes_chain_share_transients_and_can_be_switched_off() -> Result {
    let mut studio = white_studio()?;
    let passes = [(); 4].map(|()| studio.engine.add_pass(Stage::HdrPost, Planned(halve_red)).unwrap());
    let picture = studio.render(9)?;
    assert_near(picture.center(), vec3(0.0625, 1.0, 1.0), 0.001, "four passes");
    // Two G-buffer channels, depth, two HDR textures that take turns, and the albedo table.
    assert_eq!(picture.frame.work.textures_created, 6);

    studio.engine.renderer_mut().passes_mut().set_enabled(passes[0], false)?;
    studio.engine.renderer_mut().passes_mut().remove(passes[1])?;
    assert_near(studio.render(9)?.center(), vec3(0.25, 1.0, 1.0), 0.001, "two passes");
    assert!(studio.engine.pass_mut(passes[1]).is_err());
    Ok(())
}

#[test]
fn a_step_that_nothing_reads_does_not_run() -> Result {
    let mut studio = white_studio()?;
    let unread = Planned(|_, view| {
        let output = view.transient("unread", TextureFormat::Rgba8Unorm);
        view.render("unread").target(output).record(|_| panic!("it ran"))
    });
    studio.engine.add_pass(Stage::HdrPost, unread)?;
    assert_near(studio.render(9)?.center(), Vec3::ONE, 0.001, "picture");
    Ok(())
}

#[test]
fn a_mistake_names_its_pass_and_the_next_frame_draws() -> Result {
    let mistakes = [
        (
            Planned(|pipeline, view| {
                let (empty, color) = (view.transient("empty", TextureFormat::Rgba8Unorm), view.color());
                view.render("early")
                    .read("source", empty)
                    .target(color)
                    .record(|draw| draw.fullscreen(pipeline))
            }),
            r#"in pass "Planned": it reads texture "empty", which no earlier step has written"#,
        ),
        (
            Planned(|pipeline, view| {
                let (color, tint) = (view.color(), view.uniform(&Vec4::ONE)?);
                view.render("loop")
                    .read("source", color)
                    .read("tint", tint)
                    .target(color)
                    .record(|draw| draw.fullscreen(pipeline))
            }),
            r#"in pass "loop": pass "lighting + loop" reads texture "HDR colour" while it draws to it"#,
        ),
        (
            Planned(|pipeline, view| {
                let color = view.color();
                view.render("forgetful").target(color).record(|draw| draw.fullscreen(pipeline))
            }),
            r#"in pass "forgetful": shader "tint.wgsl" uses `source`, and nothing is bound to that name"#,
        ),
        (
            Planned(|_, view| {
                let (color, wide) =
                    (view.color(), [(); 2].map(|()| view.transient("wide", TextureFormat::Rgba32Uint)));
                view.render("wide").target(color).target(wide[0]).target(wide[1]).record(|_| Ok(()))
            }),
            "needs 40 bytes per sample; this device allows 32: rgba16float 8 + rgba32uint 16 + rgba32uint 16 = 40",
        ),
    ];
    let mut studio = white_studio()?;
    for (pass, expected) in mistakes {
        let id = studio.engine.add_pass(Stage::HdrPost, pass)?;
        let message = studio.engine.render().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        studio.engine.renderer_mut().passes_mut().remove(id)?;
        assert_near(studio.render(9)?.center(), Vec3::ONE, 0.001, expected);
    }
    Ok(())
}

#[test]
fn each_view_has_its_own_camera_and_part_of_the_target() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(4.0, Material::metal(Vec3::ZERO, 1.0).emissive(Vec3::X), Vec3::ZERO)?;
    studio.add_card(4.0, Material::metal(Vec3::ZERO, 1.0).emissive(Vec3::Y * 0.2158), Vec3::X * 10.0)?;
    let second = studio.scene().add(Node::camera(Camera::perspective(0.5, 0.1)).at(vec3(10.0, 0.0, 3.0)))?;
    let target = studio.engine.gpu().texture(&TextureDesc::d2("split", TextureFormat::Rgba8Unorm, 6, 2))?;
    let panes = [
        Pane::area(studio.camera, Vec2::ZERO, vec2(1.0 / 3.0, 1.0)),
        Pane::area(second, vec2(2.0 / 3.0, 0.0), Vec2::ONE),
    ];
    let (red, green, clear) = ([255, 0, 0, 255], [0, 128, 0, 255], [0; 4]);
    studio.engine.render_to(&[FrameTarget::new(&target, panes)])?;
    assert_eq!(
        read::<[u8; 4]>(studio.engine.gpu(), &target.region())?[..6],
        [red, red, clear, clear, green, green]
    );

    let tone_map = studio.engine.renderer_mut().passes_mut().find::<ToneMap>()?;
    studio.engine.renderer_mut().passes_mut().remove(tone_map)?;
    studio.engine.render_to(&[FrameTarget::new(&target, [Pane::new(second)])])?;
    assert_eq!(read::<[u8; 4]>(studio.engine.gpu(), &target.region())?, [green; 12]);
    Ok(())
}

#[test]
fn a_gbuffer_that_does_not_fit_is_refused_and_the_forward_path_still_draws() -> Result {
    let weak = Restrictions::default().lower_limit(Limit::ColorAttachmentBytesPerSample, 16);
    let mut engine =
        engine(Config::default().size(8, 8).requirements(Requirements::default().restrict(weak)));
    engine.scene_mut().add(Node::camera(Camera::perspective(1.0, 0.1)))?;
    engine.renderer_mut().path = Some(engine_core::render::RenderPath::Deferred);
    let error = engine.render().unwrap_err();
    assert_eq!(error.rule(), Some(Rule::AttachmentBytes));
    assert!(error.to_string().contains("allows 16: rgba8unorm-srgb 8 + rgba32uint 16 = 24"), "{error}");
    engine.renderer_mut().path = None;
    assert_eq!(pollster::block_on(engine.screenshot())?.pixels, [[0, 0, 0, 255]; 64]);
    Ok(())
}

#[test]
fn a_step_reads_a_texture_of_the_scene_and_runs_unread_if_it_must() -> Result {
    fn first_texture<'f>(pipeline: &'f Pipeline, view: &mut View<'f>) -> Planning {
        let (id, ..) = view.scene().texture_table().iter().next().unwrap();
        let (source, tint) = (view.scene_texture(id)?, view.uniform(&Vec4::ONE)?);
        for (target, must) in
            [(view.color(), false), (view.transient("unread", TextureFormat::R8Unorm), true)]
        {
            let step = view.render("copy").read("source", source).read("tint", tint.clone()).target(target);
            if must { step.always_run() } else { step }.record(|draw| draw.fullscreen(pipeline))?;
        }
        Ok(())
    }
    let mut studio = white_studio()?;
    let image = Image::hdr(1, 1, |_, _| [0.25; 3])?;
    let texture = studio.scene().add_texture(Texture::new(image, ColorSpace::Linear));
    studio.engine.renderer_mut().path = Some(engine_core::render::RenderPath::Deferred);
    let draws = studio.render(1)?.frame.work.draws;
    studio.engine.add_pass(Stage::HdrPost, Planned(first_texture))?;
    let picture = studio.render(1)?;
    assert_eq!((picture.center(), picture.frame.work.draws), (Vec3::splat(0.25), draws + 2));
    studio.scene().remove_texture(texture)?;
    assert!(studio.scene().texture(texture).is_err());
    Ok(())
}
