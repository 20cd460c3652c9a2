//! Frames that wait for nothing, and what `prepare` spares them.

use std::time::Duration;

use engine_core::{
    Governor,
    device::Backend,
    effects::{Size, Sprite},
    prelude::*,
    render::{Frame, Settings, passes::Fog},
    scene::{AlphaMode, ColorSpace, Image, Model, Probe, Texture, TextureRole},
};

use crate::support::{FULLSCREEN_VERTEX, Result, Studio, chalk, frames_until_done, read};

const ALLOWANCE: u64 = 256 << 10;

fn streaming_studio() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.scene().ambient = Vec3::ONE;
    studio.engine.renderer_mut().streaming = Some(Streaming::default().upload_bytes(ALLOWANCE));
    Ok(studio)
}

/// A plain card, a dense ball, and a cut-out with a large texture.
fn model() -> Result<Model> {
    let mut scene = Scene::default();
    let image = Image::rgba8(512, 512, |_, y| [0, if y < 256 { 255 } else { 0 }, 255, 255])?;
    let texture = scene.add_texture(Texture::new(image, ColorSpace::Srgb));
    let cut_out =
        Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, texture).alpha_mode(AlphaMode::Mask(0.5));
    let parts = [
        (Mesh::quad(0.5), chalk()),
        (Mesh::sphere(0.25, 127, 63), chalk().clearcoat(0.2)),
        (Mesh::quad(0.5), cut_out),
    ];
    for ((mesh, material), x) in parts.into_iter().zip([-0.6, 0.0, 0.6]) {
        let part = Node::mesh(scene.add_mesh(mesh), scene.add_material(material)?);
        scene.add(part.at(Vec3::X * x))?;
    }
    Ok(scene.into())
}

#[track_caller]
fn assert_no_stall(studio: &Studio, frames: &[Frame]) {
    let allowed = u64::from(studio.engine.gpu().capabilities().adapter.backend == Backend::Gl);
    for Frame { work, .. } in frames {
        assert!(work.compilations_waited_for <= allowed, "{work:?}");
    }
}

#[test]
fn progress_is_not_done_from_a_spawn_until_the_model_has_arrived() -> Result {
    let (mut studio, model) = (streaming_studio()?, model()?);
    frames_until_done(&mut studio.engine)?;
    let root = studio.scene().spawn(&model)?;
    let progress = studio.engine.renderer().progress();
    assert!(!progress.is_done() && progress.share() == 0.0);
    frames_until_done(&mut studio.engine)?;
    assert!(studio.engine.renderer().has_arrived(studio.engine.scene(), root));
    studio.scene().set_translation(root, Vec3::X)?;
    assert!(studio.engine.renderer().progress().is_done());
    Ok(())
}

#[test]
fn an_attachment_appears_with_the_model_that_it_is_on() -> Result {
    let (mut studio, mark) = (streaming_studio()?, || Sprite::new(Size::Metres(0.2)));
    studio.attach(mark(), Vec3::Y * 0.7)?;
    studio.scene().background = Background::Color(Vec3::ZERO);
    studio.engine.prepare()?;
    let root = studio.scene().spawn(&model()?)?;
    studio.engine.add_with(Node::default().child_of(root).at(Vec3::Y * -0.7), mark())?;
    let mut seen = Vec::new();
    while seen.is_empty() || !studio.engine.renderer().progress().is_done() {
        let picture = studio.render(64)?;
        let [alone, on_model] = [0.7, -0.7].map(|y| picture.showing(Vec3::Y * y).x > 0.5);
        seen.push((alone, on_model, picture.frame.visible_objects));
        studio.engine.gpu().device().wait_for_tasks();
        assert!(seen.len() < 200);
    }
    seen.retain(|&(alone, ..)| alone);
    seen.dedup();
    assert_eq!(seen, [(true, false, 0), (true, true, 3)]);
    Ok(())
}

#[test]
fn a_model_appears_whole_as_it_would_have_at_once_and_no_frame_waits() -> Result {
    let mut studio = streaming_studio()?;
    studio.add_card(0.5, chalk(), Vec3::Y * 0.7)?;
    let first = frames_until_done(&mut studio.engine)?;
    let root = studio.scene().spawn(&model()?)?;
    let (mut frames, mut shares) = (Vec::new(), Vec::new());
    while frames.is_empty() || !studio.engine.renderer().progress().is_done() {
        assert!(!studio.engine.renderer().has_arrived(studio.engine.scene(), root) && frames.len() < 200);
        frames.extend(studio.engine.render()?);
        shares.push(studio.engine.renderer().progress().share());
        studio.engine.gpu().device().wait_for_tasks();
        studio.engine.gpu().device().finish();
    }
    assert!(studio.engine.renderer().has_arrived(studio.engine.scene(), root));
    assert_no_stall(&studio, &[first, frames.clone()].concat());
    assert!(frames.iter().all(|frame| frame.work.bytes_uploaded < ALLOWANCE + ALLOWANCE / 10));
    let mut seen: Vec<_> = frames.iter().map(|frame| frame.visible_objects).collect();
    seen.dedup();
    assert!(seen == [1, 4] && frames.len() > 8, "{seen:?} in {} frames", frames.len());
    assert!(shares.is_sorted() && shares[0] < 0.3 && shares.ends_with(&[1.0]), "{shares:?}");

    let (streamed, mut direct) = (studio.screenshot()?, streaming_studio()?);
    direct.add_card(0.5, chalk(), Vec3::Y * 0.7)?;
    direct.scene().spawn(&model()?)?;
    assert!(direct.screenshot()? == streamed);
    assert_eq!([streamed[(51, 28)].0, streamed[(51, 36)].0], [[0, 255, 255, 255], [0, 0, 255, 255]]);
    Ok(())
}

#[test]
fn a_preset_a_lamp_and_a_new_kind_of_material_take_effect_when_ready_and_nothing_blinks() -> Result {
    let mut studio = streaming_studio()?;
    studio.engine.renderer_mut().path = None;
    studio.set_quality(Quality::Low);
    studio.engine.renderer_mut().pins = Settings::default().shadow_map_size(256).local_shadow_layers(1);
    let card = studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    let mut frames = frames_until_done(&mut studio.engine)?;
    let edits: [fn(&mut Studio, NodeId) -> Result; 4] = [
        |studio, card| Ok(studio.scene().set_light(card, Light::point(1.0).casts_shadow(true))?),
        |studio, _| Ok(studio.engine.find_pass_mut::<Fog>().map(|fog| fog.density = 0.01)?),
        |studio, card| {
            let material = studio.scene().renderable(card)?.unwrap().material;
            Ok(studio.scene().set_material(material, chalk().blended(0.9))?)
        },
        |studio, _| {
            studio.engine.renderer_mut().set_quality(Quality::High);
            Ok(())
        },
    ];
    for edit in edits {
        let before = studio.engine.render()?.unwrap();
        edit(&mut studio, card)?;
        let during = frames_until_done(&mut studio.engine)?;
        assert!(during.len() > 1 && during.iter().all(|frame| frame.visible_objects == 1));
        // An edit of the card has its shadow drawn again.
        assert!(
            during[0].work.passes <= before.work.passes + 1
                && during[0].visible_lights == before.visible_lights,
            "{before:?}, then {:?}",
            during[0]
        );
        assert_eq!(during[during.len() - 1].visible_lights, 1);
        frames.extend(during);
    }
    assert_no_stall(&studio, &frames);
    Ok(())
}

#[test]
fn a_hud_is_drawn_over_black_before_any_of_the_scene_is_ready() -> Result {
    use engine_core::{
        egui,
        gpu::{TextureDesc, TextureFormat},
        render::FrameTarget,
    };
    let mut studio = streaming_studio()?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default().upload_bytes(1));
    studio.scene().spawn(&model()?)?;
    let target =
        studio.engine.gpu().texture(&TextureDesc::d2("screen", TextureFormat::Rgba8Unorm, 64, 64))?;
    let bar = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(64.0, 8.0));
    studio.engine.hud(|ui, _| _ = ui.painter().rect_filled(bar, 0.0, egui::Color32::RED))?;
    for _ in 0..20 {
        studio.engine.render_to(&[FrameTarget::new(&target, [Pane::new(studio.camera)])])?;
        studio.engine.gpu().device().wait_for_tasks();
        studio.engine.gpu().device().finish();
    }
    let pixels: Vec<[u8; 4]> = read(studio.engine.gpu(), &target.region())?;
    assert_eq!([pixels[4 * 64 + 32], pixels[32 * 64 + 32]], [[255, 0, 0, 255], [0, 0, 0, 255]]);
    assert_eq!(studio.engine.next_frame_in(), Some(Duration::ZERO));
    Ok(())
}

#[test]
fn what_is_expected_comes_and_goes_at_every_preset_with_no_compilation() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().ambient = Vec3::splat(0.5);
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    let pooled = studio.add_card(0.5, Material::glass(Vec3::ONE, 0.1, 0.1), Vec3::Z)?;
    studio.scene().set_visible(pooled, false)?;
    let plain = studio.screenshot()?;
    let all =
        [Content::LampShadows, Content::SunShadows, Content::Fog, Content::Probes, Content::Environment];
    studio.engine.renderer_mut().expect(all);
    assert!(studio.screenshot()? == plain);
    studio.engine.renderer_mut().path = None;
    studio.follow_presets();
    studio
        .engine
        .set_governor(Some(Governor::within(Duration::from_millis(16), Quality::Low..=Quality::Medium)));
    studio.engine.prepare()?;
    studio.engine.set_governor(None);

    let compiled = studio.engine.gpu().counters().compilations_waited_for;
    for (quality, scale) in
        [(Quality::Medium, 1.0), (Quality::Medium, 0.7), (Quality::Low, 1.0), (Quality::Low, 0.5)]
    {
        studio.engine.renderer_mut().set_quality(quality);
        studio.engine.renderer_mut().scale = scale;
        let mut pictures = vec![studio.screenshot()?];
        let lamp = Node::light(Light::point(1.0)).at(Vec3::Z * 2.0);
        let nodes = [
            lamp,
            Node::light(Light::spot(1.0, 0.5, 0.6).casts_shadow(true)).at(Vec3::Z * 2.0),
            Node::sun(Vec3::NEG_ONE, 0.2),
        ];
        let mut added = Vec::new();
        for node in nodes {
            added.push(studio.scene().add(node)?);
            pictures.push(studio.screenshot()?);
        }
        studio.engine.find_pass_mut::<Fog>()?.density = 0.1;
        pictures.push(studio.screenshot()?);
        studio.scene().environment = Some(Environment::equirectangular(Image::hdr(8, 4, |_, _| [0.2; 3])?));
        pictures.push(studio.screenshot()?);
        added.push(studio.scene().add(Node::probe(Probe::new(Vec3::splat(4.0))).at(Vec3::Z * 0.5))?);
        studio.scene().set_visible(pooled, true)?;
        pictures.push(studio.screenshot()?);
        assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]), "{quality:?}");

        added.into_iter().try_for_each(|node| studio.scene().remove(node))?;
        studio.scene().set_visible(pooled, false)?;
        (studio.scene().environment, studio.engine.find_pass_mut::<Fog>()?.density) = (None, 0.0);
        assert!(studio.screenshot()? == pictures[0]);
        assert_eq!(
            studio.engine.gpu().counters().compilations_waited_for,
            compiled,
            "{quality:?} at {scale}"
        );
    }
    Ok(())
}

#[test]
fn preparing_costs_no_more_draws_for_more_objects_of_the_same_kinds() -> Result {
    let draws = |count| {
        let mut studio = Studio::new()?;
        studio.scene().add(Node::sun(Vec3::NEG_ONE, 1.0))?;
        (0..count).try_for_each(|_| studio.add_card(1.0, chalk(), Vec3::ZERO).map(drop))?;
        studio.engine.prepare()?;
        anyhow::Ok(studio.engine.gpu().counters().draws)
    };
    assert_eq!(draws(1)?, draws(100)?);
    // So many are bundled, which is a kind more.
    assert_eq!(draws(200)?, draws(2000)?);
    Ok(())
}

#[test]
fn unloading_frees_one_model_and_nothing_else() -> Result {
    let (mut studio, [first, second]) = (Studio::new()?, [model()?, model()?]);
    let spare = studio.scene().add_mesh(Mesh::quad(1.0));
    let kept = studio.scene().spawn(&first)?;
    let at_rest = |studio: &mut Studio| {
        (0..12).try_for_each(|_| frames_until_done(&mut studio.engine).map(drop))?;
        anyhow::Ok(studio.engine.gpu().memory())
    };
    let (alone, picture) = (at_rest(&mut studio)?, studio.screenshot()?);
    let root = studio.scene().spawn(&second)?;
    assert!(at_rest(&mut studio)?.bytes > alone.bytes + (1 << 20));
    assert!(studio.scene().unload(&second).unwrap_err().to_string().contains("in use"));
    studio.scene().remove(root)?;
    studio.scene().unload(&second)?;
    let after = at_rest(&mut studio)?;
    assert!(after.textures == alone.textures && studio.screenshot()? == picture, "{alone:?}, then {after:?}");
    assert!(studio.scene().mesh(spare).is_ok() && studio.scene().mesh_table().iter().count() == 4);

    studio.scene().remove(kept)?;
    studio.scene().spawn(&second)?;
    assert!(studio.screenshot()? == picture);
    Ok(())
}

#[test]
fn what_changes_in_every_frame_arrives_all_the_same() -> Result {
    let mut studio = streaming_studio()?;
    let picture =
        |red| anyhow::Ok(Texture::new(Image::rgba8(512, 512, |_, _| [red, 0, 0, 255])?, ColorSpace::Srgb));
    let texture = studio.scene().add_texture(picture(0)?);
    let ball = studio.add(
        Mesh::sphere(1.0, 127, 63),
        chalk().texture(TextureRole::BaseColor, texture),
        Vec3::ZERO,
    )?;
    let (scene, probe) = (studio.scene(), Node::probe(Probe::new(Vec3::ONE)));
    let (mesh, probes) =
        (scene.renderable(ball)?.unwrap().mesh, [scene.add(probe.clone())?, scene.add(probe)?]);
    for frame in 0..=u8::MAX {
        studio.scene().set_mesh(mesh, Mesh::sphere(1.0, 127, 63))?;
        studio.scene().set_texture(texture, picture(frame)?)?;
        studio.scene().set_transforms(&probes, |_| Transform::at(Vec3::X * f32::from(frame)))?;
        studio.engine.render()?;
        studio.engine.gpu().device().wait_for_tasks();
        studio.engine.gpu().device().finish();
        if studio.engine.renderer().progress().is_done() {
            return Ok(());
        }
    }
    panic!("it never arrived");
}

#[test]
fn a_texture_that_barely_fits_a_budget_arrives_whole() -> Result {
    let mut studio = streaming_studio()?;
    frames_until_done(&mut studio.engine)?;
    let before = studio.engine.gpu().memory().bytes;
    studio.engine.renderer_mut().memory_budget = Some(before + (8 << 20));
    studio.scene().add_texture(Texture::new(Image::rgba8(1024, 1024, |_, _| [0; 4])?, ColorSpace::Srgb));
    frames_until_done(&mut studio.engine)?;
    assert!(studio.engine.gpu().memory().bytes > before + (4 << 20));
    Ok(())
}

#[test]
fn a_pass_that_fills_a_texture_once_fills_it_after_preparing_or_streaming() -> Result {
    use engine_core::gpu::{self, TextureDesc, TextureFormat};
    struct FillsOnce;

    impl Pass for FillsOnce {
        type State = (gpu::Texture, std::cell::Cell<bool>);

        fn create(&self, gpu: &Gpu) -> Result<Self::State, RenderError> {
            Ok((gpu.texture(&TextureDesc::d2("table", TextureFormat::Rgba8Unorm, 1, 1))?, false.into()))
        }

        fn needs(&self, _: &Self::State) -> Needs {
            Needs::NOTHING
        }

        fn plan<'f>(
            &'f self,
            (table, is_filled): &'f Self::State,
            view: &mut View<'f>,
        ) -> Result<(), RenderError> {
            if view.scene().lights().next().is_none() || is_filled.replace(true) {
                return Ok(());
            }
            let code = format!(
                "{FULLSCREEN_VERTEX} @fragment fn fragment() -> @location(0) vec4f {{ return vec4f(1.0); }}"
            );
            let table = view.import(table);
            view.render("fill").target(table).fullscreen(PipelineDesc::new(Shader::new("fill", code)))
        }
    }
    for (streams, has_run) in [(false, false), (true, false), (false, true)] {
        let mut studio = Studio::new()?;
        let id = studio.engine.add_pass(Stage::Shadows, FillsOnce)?;
        if has_run {
            studio.engine.render()?;
        }
        studio.scene().add(Node::sun(Vec3::NEG_Y, 1.0))?;
        if streams {
            studio.engine.renderer_mut().streaming = Some(Streaming::default());
            frames_until_done(&mut studio.engine)?;
        } else {
            studio.engine.prepare()?;
        }
        let texels: Vec<[u8; 4]> =
            read(studio.engine.gpu(), &studio.engine.renderer().passes().state(id)?.0.region())?;
        assert_eq!(texels, [[255; 4]], "streams: {streams}");
    }
    Ok(())
}

#[test]
fn a_large_sky_comes_over_several_frames_and_then_looks_as_one_that_came_at_once() -> Result {
    let sky = Environment::equirectangular(engine_core::scene::Image::hdr(512, 256, |x, y| {
        [x as f32 * 200.0, y as f32, 9.0]
    })?);
    let picture = |streaming: Option<Streaming>| -> Result<_> {
        let mut studio = Studio::new()?;
        studio.engine.renderer_mut().streaming = streaming;
        studio.add(Mesh::sphere(1.0, 16, 16), Material::metal(Vec3::splat(1e-4), 0.4), Vec3::ZERO)?;
        frames_until_done(&mut studio.engine)?;
        studio.scene().environment = Some(sky.clone());
        let most = frames_until_done(&mut studio.engine)?.iter().map(|frame| frame.work.bytes_uploaded).max();
        Ok((most, studio.screenshot()?))
    };
    let ((at_once, exact), (spread, streamed)) =
        (picture(None)?, picture(Some(Streaming::default().upload_bytes(1 << 19)))?);
    // The sky is a MiB of half floats.
    assert!(at_once >= Some(1 << 20) && spread < Some(1 << 18), "{at_once:?}, {spread:?}");
    crate::support::assert_same_picture(&streamed, &exact, "sky");
    Ok(())
}

#[test]
fn a_sky_is_never_shown_with_anothers_intensity_and_one_that_keeps_changing_shows() -> Result {
    let sky = |radiance: f32| {
        anyhow::Ok(Environment::equirectangular(engine_core::scene::Image::hdr(8, 4, |_, _| [radiance; 3])?))
    };
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    studio.scene().environment = Some(sky(0.5)?);
    frames_until_done(&mut studio.engine)?;
    let mut is_done_after = |environment| {
        studio.scene().environment = Some(environment);
        studio.engine.render().map(|_| studio.engine.renderer().progress().is_done())
    };
    let next = |radiance| {
        let mut next = sky(radiance)?;
        next.intensity = 1000.0;
        anyhow::Ok(next)
    };
    assert_eq!(
        [is_done_after(next(0.001)?)?, is_done_after(next(0.002)?)?, is_done_after(next(0.003)?)?],
        [true, false, true]
    );
    Ok(())
}
