use std::{cell::Cell, rc::Rc, sync::Arc};

use engine_core::{device::LevelRequest, prelude::*};
use viewer::scenes::BuiltIn;

use crate::support::{Result, Studio, assert_near, assert_same_picture, chalk, logged_warnings};

struct CountsRebuilds(Rc<Cell<u8>>);

impl Pass for CountsRebuilds {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
        self.0.update(|count| count + 1);
        Ok(())
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (): &'f (), _view: &mut View<'f>) -> Result<(), RenderError> {
        Ok(())
    }
}

#[test]
fn after_a_device_loss_the_next_frames_match_the_earlier_picture() -> Result {
    let (mut studio, builds) = (Studio::new()?, Rc::<Cell<u8>>::default());
    let staging = BuiltIn::Cubemap.build(studio.scene(), None)?;
    studio.look(staging.camera, staging.eye, staging.target)?;
    studio.engine.add_pass(Stage::Once, CountsRebuilds(builds.clone()))?;
    let before = studio.screenshot()?;

    studio.engine.render()?;
    studio.engine.gpu().device().unchecked_wgpu().device.destroy();
    // wgpu tells of a loss only once the earlier work has ended, so this frame may go to the dead device.
    studio.engine.render()?;
    studio.engine.gpu().device().finish();
    let drawn = [(); 2].map(|()| studio.engine.render().unwrap().is_some());
    assert_eq!((drawn, builds.get()), ([true; 2], 2));
    assert!(studio.screenshot()? == before);
    assert_eq!(
        logged_warnings(),
        ["engine_core::engine::recovery: the device was lost; negotiating another"]
    );

    studio.engine.renegotiate(Requirements::default().require_limit(Limit::ColorAttachments, 99));
    assert!(studio.engine.render().unwrap_err().to_string().contains("needs 99"));
    assert!(studio.engine.render()?.is_some());
    studio.engine.renegotiate(Requirements::default().level(LevelRequest::Exactly(Level::Fallback)));
    assert_same_picture(&before, &studio.screenshot()?, "fallback");
    assert_eq!((studio.engine.gpu().profile().level, builds.get()), (Level::Fallback, 3));
    Ok(())
}

#[test]
fn every_call_works_straight_after_a_loss() -> Result {
    use engine_core::render::passes::Effect;
    let calls: [fn(&mut Engine) -> Result; 4] = [
        |engine| Ok(engine.prepare()?),
        |engine| Ok(engine.prepare_model(&Scene::default().into())?),
        |engine| Ok(pollster::block_on(engine.begin_screenshot()?.finish()).map(drop)?),
        |engine| {
            let swap = "fn effect(color: vec4f, uv: vec2f) -> vec4f { return color.bgra; }";
            Ok(engine.add_pass(Stage::HdrPost, Effect::new(Shader::new("swap", swap), 0_u32)).map(drop)?)
        },
    ];
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::unlit(Vec3::X), Vec3::ZERO)?;
    for call in calls {
        studio.engine.gpu().device().destroy();
        call(&mut studio.engine)?;
    }
    assert_eq!((studio.screenshot()?[(32, 32)].0, logged_warnings().len()), ([0, 0, 255, 255], 4));
    Ok(())
}

#[test]
fn a_pass_of_another_engine_is_an_error() -> Result {
    let [mut one, mut other] = [Studio::new()?, Studio::new()?];
    let id = one.engine.add_pass(Stage::Once, CountsRebuilds(Rc::default()))?;
    other.engine.add_pass(Stage::Once, CountsRebuilds(Rc::default()))?;
    assert!(one.engine.pass_mut(id).is_ok() && other.engine.pass_mut(id).is_err());
    Ok(())
}

/// Direct3D 12 opens no other while it lives.
#[test]
fn a_lost_device_is_freed_before_another_is_asked_for() -> Result {
    let mut studio = Studio::new()?;
    let staging = BuiltIn::Cubemap.build(studio.scene(), None)?;
    studio.look(staging.camera, staging.eye, staging.target)?;
    studio.engine.hud(|ui, _| _ = ui.label("HUD"))?;
    let before = studio.screenshot()?;
    let handler = Arc::new(|_| {});
    studio.engine.gpu().device().unchecked_wgpu().device.on_uncaptured_error(handler.clone());
    studio.engine.gpu().device().destroy();

    studio.engine.renegotiate(Requirements::default().require_limit(Limit::ColorAttachments, 99));
    assert_eq!(Arc::strong_count(&handler), 1);
    assert!(studio.engine.render().is_err() && studio.engine.gpu().device().is_lost());
    assert!(studio.screenshot()? == before);
    Ok(())
}

/// EGL refuses to make a destroyed context current, as it does a lost one.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "only EGL can take a context away")]
fn lose_context(gpu: &Gpu) {
    // SAFETY: the adapter is only borrowed, and EGL checks the context in every later call.
    unsafe {
        let adapter = gpu
            .device()
            .unchecked_wgpu()
            .adapter
            .as_hal::<engine_core::device::wgpu::hal::api::Gles>()
            .unwrap();
        let context = adapter.adapter_context();
        let raw = khronos_egl::Context::from_ptr(context.raw_context());
        context.egl_instance().unwrap().destroy_context(*context.raw_display().unwrap(), raw).unwrap();
    }
}

#[cfg(target_os = "linux")]
fn red_card_on_gl() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.engine.renegotiate(Requirements::default().backend(engine_core::device::Backend::Gl));
    studio.add_card(1.0, Material::unlit(Vec3::X), Vec3::ZERO)?;
    Ok(studio)
}

#[test]
#[cfg(target_os = "linux")]
fn a_gl_context_that_is_lost_in_a_suspension_is_replaced() -> Result {
    use engine_core::gpu::{BufferUsages, TextureDesc, TextureFormat};

    let mut studio = red_card_on_gl()?;
    let (before, gpu) = (studio.screenshot()?, studio.engine.gpu().clone());
    let own_texture = gpu.texture(&TextureDesc::d2("own", TextureFormat::Rgba8Unorm, 1, 1))?;
    let own_buffer = gpu.buffer("own", BufferUsages::UNIFORM, 16)?;
    studio.engine.suspend();
    lose_context(&gpu);
    assert!(
        gpu.write_texture(&own_texture.region(), &[0_u8; 4])
            .is_err_and(|error| error.to_string().contains("lost"))
    );
    studio.engine.resume();
    drop((gpu, own_texture, own_buffer));
    assert!(studio.engine.render()?.is_some() && studio.screenshot()? == before);
    assert_eq!(logged_warnings().len(), 1);
    Ok(())
}

#[test]
#[cfg(target_os = "linux")]
fn a_gl_context_that_is_lost_within_a_frame_is_replaced() -> Result {
    #[derive(Clone, Copy, PartialEq)]
    enum Moment {
        Planning,
        Recording,
    }
    struct Loses(Rc<Cell<Option<Moment>>>);

    impl Pass for Loses {
        type State = ();

        fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
            Ok(())
        }

        fn needs(&self, (): &()) -> Needs {
            Needs::NOTHING
        }

        fn plan<'f>(&'f self, (): &'f (), view: &mut View<'f>) -> Result<(), RenderError> {
            let moment = self.0.take();
            (moment == Some(Moment::Planning)).then(|| lose_context(view.gpu()));
            let scratch = view.transient("scratch", engine_core::gpu::TextureFormat::R8Unorm);
            view.render("loss").target(scratch).always_run().record(move |draw| {
                (moment == Some(Moment::Recording)).then(|| lose_context(draw.gpu()));
                Ok(())
            })
        }
    }

    let (mut studio, moment) = (red_card_on_gl()?, Rc::new(Cell::new(None)));
    studio.engine.add_pass(Stage::Forward, Loses(moment.clone()))?;
    let before = studio.screenshot()?;
    for when in [Moment::Planning, Moment::Recording] {
        moment.set(Some(when));
        assert!(studio.engine.render()?.is_none());
        assert!(studio.engine.render()?.is_some() && studio.screenshot()? == before);
        assert_eq!(logged_warnings().len(), 1);
    }
    Ok(())
}

#[test]
fn a_hud_image_above_the_limit_of_a_new_device_is_reduced() -> Result {
    use engine_core::{device::Restrictions, egui};

    let mut studio = Studio::new()?;
    let red = egui::ColorImage::filled([2048, 2], egui::Color32::RED);
    let image = studio.engine.hud_context().load_texture("wide", red, Default::default());
    studio.engine.hud(|ui, _| _ = ui.image((image.id(), egui::Vec2::splat(64.0))))?;
    let weaker = Restrictions::default().lower_limit(Limit::TextureDimension2d, 1024);
    studio.engine.renegotiate(Requirements::default().restrict(weaker));
    assert_eq!(studio.screenshot()?[(32, 32)].0, [255, 0, 0, 255]);
    let warnings = logged_warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("[2048, 2]"), "{warnings:?}");
    Ok(())
}

#[test]
fn a_relative_path_names_a_file_in_the_apps_package() -> Result {
    let (mut studio, file) = (Studio::new()?, crate::support::gltf::Gltf::square());
    let (text, binary, game) =
        (file.text("../models/data.bin"), file.binary.clone(), std::thread::current().id());
    studio.engine.set_package(engine_core::assets::Package::new(move |path| match path.to_str() {
        _ if std::thread::current().id() == game => Err(std::io::Error::other("it would stall a frame")),
        Some("models/data.bin") => Ok(binary.clone()),
        _ if path == std::path::Path::new("models/a.gltf") => Ok(text.clone().into_bytes()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    }));
    let folder = tempfile::tempdir()?;
    for path in ["assets/models/a.gltf".into(), "./models/a.gltf".into(), file.save(folder.path())] {
        pollster::block_on(studio.engine.load(path))?;
    }
    let message = pollster::block_on(studio.engine.load("assets/b.glb")).unwrap_err().to_string();
    assert!(message.contains("assets/b.glb") && message.contains("not found"), "{message}");
    Ok(())
}

#[test]
fn a_game_that_draws_only_to_its_own_textures_gets_a_new_device_too() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::unlit(Vec3::X), Vec3::ZERO)?;
    studio.engine.gpu().device().unchecked_wgpu().device.destroy();
    studio.engine.gpu().device().finish();
    assert!(studio.engine.render_to(&[])?.is_none());
    assert_near(studio.render(8)?.center(), Vec3::X, 0.01, "the card");
    assert_eq!(logged_warnings().len(), 1);
    Ok(())
}

#[test]
fn nothing_is_drawn_while_suspended_or_without_area() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.resize(0, 10);
    assert!(studio.engine.render()?.is_none());
    studio.engine.resize(1, 1);
    studio.engine.suspend();
    assert!(studio.engine.render()?.is_none());
    studio.engine.resume();
    assert!(studio.engine.render()?.is_some());
    Ok(())
}

#[test]
fn degenerate_nodes_cameras_and_lights_never_blank_the_frame() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().ambient = Vec3::ONE;
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    studio.add(Mesh::quad(1.0), chalk(), Transform::at(Vec3::Z).scaled(Vec3::ZERO))?;
    let huge = Transform::at(Vec3::X * 1e30).scaled(Vec3::splat(1e30));
    let (overflowing, camera) = (studio.add(Mesh::quad(1.0), chalk(), huge)?, studio.camera);
    let scene = studio.scene();
    let parent = scene.add(Node::default().at(huge))?;
    scene.set_parent(overflowing, Some(parent))?;
    scene.set_light(overflowing, Light::point(1.0))?;
    scene.set_transform(camera, Transform::at(Vec3::Z * 5.0).scaled(Vec3::ZERO))?;
    assert!(scene.set_translation(camera, Vec3::NAN).is_err());
    studio.on_both_paths(9, |picture, path| assert_near(picture.center(), Vec3::ONE, 0.01, path))?;
    let warnings = logged_warnings();
    assert!(
        warnings.len() == 2 && warnings.iter().all(|warning| warning.contains("overflow")),
        "{warnings:?}"
    );
    Ok(())
}
