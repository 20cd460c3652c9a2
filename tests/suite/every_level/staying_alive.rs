use std::{cell::Cell, rc::Rc};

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
fn a_game_that_draws_only_to_its_own_textures_gets_a_new_device_too() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::unlit(Vec3::X), Vec3::ZERO)?;
    studio.engine.gpu().device().unchecked_wgpu().device.destroy();
    studio.engine.gpu().device().finish();
    assert!(studio.engine.render_views(&[])?.is_none());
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
