//! Motion vectors, and TAA.

use std::time::Duration;

use engine_core::{
    glam::Affine3A,
    prelude::*,
    render::{Needs, Settings, Smoothing, passes::TemporalAntiAliasing},
    scene::{
        AlphaMode, ColorSpace, CustomMaterial, Filter, Image, Influences, MorphTarget, Sampling, Skin,
        Texture, TextureRole, TextureSlot,
    },
};

use crate::support::{Result, Studio, assert_near, chalk, logged_warnings};

/// Shows each pixel's way back in metres of the studio's picture, to the right and up, and its unrest.
struct ShowMotion;

impl Pass for ShowMotion {
    type State = PipelineDesc;

    fn create(&self, _: &Gpu) -> Result<PipelineDesc, RenderError> {
        let text = "import engine::{fullscreen::{Fullscreen, fullscreen_vertex}, motion::motion_at};
            @vertex fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen { return fullscreen_vertex(index); }
            @fragment fn fragment(in: Fullscreen) -> @location(0) vec4f {
                let motion = motion_at(vec2u(in.position.xy));
                return vec4f(motion.offset * vec2f(2.0, -2.0), motion.unrest, 1.0);
            }";
        Ok(PipelineDesc::new(Shader::new("show motion", text)))
    }

    fn needs(&self, _: &PipelineDesc) -> Needs {
        Needs::NOTHING.jitter()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<(), RenderError> {
        let color = view.color();
        view.render("show motion").read_motion().target(color).fullscreen(desc.clone())
    }
}

#[test]
fn motion_vectors_lead_back_for_every_way_of_moving() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_pass(Stage::DisplayPost, ShowMotion)?;
    let places = [-0.75, -0.45, -0.15, 0.15, 0.45, 0.75].map(|y| Vec3::Y * y);
    let (card, influence) = (Mesh::quad(0.25), Influences { joints: [0; 4], weights: [1.0, 0.0, 0.0, 0.0] });
    let drift = "import engine::{camera::camera, point::Point};
        fn displace(at: Point, parameters: Parameters) -> Point { var moved = at; moved.position.x += camera.seconds * 0.04; return moved; }";
    studio.add(card.clone(), chalk(), places[0])?;
    let moved = studio.add(card.clone(), chalk(), places[1])?;
    let skinned = studio.add(card.clone().with_influences(vec![vec![influence; 4]])?, chalk(), Vec3::ZERO)?;
    let morphed = studio.add(
        card.clone().with_morph_targets(vec![MorphTarget::new(vec![Vec3::X; 4])])?,
        chalk(),
        places[3],
    )?;
    studio.add(card.clone(), chalk().custom(CustomMaterial::new("drift", drift).reach(1.0)), places[4])?;
    let smoke = studio.add(card, chalk().blended(0.25), places[5])?;
    let joint = studio.scene().add(Node::default().at(places[2]))?;
    studio.scene().set_skin(skinned, Skin::new([(joint, Affine3A::IDENTITY)]))?;
    studio.scene().set_morph_weights(morphed, &[0.0])?;
    studio.render(64)?;
    let camera = studio.camera;
    // The last step stands still.
    for (step, length) in [(1.0, 1.0), (2.0, 1.0), (2.0, 0.0)] {
        let scene = studio.scene();
        scene.set_translation(camera, vec3(0.0, 0.01 * step, 5.0))?;
        scene.set_translation(moved, places[1] + Vec3::X * 0.01 * step)?;
        scene.set_translation(joint, places[2] + Vec3::X * 0.02 * step)?;
        scene.set_morph_weights(morphed, &[0.03 * step])?;
        scene.set_translation(smoke, places[5] + Vec3::X * 0.01 * step)?;
        scene.advance(length);
        let picture = studio.render(64)?;
        for (place, [speed, unrest]) in places.into_iter().zip([
            [0.0, 0.0],
            [0.01, 0.0],
            [0.02, 0.0],
            [0.03, 0.0],
            [0.04, 0.0],
            [0.0, 0.25],
        ]) {
            assert_near(picture.showing(place), vec3(-speed, 0.01, unrest) * length, 0.01, (step, place));
        }
    }
    studio.scene().set_translation(camera, vec3(0.05, 0.0, 5.0))?;
    studio.engine.renderer_mut().cut();
    assert_near(studio.render(64)?.showing(places[0]), Vec3::ZERO, 0.0, "after a cut");
    Ok(())
}

#[test]
fn a_new_object_and_a_step_of_the_origin_are_no_motion() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_pass(Stage::DisplayPost, ShowMotion)?;
    let (camera, here) = (studio.camera, Vec3::X * 512.0);
    studio.scene().set_translation(camera, here + Vec3::Z * 5.0)?;
    studio.add_card(0.5, chalk(), here)?;
    let gone = studio.add_card(0.5, chalk(), here - Vec3::Y * 0.7)?;
    studio.render(64)?;
    studio.scene().remove(gone)?;
    studio.add_card(0.5, chalk(), here + Vec3::Y * 0.7)?;
    studio.scene().set_translation(camera, here + vec3(0.125, 0.0, 5.0))?;
    let picture = studio.render(64)?;
    for place in [here, here + Vec3::Y * 0.7] {
        assert_near(picture.showing(place), Vec3::X * 0.125, 0.01, place);
    }
    Ok(())
}

fn temporal_studio() -> Result<Studio> {
    let mut studio = Studio::new()?;
    let id = studio.engine.add_pass(Stage::DisplayPost, TemporalAntiAliasing::default())?;
    studio.engine.pass_mut(id)?.sharpness = 0.0;
    Ok(studio)
}

fn settle(studio: &mut Studio) -> Result<Vec<Vec4>> {
    for _ in 0..64 {
        let pixels = studio.render(64)?.pixels;
        if studio.engine.renderer().is_settled() {
            return Ok(pixels);
        }
    }
    anyhow::bail!("it never settled")
}

#[test]
fn wires_thinner_than_a_pixel_keep_their_light_at_every_preset_and_scale() -> Result {
    for (quality, scale) in [(Quality::High, 1.0), (Quality::Low, 1.0), (Quality::Low, 0.67)] {
        let mut studio = temporal_studio()?;
        studio.follow_presets();
        let renderer = studio.engine.renderer_mut();
        (renderer.path, renderer.scale, renderer.pins) =
            (None, scale, Settings::default().quality(quality).bloom(false));
        for wire in 0..6_u8 {
            let place =
                Transform::at(Vec3::X * (f32::from(wire) * 0.287 - 0.7)).scaled(vec3(0.3 / 32.0, 4.0, 1.0));
            studio.add(Mesh::quad(1.0), Material::unlit(Vec3::ONE), place)?;
        }
        let light: f32 = settle(&mut studio)?[32 * 64..][..64].iter().map(|pixel| pixel.x).sum();
        assert_near(Vec3::splat(light), Vec3::splat(6.0 * 0.3), 0.2, (quality, scale));
    }
    Ok(())
}

#[test]
fn half_of_the_scale_still_shows_stripes_that_its_own_pixels_cannot_hold() -> Result {
    let mut studio = temporal_studio()?;
    studio.engine.renderer_mut().scale = 0.5;
    let stripes = Image::rgba8(64, 64, |x, _| if x % 3 == 0 { [255; 4] } else { [0, 0, 0, 255] })?;
    let stripes = studio.scene().add_texture(Texture::new(stripes, ColorSpace::Linear));
    // The anisotropic filter of Mesa 22 spans the whole pixel, whatever the bias.
    let stripes = TextureSlot::from(stripes).sampling(Sampling::default().filters(
        Filter::Linear,
        Filter::Linear,
        Some(Filter::Nearest),
    ));
    studio.add_card(2.0, Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, stripes), Vec3::ZERO)?;
    let row = &settle(&mut studio)?[32 * 64..][3..60];
    for three in row.chunks(3) {
        assert!(three[0].x > 2.0 * three[1].x.max(three[2].x), "{three:?}");
    }
    Ok(())
}

#[test]
fn nothing_trails_behind_a_runner_a_spark_or_a_shadow() -> Result {
    let spark = Material::unlit(Vec3::X * 0.4).alpha_mode(AlphaMode::Additive);
    let unseen = Appearance::default().shadow_only(true);
    for (name, material, appearance) in [
        ("runner", Material::unlit(Vec3::X), Appearance::default()),
        ("spark", spark, Appearance::default()),
        ("shadow", chalk(), unseen),
    ] {
        let mut studio = temporal_studio()?;
        // A busy ground lets more of a history through the clip.
        let mut random = fastrand::Rng::with_seed(2);
        let grit: Vec<_> = (0..32 * 32).map(|_| random.u8(110..160)).collect();
        let grit = Image::rgba8(32, 32, |x, y| [grit[(y * 32 + x) as usize]; 4])?;
        let grit = studio.scene().add_texture(Texture::new(grit, ColorSpace::Linear));
        studio.add_card(2.0, chalk().texture(TextureRole::BaseColor, grit), Vec3::ZERO)?;
        studio.scene().add(Node::sun(Vec3::NEG_Z, std::f32::consts::PI))?;
        let clean = settle(&mut studio)?;
        let mover = studio.add_card(0.3, material, Vec3::Z)?;
        studio.scene().set_appearance(mover, appearance)?;
        let mut pixels = Vec::new();
        for step in 0..12_u8 {
            studio.scene().set_translation(mover, vec3(f32::from(step) * 0.1 - 0.6, 0.0, 1.0))?;
            pixels = studio.render(64)?.pixels;
        }
        // It now spans x from 43 to 53, and did from 40 a frame ago.
        let change = |x: usize| (pixels[32 * 64 + x] - clean[32 * 64 + x]).abs().max_element();
        let trail = (8..41).map(change).fold(0.0, f32::max);
        assert!(change(48) > 0.3 && trail < 0.06, "{name}: {} in it, and {trail} behind it", change(48));
    }
    Ok(())
}

#[test]
fn wires_do_not_hold_on_to_a_spark_that_has_crossed_them() -> Result {
    for scale in [1.0, 0.67] {
        let mut studio = temporal_studio()?;
        studio.engine.renderer_mut().scale = scale;
        for wire in 0..14_u8 {
            let place =
                Transform::at(Vec3::X * (f32::from(wire) * 0.137 - 0.9)).scaled(vec3(0.4 / 32.0, 4.0, 1.0));
            studio.add(Mesh::quad(1.0), Material::unlit(Vec3::ONE), place)?;
        }
        settle(&mut studio)?;
        let spark =
            studio.add_card(0.2, Material::unlit(Vec3::X).alpha_mode(AlphaMode::Additive), Vec3::Z)?;
        for step in 0..8_u8 {
            studio.scene().set_translation(spark, vec3(f32::from(step) * 0.2 - 0.8, 0.0, 1.0))?;
            let (pixels, left_edge) = (studio.render(64)?.pixels, 3 + usize::from(step) * 32 / 5);
            let redness = |x: usize| pixels[32 * 64 + x].x - pixels[32 * 64 + x].y;
            let trail = (0..left_edge - 3).map(redness).fold(0.0, f32::max);
            assert!(redness(left_edge + 3) > 0.5 && trail < 0.03, "at {scale}, step {step} leaves {trail}");
        }
    }
    Ok(())
}

#[test]
fn a_cut_and_another_camera_start_afresh() -> Result {
    let mut studio = temporal_studio()?;
    studio.add(
        Mesh::quad(1.0),
        Material::unlit(Vec3::ONE),
        Transform::IDENTITY.rotated(Quat::from_rotation_z(0.3)),
    )?;
    let first = studio.render(64)?.pixels;
    assert_ne!(settle(&mut studio)?, first);
    studio.engine.renderer_mut().cut();
    assert_eq!(studio.render(64)?.pixels, first);
    settle(&mut studio)?;
    let lens = studio.engine.scene().camera(studio.camera)?;
    studio.camera = studio.scene().add(Node::camera(lens).at(Vec3::Z * 5.0))?;
    assert_eq!(studio.render(64)?.pixels, first);
    Ok(())
}

#[test]
fn it_asks_for_frames_until_it_has_settled_and_again_after_any_change() -> Result {
    let mut studio = temporal_studio()?;
    let card = studio.add_card(1.0, chalk(), Vec3::ZERO)?;
    let sun = studio.scene().add(Node::sun(Vec3::NEG_Z, 1.0))?;
    let changes: [&dyn Fn(&mut Scene) -> Result; 5] = [
        &|_| Ok(()),
        &|scene| Ok(scene.set_translation(card, Vec3::X * 0.1)?),
        &|scene| Ok(scene.set_light(sun, Light::directional(2.0))?),
        &|scene| Ok(scene.set_appearance(card, Appearance::default().tint(Vec4::splat(0.5)))?),
        &|scene| Ok(scene.set_visible(card, false)?),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(studio.scene())?;
        let mut frames = 0;
        while frames == 0 || (frames < 40 && studio.engine.next_frame_in() == Some(Duration::ZERO)) {
            studio.engine.advance(0.016);
            frames += studio.engine.render()?.into_iter().count();
        }
        assert!((16..24).contains(&frames), "change {index} took {frames} frames");
    }
    Ok(())
}

#[test]
fn it_runs_only_where_a_game_has_asked_for_it() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(1.0, chalk(), Vec3::ZERO)?;
    studio.render(16)?;
    assert!(!studio.engine.renderer().is_temporal());
    studio.engine.renderer_mut().pins.smoothing = Some(Smoothing::Temporal);
    studio.render(16)?;
    assert!(studio.engine.renderer().is_temporal(), "the pin alone chooses it");
    assert_eq!(logged_warnings(), [""; 0]);
    studio.engine.add_pass(Stage::DisplayPost, TemporalAntiAliasing::default())?;
    for (smoothing, is_temporal) in
        [(None, true), (Some(Smoothing::Edge), false), (Some(Smoothing::Temporal), true)]
    {
        studio.engine.renderer_mut().pins.smoothing = smoothing;
        studio.render(16)?;
        assert_eq!(
            (studio.engine.renderer().is_temporal(), studio.engine.renderer().is_settled()),
            (is_temporal, !is_temporal)
        );
    }
    Ok(())
}
