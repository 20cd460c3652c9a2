//! How a view is drawn follows from what its passes need, and from its settings.

use engine_core::{
    gpu::{ColorWrites, TextureDesc, TextureFormat},
    prelude::*,
    render::{
        Needs, Settings, Smoothing, ViewKind,
        passes::{Bloom, ToneCurve, ToneMap},
    },
    scene::{AlphaMode, ColorSpace, Image, Texture, TextureRole},
};

use crate::support::{Result, Studio, assert_pictures_within, chalk, logged_warnings};

type Plan = for<'f> fn(&mut View<'f>) -> Result<(), RenderError>;

struct Planned(Needs, Plan);

impl Pass for Planned {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
        Ok(())
    }

    fn needs(&self, (): &()) -> Needs {
        self.0
    }

    fn plan<'f>(&'f self, (): &'f (), view: &mut View<'f>) -> Result<(), RenderError> {
        self.1(view)
    }
}

fn fill(declarations: &str, color: &str) -> PipelineDesc {
    PipelineDesc::new(Shader::new("fill", format!(
        "import engine::fullscreen::{{Fullscreen, fullscreen_vertex}}; {declarations}
        @vertex fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {{ return fullscreen_vertex(index); }}
        @fragment fn fragment(in: Fullscreen) -> @location(0) vec4f {{ return {color}; }}"
    )))
}

/// At Low, with a white card whose right edge halves the pixels of column 48.
fn low_studio(material: Material) -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().path = None;
    studio.set_quality(Quality::Low);
    (studio.scene().ambient, studio.scene().background) = (Vec3::ONE, Background::Color(Vec3::ZERO));
    studio.add_card(1.0, material, Vec3::X / 64.0)?;
    Ok(studio)
}

#[test]
fn low_is_one_multisampled_pass_that_stores_four_bytes_a_pixel() -> Result {
    let mut studio = low_studio(chalk())?;
    let picture = studio.screenshot()?;
    assert_eq!([47, 49].map(|x| picture[(x, 32)][0]), [255, 0]);
    assert!(picture[(48, 32)][0].abs_diff(128) <= 1, "{:?}", picture[(48, 32)]);
    let work = studio.engine.render()?.unwrap().work;
    assert_eq!((work.passes, work.attachment_bytes), (1, 64 * 64 * 4));
    assert_eq!(logged_warnings(), [""; 0]);
    Ok(())
}

#[test]
fn msaa_smooths_the_edge_of_a_cut_out() -> Result {
    let mut studio = low_studio(chalk().alpha_mode(AlphaMode::Mask(2.0)))?;
    let disc = Image::rgba8(32, 32, |x, y| {
        [255, 255, 255, (255.0 - vec2(x as f32, y as f32).distance(Vec2::splat(15.5)) * 10.0) as u8]
    })?;
    let disc = studio.scene().add_texture(Texture::new(disc, ColorSpace::Srgb));
    studio.add_card(
        2.0,
        chalk().texture(TextureRole::BaseColor, disc).alpha_mode(AlphaMode::Mask(0.5)),
        Vec3::ZERO,
    )?;
    for (smoothing, is_smooth) in [(Smoothing::Msaa, true), (Smoothing::Off, false)] {
        studio.engine.renderer_mut().pins.smoothing = Some(smoothing);
        let picture = studio.screenshot()?;
        let greys = picture.pixels().filter(|pixel| (20..235).contains(&pixel[0])).count();
        assert!(if is_smooth { greys > 60 } else { greys == 0 }, "{smoothing:?}: {greys}");
        assert!(picture.pixels().all(|pixel| pixel[3] == 255));
    }
    Ok(())
}

#[test]
fn shaders_apply_each_curve_as_the_tone_map_does() -> Result {
    let mut studio = low_studio(Material::dielectric(vec3(0.9, 0.4, 0.1), 0.5))?;
    studio.engine.renderer_mut().pins.smoothing = Some(Smoothing::Off);
    let wants_hdr =
        studio.engine.add_pass(Stage::HdrPost, Planned(Needs::NOTHING.hdr_color(), |_| Ok(())))?;
    for curve in [ToneCurve::Aces, ToneCurve::Agx, ToneCurve::Neutral, ToneCurve::None] {
        for background in [vec3(0.02, 0.2, 0.6), vec3(3.0, 0.9, 0.3)] {
            (studio.engine.find_pass_mut::<ToneMap>()?.curve, studio.scene().background) =
                (curve, Background::Color(background));
            let mut picture = |is_hdr| {
                studio.engine.renderer_mut().passes_mut().set_enabled(wants_hdr, is_hdr)?;
                let stored = studio.engine.render()?.unwrap().work.attachment_bytes / (64 * 64);
                assert_eq!(stored, if is_hdr { 12 } else { 4 });
                studio.screenshot()
            };
            assert_pictures_within(0.5, &picture(true)?, &picture(false)?, (curve, background));
        }
    }
    Ok(())
}

#[test]
fn a_view_that_needs_hdr_filters_edges_and_says_so_once() -> Result {
    let mut studio = low_studio(chalk())?;
    studio.engine.renderer_mut().pins = Settings::default().bloom(true).smoothing(Smoothing::Msaa);
    let [_, fallen_back] = [studio.screenshot()?, studio.screenshot()?];
    assert_eq!(
        logged_warnings(),
        [
            r#"engine_resources::gpu: edges are filtered in place of MSAA, because pass "Bloom" needs HDR colour or depth"#
        ]
    );
    studio.engine.renderer_mut().pins.smoothing = Some(Smoothing::Edge);
    assert_eq!(fallen_back, studio.screenshot()?);
    Ok(())
}

#[test]
fn a_pin_outlasts_presets_and_a_pane_has_its_own() -> Result {
    let mut studio = low_studio(chalk().emissive(Vec3::splat(20.0)))?;
    studio.engine.find_pass_mut::<Bloom>()?.strength = 0.5;
    let mut glows = |pins: Settings, own: Settings, preset| {
        studio.engine.set_panes([Pane::new(studio.camera).settings(own)]);
        studio.engine.renderer_mut().pins = pins;
        studio.engine.renderer_mut().set_quality(preset);
        anyhow::Ok(studio.screenshot()?[(51, 32)][0] > 50)
    };
    let open = Settings::default();
    assert!(glows(open, open, Quality::High)? && !glows(open, open, Quality::Low)?);
    assert!(!glows(open.bloom(false), open, Quality::High)? && glows(open.bloom(true), open, Quality::Low)?);
    assert!(!glows(open, open.quality(Quality::Low), Quality::High)?);
    assert!(glows(open.bloom(false), open.bloom(true), Quality::Low)?);
    Ok(())
}

#[test]
fn a_minimap_with_settings_of_its_own_costs_a_few_small_passes() -> Result {
    let mut engine = crate::support::engine(Config::default().size(720, 360));
    let scene = engine.scene_mut();
    let camera = scene.add(Node::camera(Camera::perspective(1.0, 0.1)).at(Vec3::Z * 5.0))?;
    let cube = Node::mesh(scene.add_mesh(Mesh::cuboid(Vec3::ONE)), scene.add_material(chalk())?);
    scene.add(cube).and(scene.add(Node::sun(Vec3::NEG_ONE, 3.0)))?;
    let plain = Settings::default().quality(Quality::Low).shadows(false);
    let panes = [Pane::new(camera), Pane::area(camera, Vec2::ZERO, vec2(0.1, 0.2)).settings(plain)];
    let [alone, both] = [1, 2].map(|count| {
        engine.set_panes(panes[..count].iter().copied());
        let frame = (0..3).map(|_| engine.render().unwrap().unwrap()).last().unwrap();
        (frame.work.passes, engine.gpu().memory().bytes)
    });
    assert!(both.0 <= alone.0 + 3 && both.1 < alone.1 + (1 << 19), "{alone:?}, {both:?}");
    Ok(())
}

#[test]
fn a_pass_that_paints_the_gbuffer_shows_at_low_or_is_warned_of() -> Result {
    let mut studio = low_studio(chalk())?;
    let paint: Plan = |view| {
        assert!(view.kind() == ViewKind::Shown(0) && view.camera_node().is_some());
        let base_color = view.published("gbuffer_color")?;
        view.render("paint")
            .target(base_color)
            .fullscreen(fill("", "vec4f(1.0, 0.0, 0.0, 0.0)").targets([(None, ColorWrites::COLOR)]))
    };
    studio.engine.add_pass(Stage::GBuffer, Planned(Needs::NOTHING.deferred(), paint))?;
    assert_eq!((studio.screenshot()?[(32, 32)].0, logged_warnings().len()), ([255, 0, 0, 255], 0));
    studio.engine.renderer_mut().path = Some(engine_core::render::RenderPath::Forward);
    assert_eq!((studio.screenshot()?[(32, 32)].0, logged_warnings().len()), ([255; 4], 1));
    Ok(())
}

#[test]
fn a_game_resolves_samples_and_reads_one_mip_while_it_draws_the_next() -> Result {
    let mut studio = low_studio(chalk())?;
    let halve: Plan = |view| {
        let desc = TextureDesc::d2("own", TextureFormat::Rgba8Unorm, 4, 4);
        let (samples, chain) =
            (view.transient_from(desc.clone().samples(4)), view.transient_from(desc.all_mips()));
        view.render("fill").target(samples).fullscreen(fill("", "vec4f(0.8, 0.4, 0.0, 1.0)"))?;
        let slots = [view.resolve(samples)?, chain.mip(0), chain.mip(1), view.color()];
        let darker = fill(
            "@group(1) @binding(0) var from_slot: texture_2d<f32>;",
            "textureLoad(from_slot, vec2u(0u), 0) * vec4f(vec3f(0.5), 1.0)",
        );
        slots.windows(2).try_for_each(|pair| {
            view.render("halve").read("from_slot", pair[0]).target(pair[1]).fullscreen(darker.clone())
        })
    };
    studio.engine.add_pass(Stage::Overlay, Planned(Needs::NOTHING, halve))?;
    let pixel = studio.screenshot()?[(5, 5)].0;
    assert!(pixel[0].abs_diff(26) <= 1 && pixel[1].abs_diff(13) <= 1, "{pixel:?}");
    Ok(())
}

#[test]
fn a_transparent_background_leaves_no_rim_at_any_scale() -> Result {
    let mut studio = low_studio(chalk())?;
    studio.scene().background = Background::Transparent;
    for smoothing in [Smoothing::Off, Smoothing::Edge, Smoothing::Msaa] {
        for scale in [0.6, 1.0, 1.7] {
            let renderer = studio.engine.renderer_mut();
            (renderer.scale, renderer.pins.smoothing) = (scale, Some(smoothing));
            let picture = studio.screenshot()?;
            let darkest = picture.pixels().filter(|pixel| pixel[3] > 8).map(|pixel| pixel[0]).min();
            assert!(darkest >= Some(252) && picture[(0, 0)][3] == 0, "{smoothing:?} at {scale}: {darkest:?}");
        }
    }
    Ok(())
}

#[test]
fn a_hud_needs_no_camera() -> Result {
    let mut studio = low_studio(chalk())?;
    let camera = studio.camera;
    studio.scene().remove(camera)?;
    assert!(studio.screenshot().is_err());
    studio.engine.hud(|ui, _| {
        _ = ui.painter().circle_filled([32.0; 2].into(), 8.0, engine_core::egui::Color32::GREEN)
    })?;
    let picture = studio.screenshot()?;
    assert_eq!([picture[(32, 32)].0, picture[(20, 20)].0], [[0, 255, 0, 255], [0, 0, 0, 255]]);
    Ok(())
}
