//! What `Engine` adds for games: panes, the HUD, history, statistics and compiling ahead.

use std::{cell::Cell, rc::Rc, time::Duration};

use engine_core::{
    Governor, egui,
    gpu::TextureFormat,
    prelude::*,
    scene::{Model, Projection, Texture, TextureRole},
};

use crate::support::{FULLSCREEN_VERTEX, Result, Studio, assert_near, chalk};

#[test]
fn panes_show_their_layers_and_a_camera_drawn_into_a_texture() -> Result {
    let mut studio = Studio::new()?;
    let hidden = studio.add_card(9.0, Material::unlit(Vec3::Y), Vec3::Z)?;
    studio.scene().set_appearance(hidden, Appearance::default().layers(Layers::only(3)))?;
    let feed = studio.scene().add_texture(Texture::target(8, 8)?);
    let screen =
        studio.add_card(9.0, Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, feed), Vec3::ZERO)?;
    studio.add_card(9.0, Material::unlit(Vec3::X), Vec3::X * 50.0)?;
    let lens =
        Camera::new(Projection::Orthographic { height: 2.0, near: 0.1, far: 20.0 }).layers(Layers::FIRST);
    let [spy, plain] =
        [50.0, 0.0].map(|x| studio.scene().add(Node::camera(lens).at(vec3(x, 0.0, 5.0))).unwrap());
    let all_seeing = studio.camera;
    studio.engine.set_panes([
        Pane::texture(spy, feed),
        Pane::new(all_seeing),
        Pane::area(plain, Vec2::splat(0.5), Vec2::ONE),
    ]);
    let picture = studio.screenshot()?;
    assert_eq!(
        [(31, 40), (40, 31), (32, 32)].map(|pixel| picture[pixel].0),
        [[0, 255, 0, 255], [0, 255, 0, 255], [255, 0, 0, 255]]
    );

    let ray = studio.engine.ray(vec2(56.0, 48.0)).unwrap();
    let hit = studio.scene().pick(ray, Layers::FIRST).unwrap();
    assert!(
        hit.node == screen && hit.point.abs_diff_eq(Vec3::X * 0.5, 1e-4) && hit.normal == Vec3::Z,
        "{hit:?}"
    );
    Ok(())
}

#[test]
fn a_mesh_can_change_in_every_frame_and_a_debug_line_lasts_for_one() -> Result {
    let mut studio = Studio::new()?;
    let node = studio.add_card(0.1, Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    let mesh = studio.scene().renderable(node)?.unwrap().mesh;
    for side in [1_u8, 4, 2] {
        studio.scene().set_mesh(mesh, Mesh::quad(f32::from(side) / 4.0))?;
        if side == 4 {
            studio.scene().draw_line(vec3(-2.0, 0.8, 0.0), vec3(2.0, 0.8, 0.0), Vec3::X);
        }
        let sum = studio.render(16)?.pixels.iter().sum::<Vec4>().truncate();
        assert_near(
            sum,
            Vec3::splat(f32::from(side * 2).powi(2)) + Vec3::X * if side == 4 { 16.0 } else { 0.0 },
            0.001,
            side,
        );
    }
    Ok(())
}

/// Adds 1 to what it left in the last frame, and notes the size that it was given.
struct Counter(Rc<Cell<[u32; 2]>>);

impl Pass for Counter {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc, RenderError> {
        let text = format!(
            "{FULLSCREEN_VERTEX}
            @group(0) @binding(0) var last: texture_2d<f32>;
            @fragment fn fragment() -> @location(0) vec4f {{ return vec4f(textureLoad(last, vec2u(0u), 0).rgb + 1.0, 1.0); }}"
        );
        Ok(PipelineDesc::new(Shader::new("count.wgsl", text)))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<(), RenderError> {
        self.0.set(view.camera().size);
        let (history, color) = (view.history("count", TextureFormat::Rgba16Float)?, view.color());
        [history.current, color].into_iter().try_for_each(|target| {
            view.render("count").read("last", history.previous).target(target).fullscreen(desc.clone())
        })
    }
}

#[test]
fn history_lasts_from_frame_to_frame() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_pass(Stage::HdrPost, Counter(Rc::default()))?;
    for count in [1.0, 2.0, 3.0] {
        assert_eq!(studio.render(4)?.center(), Vec3::splat(count));
    }
    Ok(())
}

#[test]
fn the_scene_is_scaled_for_density_and_by_the_governor_and_overlays_are_not() -> Result {
    let (mut studio, [scene, overlay]) = (Studio::new()?, [(); 2].map(|()| Rc::<Cell<_>>::default()));
    studio.engine.add_pass(Stage::HdrPost, Counter(scene.clone()))?;
    studio.engine.add_pass(Stage::Overlay, Counter(overlay.clone()))?;
    studio.engine.set_pixel_ratio(4.0);
    studio.engine.render()?;
    assert_eq!([scene.get(), overlay.get()], [[32; 2], [64; 2]]);

    studio.engine.set_governor(Some(Governor::new(Duration::from_millis(16))));
    let starts_low = studio.engine.renderer().quality() == Quality::Low;
    assert_eq!(starts_low, studio.engine.gpu().capabilities().is_software);
    studio.engine.render()?;
    // Low allows a pixel ratio of 1, and a software adapter starts at a scale of 0.5.
    assert_eq!([scene.get(), overlay.get()], [[if starts_low { 8 } else { 32 }; 2], [64; 2]]);

    // Frames are late, but the GPU is idle before each.
    for _ in 0..400 {
        studio.engine.advance(0.1);
        studio.engine.render()?;
        studio.engine.gpu().device().finish();
    }
    assert_eq!((studio.engine.renderer().quality(), scene.get()), (Quality::High, [32; 2]));
    Ok(())
}

#[test]
fn the_hud_is_clipped_scaled_and_survives_a_device_loss() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().scale = 0.25;
    studio.engine.set_pixel_ratio(2.0);
    studio.engine.hud(|ui, _| {
        let square = |side| egui::Rect::from_min_size(egui::pos2(4.0, 4.0), egui::vec2(side, side));
        ui.painter().with_clip_rect(square(8.0)).rect_filled(
            square(20.0),
            0.0,
            egui::Color32::from_rgb(200, 100, 50),
        );
    })?;
    for _ in 0..2 {
        let picture = studio.screenshot()?;
        assert_eq!(
            [9, 23, 24].map(|at| picture[(at, at)].0),
            [[200, 100, 50, 255], [200, 100, 50, 255], [0, 0, 0, 255]]
        );
        studio.engine.gpu().device().destroy();
    }
    studio.engine.advance(0.1);
    assert_eq!(studio.screenshot()?[(9, 9)].0, [0, 0, 0, 255]);
    Ok(())
}

#[test]
fn a_prepared_model_compiles_nothing_when_it_appears() -> Result {
    let (mut studio, mut parts) = (Studio::new()?, Scene::default());
    let varnished = Node::mesh(parts.add_mesh(Mesh::quad(1.0)), parts.add_material(chalk().clearcoat(0.1))?);
    parts.add(varnished.at(Vec3::X * 100.0))?;
    let model = Model::from(parts);
    studio.set_quality(Quality::Medium);
    studio.scene().add(Node::sun(Vec3::NEG_Z, 1.0))?;
    studio.engine.prepare_model(&model)?;
    assert_eq!(studio.engine.render()?.unwrap().visible_objects, 0);

    let copy = studio.scene().spawn(&model)?;
    studio.scene().set_translation(copy, Vec3::X * -100.0)?;
    let frame = studio.engine.render()?.unwrap();
    assert_eq!((frame.visible_objects, frame.work.pipelines_created), (1, 0));
    Ok(())
}

#[test]
fn passes_are_timed_where_the_device_has_timestamps() -> Result {
    let mut studio = Studio::new()?;
    let mut glass = chalk();
    glass.transmission = 1.0;
    studio.add_card(1.0, glass, Vec3::ZERO)?;
    studio.engine.renderer_mut().is_timed = true;
    studio.screenshot()?;
    studio.screenshot()?;
    let mut labels: Vec<_> =
        studio.engine.renderer().pass_times().iter().map(|time| time.label.as_str()).collect();
    labels.dedup();
    let passes = ["forward", "mips", "snapshot + sorted", "tone map"];
    let is_granted = studio.engine.gpu().profile().has(Feature::TimestampQuery);
    assert_eq!(labels, if is_granted { &passes[..] } else { &[] });
    Ok(())
}

#[test]
fn a_games_own_logger_keeps_the_warnings() -> Result {
    let studio = Studio::new()?;
    engine_core::log_to_stderr();
    studio.engine.gpu().warn_once("mind the gap");
    assert_eq!(crate::support::logged_warnings(), ["engine_resources::gpu: mind the gap"]);
    Ok(())
}
