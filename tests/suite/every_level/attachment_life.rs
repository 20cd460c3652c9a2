//! Attachments are shown, hidden, moved and freed as meshes are.

use std::f32::consts::PI;

use engine_core::{
    effects::{Daylight, Decal, Emitter, Size, Sprite},
    glam::Affine3A,
    prelude::*,
    render::passes::Effect,
    scene::{Renderable, Sides, Skin, Texture},
};

use crate::support::{Result, Studio};

/// Makes a surface one that shows decals, or one that does not.
type Edit<'e> = &'e dyn Fn(&mut Scene, bool) -> Result;

fn black() -> Material {
    Material::unlit(Vec3::ZERO)
}

/// It covers 16x16 pixels of 64x64, whatever the light.
fn red_decal() -> Decal {
    Decal::new(Vec3::splat(0.5)).color(Vec4::W).emissive(Vec3::X)
}

fn red_pixels(studio: &mut Studio) -> Result<usize> {
    Ok(studio.render(64)?.pixels.iter().filter(|pixel| pixel.x > 0.9).count())
}

#[test]
fn a_decal_comes_and_goes_with_its_surface() -> Result {
    let mut studio = Studio::new()?;
    let wall = studio.add_card(2.0, black(), Vec3::ZERO)?;
    let drawn @ Renderable { mesh, material } = studio.scene().renderable(wall)?.unwrap();
    studio.scene().set_visible(wall, false)?;
    studio.engine.add_with(Node::default().at(Vec3::X * 0.5).child_of(wall), red_decal())?;
    studio.attach(red_decal(), Vec3::X * -0.5)?;
    assert_eq!(red_pixels(&mut studio)?, 0);
    let edits: [Edit; 5] = [
        &|scene, shows| Ok(scene.set_visible(wall, shows)?),
        &|scene, shows| Ok(scene.set_appearance(wall, Appearance::default().shadow_only(!shows))?),
        &|scene, shows| Ok(scene.set_renderable(wall, shows.then_some(drawn))?),
        &|scene, shows| Ok(scene.set_mesh(mesh, Mesh::quad(if shows { 2.0 } else { 0.1 }))?),
        &|scene, shows| Ok(scene.set_material(material, if shows { black() } else { black().blended(0.1) })?),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        for shows in [false, true] {
            edit(studio.scene(), shows)?;
            assert_eq!(red_pixels(&mut studio)?, if shows { 512 } else { 0 }, "edit {number}");
        }
    }
    Ok(())
}

#[test]
fn a_decal_shows_on_a_back_face_and_on_a_surface_with_a_draw_order() -> Result {
    let mut studio = Studio::new()?;
    let wall = studio.add_card(2.0, black(), Vec3::ZERO)?;
    let material = studio.scene().renderable(wall)?.unwrap().material;
    studio.attach(red_decal(), Vec3::ZERO)?;
    for draw_order in [-3, 1, i8::MAX] {
        let mut ordered = black();
        ordered.draw_order = draw_order;
        studio.scene().set_material(material, ordered)?;
        assert_eq!(red_pixels(&mut studio)?, 256, "{draw_order}");
    }
    studio.scene().set_rotation(wall, Quat::from_rotation_y(PI))?;
    for (sides, pixels) in [(Sides::Both, 256), (Sides::Front, 0), (Sides::Back, 256)] {
        studio.scene().set_material(material, black().sides(sides))?;
        assert_eq!(red_pixels(&mut studio)?, pixels, "{sides:?}");
    }
    Ok(())
}

#[test]
fn a_decal_moves_by_single_pixels_five_thousand_kilometres_out() -> Result {
    let mut studio = Studio::new()?;
    let site = studio.scene().add(Node::default().at(Vec3::splat(5e6)))?;
    for node in [studio.camera, studio.add_card(2.0, black(), Vec3::ZERO)?] {
        studio.scene().set_parent(node, Some(site))?;
    }
    let decal = studio.engine.add_with(Node::default().child_of(site), red_decal())?;
    for step in 3..6 {
        studio.scene().set_translation(decal, Vec3::X * step as f32 / 32.0)?;
        let picture = studio.render(64)?;
        assert_eq!((0..64).find(|&x| picture.at(x, 32).x > 0.9), Some(24 + step));
    }
    Ok(())
}

#[test]
fn attachments_keep_their_size_on_a_joint_in_centimetres() -> Result {
    let mut studio = Studio::new()?;
    let wall = studio.add_card(2.0, black(), Vec3::NEG_Z * 0.1)?;
    let joint = studio.scene().add(Node::default().at(Transform::IDENTITY.scaled(Vec3::splat(0.01))))?;
    studio.scene().set_skin(wall, Skin::new([(joint, Affine3A::IDENTITY)]))?;
    studio.engine.attach(joint, red_decal())?;
    assert_eq!(red_pixels(&mut studio)?, 256);
    let doubled = Transform::at(Vec3::X * 50.0).scaled(Vec3::splat(2.0));
    let sprite = Sprite::new(Size::Metres(0.125)).color(vec4(1.0, 0.0, 0.0, 1.0));
    studio.engine.add_with(Node::default().at(doubled).child_of(joint), sprite)?;
    assert_eq!(red_pixels(&mut studio)?, 256 + 64);
    Ok(())
}

#[test]
fn particles_keep_a_game_awake_while_they_move_and_start_full_when_they_are_shown() -> Result {
    let mut studio = Studio::new()?;
    let sparks = studio.attach(Emitter::default(), Vec3::ZERO)?;
    let smoke = studio.attach(Emitter::default().rate(100.0).starts_full(true), Vec3::ZERO)?;
    studio.scene().set_visible(smoke, false)?;
    studio.engine.attached_mut::<Emitter>(sparks)?.burst(50);
    let mut frames = 0;
    while studio.engine.next_frame_in().is_some() && frames < 20 {
        studio.engine.advance(0.25);
        studio.render(8)?;
        frames += 1;
    }
    assert_eq!(frames, 5, "the burst's own frame, and the second that it lives for");
    studio.scene().set_visible(smoke, true)?;
    studio.render(8)?;
    assert_eq!(studio.engine.attached::<Emitter>(smoke)?.alive(), 100);
    assert!(studio.engine.next_frame_in().is_some());
    studio.scene().set_paused(true);
    assert!(studio.engine.next_frame_in().is_none());
    Ok(())
}

#[test]
fn setting_what_is_set_already_lets_a_game_sleep() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().pins.smoothing = Some(Smoothing::Temporal);
    let node = studio.add_card(1.0, black(), Vec3::ZERO)?;
    let drawn = studio.scene().renderable(node)?;
    for _ in 0..20 {
        let scene = studio.scene();
        scene.set_appearance(node, Appearance::default().flash(Vec3::ZERO))?;
        scene.set_material(drawn.unwrap().material, black())?;
        scene.set_renderable(node, drawn)?;
        scene.set_visible(node, true)?;
        scene.set_parent(node, None)?;
        studio.engine.render()?;
    }
    assert!(studio.engine.next_frame_in().is_none());
    Ok(())
}

#[test]
fn a_scene_takes_its_sprite_and_its_daylight_to_another_engine_and_a_pane_keeps_its_texture() -> Result {
    let (mut first, mut second) = (Studio::new()?, Studio::new()?);
    first.look(Camera::perspective(0.8, 0.1), Vec3::Z, Vec3::Y)?;
    first.engine.set_daylight(Daylight::at(12.0))?;
    first.attach(Sprite::new(Size::Screen(0.25)).color(vec4(1.0, 0.0, 0.0, 1.0)), Vec3::Y)?;
    let picture = first.screenshot()?;
    assert!(picture[(32, 32)].0 == [255, 0, 0, 255] && picture[(2, 2)][2] > 100);
    std::mem::swap(first.scene(), second.scene());
    assert_eq!(second.screenshot()?, picture);

    let map = second.scene().add_texture(Texture::target(8, 8)?);
    second.engine.set_panes([Pane::texture(first.camera, map), Pane::new(first.camera)]);
    second.scene().remove_unused();
    assert_eq!(second.screenshot()?, picture);
    second.engine.look_through(first.camera);
    Ok(second.scene().remove_texture(map)?)
}

#[test]
fn a_shaders_clock_keeps_its_steps_after_a_month() -> Result {
    let mut studio = Studio::new()?;
    let code = "fn effect(color: vec4f, uv: vec2f) -> vec4f { return vec4f(fract(engine::camera::camera.seconds)); }";
    studio.engine.add_pass(Stage::HdrPost, Effect::new(Shader::new("clock.wesl", code), ()))?;
    for fraction in [0.3, 0.31] {
        studio.scene().seconds = 30.0 * 86_400.0 + f64::from(fraction);
        assert!((studio.render(1)?.pixels[0].w - fraction).abs() < 0.002);
    }
    Ok(())
}
