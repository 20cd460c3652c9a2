//! A red card on green, with a text field in its HUD.

use engine_core::{device::LevelRequest, egui, prelude::*, scene::Texture};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = guest, js_name = nextOrder)]
    fn next_order() -> Option<Order>;
    #[wasm_bindgen(js_namespace = guest)]
    fn report(delta: f32, mouse: f32, fingers: f32, text: &str, level: &str, is_whole: bool);
}

/// What a test asks for.
#[wasm_bindgen]
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Order {
    LockPointer,
    FreePointer,
    Fullscreen,
    Window,
    Type,
    MoveToCompat,
    EndOnSmallTexture,
    Exit,
}

/// Starts the game, on the strongest device that there is.
#[wasm_bindgen]
pub fn start(checks_formats: bool) {
    let config = Config::default().requirements(Requirements::default().level(LevelRequest::Auto));
    _ = run(config, async move |engine| {
        if checks_formats {
            crate::formats::each_comes_back_as_it_was_written(engine.gpu()).await?;
        }
        engine.renderer_mut().set_quality(Quality::Low);
        let scene = engine.scene_mut();
        scene.background = Background::Color(Vec3::Y);
        let card = Node::mesh(scene.add_mesh(Mesh::quad(1.0)), scene.add_material(Material::unlit(Vec3::X))?);
        scene.add(card)?;
        let camera = scene.add(Node::camera(Camera::perspective(1.0, 0.1)).at(Vec3::Z * 3.0))?;
        let small = scene.add_texture(Texture::target(8, 8)?);
        let (mut text, mut has_hud) = (String::new(), true);

        anyhow::Ok(move |engine: &mut Engine, tick: &Tick| {
            let order = next_order();
            match order {
                Some(Order::LockPointer) => tick.lock_pointer(true),
                Some(Order::FreePointer) => tick.lock_pointer(false),
                Some(Order::Fullscreen) => tick.set_fullscreen(true),
                Some(Order::Window) => tick.set_fullscreen(false),
                Some(Order::MoveToCompat) => engine.renegotiate(Requirements::default()),
                Some(Order::EndOnSmallTexture) => {
                    engine.set_panes([Pane::new(camera), Pane::texture(camera, small)]);
                    has_hud = false;
                }
                Some(Order::Exit) => tick.exit(),
                Some(Order::Type) | None => {}
            }
            if has_hud {
                engine.hud(|ui, _| {
                    egui::Window::new("HUD").fixed_pos([4.0; 2]).default_width(80.0).show(ui.ctx(), |ui| {
                        let field = ui.text_edit_singleline(&mut text);
                        matches!(order, Some(Order::Type)).then(|| field.request_focus());
                    });
                })?;
            }
            let fingers = tick.input.touches().iter().map(|finger| finger.motion.length()).sum();
            let level = engine.gpu().profile().level.name();
            let is_whole = engine.renderer().progress().is_done();
            report(tick.delta, tick.input.motion().length(), fingers, &text, level, is_whole);
            Ok(())
        })
    });
}
