//! A pass that replaces a built-in one takes its role, and presets leave a game's own choices alone.

use std::{cell::RefCell, rc::Rc, time::Duration};

use copied_passes::passes as copies;
use engine_core::{
    Governor,
    effects::{Emitter, Polyline, Size},
    prelude::*,
    render::{
        BuiltInPass, Place,
        passes::{self, AmbientOcclusion, Bloom, Shadows},
    },
    scene::{AlphaMode, Image},
};
use image::RgbaImage;

use crate::support::{Result, Studio, chalk, logged_warnings};

const ROLES: [Role; 18] = {
    use Role::*;
    [
        Shadows,
        Fog,
        SpecularAntiAliasing,
        DepthPrepass,
        GBuffer,
        AmbientOcclusion,
        DeferredLighting,
        ForwardOpaque,
        Sky,
        Snapshot,
        ForwardSorted,
        MotionVectors,
        Bloom,
        Lines,
        ToneMap,
        AntiAliasing,
        DebugView,
        TemporalAntiAliasing,
    ]
};

/// A picture, and what it cost in render passes, draws and attachment traffic.
#[derive(PartialEq)]
struct Drawn {
    picture: RgbaImage,
    cost: [u64; 3],
}

/// A scene that every built-in pass has work in. Glass rules out MSAA.
fn busy_studio(has_glass: bool) -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().path = None;
    passes::fill_roles(studio.engine.renderer_mut().passes_mut())?;
    studio.look(Camera::perspective(0.8, 0.1), vec3(0.0, 1.5, 4.0), Vec3::ZERO)?;
    let sky = Image::hdr(8, 4, |x, y| [0.2 + x as f32 / 16.0, 0.4, 0.9 - y as f32 / 8.0])?;
    (studio.scene().environment, studio.scene().background) =
        (Some(Environment::equirectangular(sky)), Background::Sky);
    studio.scene().add(Node::sun(vec3(-1.0, -2.0, -1.0), 3.0))?;
    studio.add(Mesh::plane(4.0), chalk(), Vec3::Y * -0.5)?;
    studio.add(Mesh::sphere(0.5, 12, 8), Material::metal(Vec3::ONE, 0.2).clearcoat(0.1), Vec3::X * -0.7)?;
    studio.add(Mesh::cuboid(Vec3::splat(0.3)), chalk().emissive(Vec3::X * 30.0), Vec3::X)?;
    let mut veil = chalk().alpha_mode(AlphaMode::Blend);
    veil.base_color = vec4(0.1, 0.9, 0.1, 0.5);
    studio.add_card(1.0, veil, Vec3::Z * 0.8)?;
    if has_glass {
        let mut glass = Material::dielectric(Vec3::ONE, 0.1);
        glass.transmission = 1.0;
        studio.add_card(0.8, glass, vec3(0.3, 0.4, 1.5))?;
    }
    Ok(studio)
}

fn line() -> Polyline {
    Polyline::new([Vec3::ZERO, Vec3::X], Size::Metres(0.1))
}

fn draw(studio: &mut Studio, pins: Settings) -> Result<Drawn> {
    studio.engine.renderer_mut().pins = pins.shadow_map_size(256);
    studio.engine.renderer_mut().cut();
    let mut cost = [0; 3];
    for _ in 0..2 {
        studio.scene().draw_line(vec3(-2.0, 1.0, 0.0), vec3(2.0, 0.8, 0.0), Vec3::Y);
        let work = studio.engine.render()?.unwrap().work;
        cost = [work.passes, work.draws, work.attachment_bytes];
    }
    studio.scene().draw_line(vec3(-2.0, 1.0, 0.0), vec3(2.0, 0.8, 0.0), Vec3::Y);
    let shot = pollster::block_on(studio.engine.begin_screenshot()?.finish())?;
    Ok(Drawn {
        picture: RgbaImage::from_raw(shot.width, shot.height, shot.pixels.into_flattened()).unwrap(),
        cost,
    })
}

fn replace<Original: Pass, Copy: Pass + Default>(engine: &mut Engine) -> Result {
    let passes = engine.renderer_mut().passes_mut();
    Ok(passes.replace(passes.find::<Original>()?, Copy::default()).map(drop)?)
}

fn replace_all_with_copies(engine: &mut Engine) -> Result {
    macro_rules! replace {
        ($($pass:ident),*) => { $(replace::<passes::$pass, copies::$pass>(engine)?;)* };
    }
    replace!(Shadows, Fog, SpecularAntiAliasing, GBuffer, AmbientOcclusion, DeferredLighting, Sky, Snapshot);
    replace!(
        DepthPrepass,
        MotionVectors,
        Bloom,
        Lines,
        ToneMap,
        AntiAliasing,
        DebugView,
        TemporalAntiAliasing
    );
    engine.add_pass(Role::ForwardOpaque, copies::Forward::Opaque)?;
    engine.add_pass(Role::ForwardSorted, copies::Forward::Sorted)?;
    assert!(engine.find_pass_mut::<passes::Forward>().is_err() && engine.find_pass_mut::<Bloom>().is_err());
    Ok(())
}

#[test]
fn copies_of_all_built_in_passes_draw_the_same_picture_at_the_same_cost() -> Result {
    let [low, high] = [Quality::Low, Quality::High].map(|quality| Settings::default().quality(quality));
    let without_glass = [low, low.smoothing(Smoothing::Msaa)];
    let with_glass = [low, high, high.smoothing(Smoothing::Temporal)];
    for (has_glass, all_pins) in [(false, &without_glass[..]), (true, &with_glass)] {
        let mut studio = busy_studio(has_glass)?;
        let without_attachment = draw(&mut studio, low)?;
        let sparks = Emitter::default().rate(40.0).size([0.2]).color([vec4(0.0, 0.0, 8.0, 1.0)]);
        studio.attach(sparks.softness(if has_glass { 0.1 } else { 0.0 }), vec3(0.0, 0.2, 1.0))?;
        draw(&mut studio, low)?;
        studio.engine.advance(0.5);
        assert!(draw(&mut studio, low)?.picture != without_attachment.picture);

        studio.engine.find_pass_mut::<passes::Fog>()?.density = 0.05;
        let originals = all_pins.iter().map(|&pins| draw(&mut studio, pins)).collect::<Result<Vec<_>>>()?;
        assert_eq!(logged_warnings(), [""; 0], "MSAA is in effect where it is pinned");
        replace_all_with_copies(&mut studio.engine)?;
        studio.engine.find_pass_mut::<copies::Fog>()?.density = 0.05;
        for (&pins, original) in all_pins.iter().zip(originals) {
            let copy = draw(&mut studio, pins)?;
            assert_eq!(copy.cost, original.cost, "{pins:?}");
            assert!(copy.picture == original.picture, "{pins:?}");
        }
        assert_eq!(logged_warnings(), [""; 0]);
    }
    Ok(())
}

/// Notes its place whenever it is planned.
struct Witness(Place, Rc<RefCell<Vec<Place>>>);

impl Pass for Witness {
    type State = ();

    fn create(&self, _gpu: &Gpu) -> Result<(), RenderError> {
        Ok(())
    }

    fn needs(&self, (): &()) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (): &'f (), _view: &mut View<'f>) -> Result<(), RenderError> {
        self.1.borrow_mut().push(self.0);
        Ok(())
    }
}

#[test]
fn each_role_lies_in_its_stage_before_the_passes_that_a_game_adds_there() -> Result {
    use Stage::*;
    let (mut studio, planned) = (Studio::new()?, Rc::new(RefCell::new(Vec::new())));
    let mut expected = Vec::new();
    for stage in [
        Once,
        Shadows,
        GBuffer,
        Occlusion,
        Lighting,
        Sky,
        Forward,
        HdrPost,
        ToneMap,
        DisplayPost,
        Overlay,
        Hud,
    ] {
        expected.extend(ROLES.into_iter().filter(|role| role.stage() == stage).map(Place::Before));
        expected.push(stage.into());
    }
    for &place in expected.iter().rev() {
        studio.engine.add_pass(place, Witness(place, planned.clone()))?;
    }
    studio.render(4)?;
    assert_eq!(*planned.borrow(), expected);
    assert_eq!(Bloom::default().place(), Role::Bloom.into());
    Ok(())
}

#[test]
fn a_replacement_follows_the_switch_of_its_role() -> Result {
    let (mut studio, planned) = (Studio::new()?, Rc::new(RefCell::new(Vec::new())));
    studio
        .engine
        .add_pass(Role::AmbientOcclusion, Witness(Role::AmbientOcclusion.into(), planned.clone()))?;
    for (quality, runs) in [(Quality::High, 1), (Quality::Low, 0)] {
        studio.engine.renderer_mut().set_quality(quality);
        studio.render(4)?;
        assert_eq!(planned.take().len(), runs, "{quality:?}");
    }
    Ok(())
}

#[test]
fn adding_the_built_in_taa_switches_it_on_until_it_is_handed_back() -> Result {
    let mut studio = Studio::new()?;
    studio.follow_presets();
    assert_eq!(studio.engine.renderer().settings().smoothing, Smoothing::Edge);
    studio.engine.add_built_in(passes::TemporalAntiAliasing::default())?;
    assert_eq!(studio.engine.renderer().settings().smoothing, Smoothing::Temporal);
    studio.engine.renderer_mut().passes_mut().follow_settings::<passes::TemporalAntiAliasing>();
    assert_eq!(studio.engine.renderer().settings().smoothing, Smoothing::Edge);
    Ok(())
}

#[test]
fn a_sorted_pass_that_ignores_the_queue_is_warned_of() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_pass(Role::ForwardSorted, Witness(Role::ForwardSorted.into(), Rc::default()))?;
    studio.attach(line(), Vec3::ZERO)?;
    studio.render(4)?;
    assert!(logged_warnings().concat().contains("does not draw `View::take_sorted`"));
    Ok(())
}

#[test]
fn no_preset_and_no_governor_switches_on_what_a_game_has_switched_off() -> Result {
    let mut studio = busy_studio(false)?;
    studio.engine.renderer_mut().pins.shadow_map_size = Some(256);
    let passes = studio.engine.renderer_mut().passes_mut();
    passes.switch::<AmbientOcclusion>(false);
    passes.switch::<Bloom>(false);
    passes.switch::<Shadows>(false);
    let before = studio.screenshot()?;
    for quality in [Quality::Low, Quality::High] {
        studio.engine.renderer_mut().set_quality(quality);
    }
    assert!(studio.screenshot()? == before);

    let frame_time = Duration::from_millis(16);
    studio.engine.set_governor(Some(Governor::within(frame_time, Quality::Medium..=Quality::Medium)));
    let settings = studio.engine.renderer().settings();
    assert_eq!((settings.quality, settings.shadow_map_size), (Quality::Medium, 256));
    assert!(!settings.ambient_occlusion && !settings.bloom && !settings.shadows);
    studio.engine.set_governor(None);
    assert_eq!(studio.engine.renderer().quality(), Quality::High, "the governor has written into nothing");
    assert!(studio.screenshot()? == before);
    Ok(())
}

#[test]
fn the_governors_scale_spares_a_games_own_textures() -> Result {
    let mut studio = busy_studio(false)?;
    let sharp = studio.render(64)?.pixels;
    let renderer = studio.engine.renderer_mut();
    renderer.throttle = Some(engine_core::render::Throttle { quality: renderer.quality(), scale: 0.5 });
    assert!(studio.render(64)?.pixels == sharp);
    Ok(())
}
