//! Indirect light that stays out, that follows a game, and that rests. These take long, so one device runs them.

use engine_core::{
    effects::{AutoExposure, IndirectLight, Reflections},
    prelude::*,
    scene::{Bounds, ColorSpace, CustomMaterial, Sides, Texture, TextureRole, UvSet},
};

use crate::support::{
    Hdr, Result, Studio, assert_near, chalk, frames_until_done,
    room::{Wall, path_traced},
};

/// One step of 8-bit sRGB at middle grey, as a share of its light.
const SRGB_STEP: f32 = 0.018;

fn brightest(picture: &Hdr) -> f32 {
    picture.pixels.iter().map(|pixel| pixel.truncate().max_element()).fold(0.0, f32::max)
}

fn mean(picture: &Hdr) -> f32 {
    picture.pixels.iter().map(|pixel| pixel.y).sum::<f32>() / picture.pixels.len() as f32
}

#[test]
fn no_light_leaks_into_a_sealed_room_however_it_is_turned() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.scene().ambient = Vec3::ONE;
    studio.add(Mesh::plane(7.0), chalk(), Vec3::NEG_Y * 1.9)?;
    studio.add(Mesh::sphere(0.2, 16, 8), Material::metal(Vec3::ONE, 0.6), Vec3::ZERO)?;
    for turn in
        [Quat::IDENTITY, Quat::from_rotation_y(0.5), Quat::from_rotation_y(0.8) * Quat::from_rotation_x(0.3)]
    {
        let walls = studio.add_room(&[Wall::WHITE; 6], turn)?;
        for eye in [vec3(0.5, 0.4, 0.6), vec3(-0.5, -0.4, -0.6)] {
            studio.look(Camera::perspective(2.0, 0.02), eye, Vec3::ZERO)?;
            let leak = brightest(&studio.render_settled(96)?);
            assert!(leak < 0.01, "{leak} of the light outside shows, at {turn} from {eye}");
        }
        walls.into_iter().try_for_each(|wall| studio.scene().remove(wall))?;
    }
    Ok(())
}

#[test]
fn a_hut_with_walls_of_no_thickness_on_wide_ground_stays_dark_with_the_fewest_probes() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.engine.find_pass_mut::<IndirectLight>()?.probes = 512;
    studio.scene().ambient = Vec3::ONE;
    studio.add(Mesh::plane(100.0), chalk(), Vec3::NEG_Y)?;
    let hut = Transform::at(Vec3::NEG_Y * 0.05).rotated(Quat::from_rotation_y(0.4));
    studio.add(Mesh::cuboid(vec3(3.0, 2.2, 3.0)), Wall::WHITE.material().sides(Sides::Both), hut)?;
    let leak = brightest(&studio.render_settled(64)?);
    assert!(leak < 0.01, "{leak} of the sky shows");
    Ok(())
}

#[test]
fn a_yard_inside_a_box_that_faces_outwards_has_the_sky() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.scene().ambient = Vec3::ONE;
    studio.add(Mesh::cuboid(Vec3::splat(8.0)), Wall::WHITE.material(), Vec3::ZERO)?;
    studio.add(Mesh::plane(4.0), chalk(), Vec3::NEG_Y)?;
    studio.look(Camera::perspective(0.5, 0.02), Vec3::Z, Vec3::NEG_Y)?;
    assert_near(studio.render_settled(33)?.center(), Vec3::ONE, 0.05, "white ground under a white sky");
    Ok(())
}

#[test]
fn probes_inside_a_ball_do_not_light_the_floor_that_it_rests_on() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.add(Mesh::cuboid(vec3(1.4, 0.1, 1.4)), chalk(), Vec3::NEG_Y * 0.05)?;
    studio.add(Mesh::sphere(0.4, 32, 16), chalk(), Vec3::Y * 0.4)?;
    // The only light is sealed in the ball.
    studio.add(Mesh::sphere(0.08, 8, 8), Material::unlit(Vec3::splat(20.0)), Vec3::Y * 0.4)?;
    studio.look(Camera::perspective(0.4, 0.1), vec3(1.0, 0.9, 2.5), Vec3::Y * 0.1)?;
    for spacing in [0.2, 0.19] {
        studio.engine.find_pass_mut::<IndirectLight>()?.spacing = Some(spacing);
        let leak = brightest(&studio.render_settled(96)?);
        assert!(leak < 1e-4, "{leak} shows with probes {spacing} m apart");
    }
    Ok(())
}

#[test]
fn a_screen_that_a_pane_draws_lights_the_room_as_its_picture_changes() -> Result {
    let (mut studio, wall) =
        (Studio::with_indirect_light()?, Wall { albedo: Vec3::splat(0.5), glow: Vec3::splat(0.5) });
    let feed = studio.scene().add_texture(Texture::target(8, 8)?);
    let screens = wall.material().sides(Sides::Back).texture(TextureRole::Emissive, feed);
    studio.add(Mesh::cuboid(Vec3::splat(2.0)), screens, Vec3::ZERO)?;
    let of_background = studio.scene().add(Node::camera(Camera::perspective(0.8, 0.1).layers(Layers(0))))?;
    let panes = [Pane::texture(of_background, feed), Pane::new(studio.camera)];
    studio.engine.set_panes(panes);
    studio.engine.resize(16, 16);
    // Where every wall glows alike and bounces half, light is twice the glow. 0.4 is 170 in sRGB.
    for (background, expected) in [(0.0, 0), (0.4, 170)] {
        studio.scene().background = Background::Color(Vec3::splat(background));
        let found = studio.screenshot()?[(8, 8)][1];
        assert!(found.abs_diff(expected) <= 5, "{found}, not {expected}");
    }
    Ok(())
}

#[test]
fn no_light_leaks_out_of_one() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.add_room(&[Wall::WHITE; 6], Quat::from_rotation_y(0.5))?;
    studio.add(Mesh::plane(6.0), chalk(), Vec3::NEG_Y * 0.99)?;
    studio.add(Mesh::sphere(0.5, 16, 8), Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    studio.look(Camera::perspective(1.0, 0.1), vec3(2.5, 2.0, 3.0), Vec3::ZERO)?;
    let leak = brightest(&studio.render_settled(96)?);
    assert!(leak < 0.01, "{leak} of the light inside shows");
    Ok(())
}

#[test]
fn a_lamp_with_no_shadows_bounces_from_within_its_fixture_and_not_from_behind_a_wall() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.add_room(&[Wall::WHITE; 6], Quat::IDENTITY)?;
    let lamp = studio.add(Mesh::sphere(0.05, 8, 8), chalk(), Vec3::NEG_Z * 3.0)?;
    studio.scene().set_light(lamp, Light::point(1.0))?;
    // The back wall faces away from the lamp, so it shows only bounces.
    assert!(studio.render_settled(33)?.center().x < 1e-4);

    // All of its 4 pi lumens fall on 24 square metres, and 0.75 of them bounce again and again.
    studio.scene().set_translation(lamp, Vec3::X * 0.2)?;
    let (direct, bounced) = (1.04_f32.powf(-1.5), 4.0 * std::f32::consts::PI / 24.0 * 0.75 / 0.25);
    let expected = (direct + bounced) * 0.75 / std::f32::consts::PI;
    let found = studio.render_settled(33)?.center().x;
    assert!((found / expected - 1.0).abs() < 0.1, "{found}, not {expected}");
    Ok(())
}

#[test]
fn a_hundred_dim_lamps_bounce_as_much_as_one_bright_one() -> Result {
    let bounced = |count: u16| -> Result<f32> {
        let mut studio = Studio::with_indirect_light()?;
        studio.add_room(&[Wall::WHITE; 6], Quat::IDENTITY)?;
        for _ in 0..count {
            // They shine away from the back wall, which then shows only bounces.
            let lamp = Node::light(Light::spot(1.0 / f32::from(count), 0.8, 1.0));
            studio.scene().add(lamp.at(Transform::at(Vec3::ZERO).looking_along(Vec3::Z)))?;
        }
        Ok(studio.render_settled(33)?.center().x)
    };
    let (one, hundred) = (bounced(1)?, bounced(100)?);
    assert!(one > 0.02 && (hundred / one - 1.0).abs() < 0.05, "{hundred}, not {one}");
    Ok(())
}

#[test]
fn a_wall_bounces_its_own_cell_of_a_palette() -> Result {
    for (side, cell) in [(256, 100), (8, 3)] {
        let mut studio = Studio::with_indirect_light()?;
        studio.add_room(&[Wall::WHITE; 6], Quat::IDENTITY)?;
        let texel = |x, y| if [x, y] == [cell; 2] { [255, 0, 0, 255] } else { [0, 255, 0, 255] };
        let palette = studio.add_texture([side; 2], ColorSpace::Srgb, texel)?;
        let mesh = Mesh::plane(1.9)
            .with_uvs(UvSet::First, vec![Vec2::splat((cell as f32 + 0.5) / side as f32); 4])?;
        studio.add(
            mesh,
            Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, palette),
            Vec3::NEG_Y * 0.98,
        )?;
        let wall = studio.render_settled(33)?.center();
        assert!(wall.x > 0.1 && wall.y < 0.001, "{side}: {wall}");
    }
    Ok(())
}

#[test]
fn light_follows_a_mesh_that_is_replaced_twice_and_outlasts_a_new_pixel_error() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.scene().ambient = Vec3::ONE;
    studio.engine.renderer_mut().levels_of_detail = Some(engine_core::render::LevelsOfDetail::generated());
    let roof = studio.add_room(&[Wall::WHITE; 6], Quat::IDENTITY)?[1];
    let id = studio.scene().renderable(roof)?.unwrap().mesh;
    let whole = studio.scene().mesh(id)?.clone();
    studio.render_settled(33)?;
    studio.scene().set_mesh(id, Mesh::cuboid(Vec3::splat(0.01)))?;
    let open = studio.render_settled(33)?.center().x;
    assert!(open > 0.1, "{open}");
    studio.scene().set_mesh(id, whole)?;
    assert!(studio.render_settled(33)?.center().x < 0.01);
    studio.engine.renderer_mut().levels_of_detail =
        Some(engine_core::render::LevelsOfDetail::generated().pixel_error(3.0));
    assert!(studio.render(33)?.center().x < 0.01);
    Ok(())
}

/// The back wall in each of some frames, against its final light.
fn assert_follows_within_a_second(studio: &mut Studio, what: &str) -> Result<f32> {
    let frames = (0..90).map(|_| Ok(mean(&studio.render(16)?))).collect::<Result<Vec<_>>>()?;
    let last = mean(&studio.render_settled(16)?);
    for (frame, pair) in frames.windows(2).enumerate().skip(59) {
        assert!(
            (pair[0] / last - 1.0).abs() < 0.1,
            "{what}: {} in frame {frame}, and at last {last}",
            pair[0]
        );
        assert!(
            (pair[1] - pair[0]).abs() < SRGB_STEP * last,
            "{what}: it flickers by {pair:?} in frame {frame}"
        );
    }
    Ok(last)
}

#[test]
fn light_follows_a_door_and_a_lamp_and_then_rests() -> Result {
    let (mut studio, mut walls) = (Studio::with_indirect_light()?, [Wall::WHITE; 6]);
    studio.engine.find_pass_mut::<IndirectLight>()?.volume =
        Some(Bounds { min: Vec3::splat(-1.1), max: Vec3::splat(1.1) });
    let door = studio.add_room(&walls, Quat::IDENTITY)?[0];
    studio.scene().ambient = Vec3::ONE;
    studio.look(Camera::perspective(0.2, 0.02), Vec3::Z * 0.9, Vec3::ZERO)?;
    assert!(brightest(&studio.render_settled(16)?) < 0.002);

    // Slid away, it leaves the sky in its place.
    studio.scene().set_translation(door, vec3(1.02, 2.1, 0.0))?;
    walls[0] = Wall { albedo: Vec3::ZERO, glow: Vec3::ONE };
    let open = assert_follows_within_a_second(&mut studio, "the door")?;
    assert_near(
        Vec3::splat(open),
        path_traced(&walls, Vec3::NEG_Z, Vec3::Z) * Wall::WHITE.albedo,
        0.08,
        "the open door",
    );

    // It is behind the camera, and points away.
    let lamp = Node::light(Light::spot(8.0, 0.6, 0.7).casts_shadow(true));
    let lamp = studio.scene().add(lamp.at(Transform::IDENTITY.looking_along(Vec3::Z)))?;
    assert!(assert_follows_within_a_second(&mut studio, "the lamp")? > 1.5 * open);
    studio.scene().set_visible(lamp, false)?;
    assert_near(
        Vec3::splat(assert_follows_within_a_second(&mut studio, "no lamp")?),
        Vec3::splat(open),
        0.03,
        "the lamp is off",
    );

    let resting = studio.render(16)?.frame.work;
    assert!(studio.engine.renderer().is_settled());
    studio.engine.renderer_mut().passes_mut().switch::<IndirectLight>(false);
    studio.render(16)?;
    let without = studio.render(16)?.frame.work;
    assert_eq!((resting.passes, resting.draws), (without.passes, without.draws));
    Ok(())
}

#[test]
fn probes_follow_the_camera_along_a_hall_far_from_the_centre() -> Result {
    const START: Vec3 = Vec3::new(3000.0, 0.0, 0.0);
    let mut studio = Studio::with_indirect_light()?;
    // Where every wall glows alike, light is the same everywhere: a half, and half of that, and so on.
    let wall = Wall { albedo: Vec3::splat(0.5), glow: Vec3::splat(0.5) };
    studio.add(Mesh::cuboid(vec3(100.0, 4.0, 6.0)), wall.material().sides(Sides::Back), START)?;
    studio.scene().ambient = Vec3::splat(50.0);
    let code = "import engine::{point::Point, surface::Surface};
        fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface { var out = found; out.base_color.r = 0.5; return out; }";
    let mut custom = chalk();
    custom.custom = Some(CustomMaterial::new("halved.wesl", code));
    let card = studio.add_card(0.2, custom, START)?;
    for step in 0..60_u8 {
        let eye = START + Vec3::X * (f32::from(step) * 0.3 - 30.0);
        studio.look(Camera::perspective(1.5, 0.05), eye, eye - Vec3::Z)?;
        studio.scene().set_translation(card, eye - Vec3::Z)?;
        let picture = if step == 0 { studio.render_settled(33)? } else { studio.render(33)? };
        assert!(brightest(&picture) < 1.1, "the sky shows in step {step}");
        assert_near(picture.at(4, 16), Vec3::ONE, 0.1, ("the wall", step));
        assert_near(picture.center(), vec3(0.5, 1.0, 1.0), 0.15, ("the card", step));
    }
    Ok(())
}

#[test]
fn a_hut_on_a_plain_keeps_its_light_while_the_world_changes() -> Result {
    let mut studio = Studio::with_indirect_light()?;
    studio.engine.find_pass_mut::<IndirectLight>()?.probes = 2048;
    studio.scene().ambient = Vec3::splat(50.0);
    studio.add(Mesh::plane(200.0), chalk(), Vec3::NEG_Y * 1.1)?;
    studio.add_room(&[Wall { albedo: Vec3::splat(0.5), glow: Vec3::splat(0.5) }; 6], Quat::IDENTITY)?;
    let flag = studio.add_card(1.0, chalk(), Vec3::X * 3.0)?;
    let cloth = studio.scene().renderable(flag)?.unwrap().mesh;
    let frames = |studio: &mut Studio, count: u8, is_lit: bool| {
        for _ in 0..count {
            studio.scene().set_mesh(cloth, Mesh::quad(1.0))?;
            let picture = studio.render(17)?;
            assert!(!is_lit || brightest(&picture) < 1.2, "the sky shows: {}", brightest(&picture));
        }
        anyhow::Ok(())
    };
    frames(&mut studio, 200, false)?;
    assert_near(studio.render(17)?.center(), Vec3::ONE, 0.1, "though a mesh is replaced in every frame");
    // The probes are laid out anew for it.
    studio.add(Mesh::plane(200.0), chalk(), vec3(200.0, -1.1, 0.0))?;
    frames(&mut studio, 150, true)
}

#[test]
fn starting_waits_for_no_pipeline_and_uploads_a_little_in_each_frame() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().ambient = Vec3::ONE;
    studio.add(Mesh::sphere(0.9, 200, 100), chalk(), Vec3::ZERO)?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    frames_until_done(&mut studio.engine)?;
    let mut light = IndirectLight::default();
    light.probes = 512;
    studio.engine.add_pass(Stage::Shadows, light)?;
    let mut frames = frames_until_done(&mut studio.engine)?;
    while !studio.engine.renderer().is_settled() {
        assert!(frames.len() < 200, "it never settles");
        frames.extend(studio.engine.render()?);
    }
    // Its 40,000 triangles take 2.3 MB.
    assert!(frames.len() > 10);
    assert!(
        frames
            .iter()
            .all(|frame| frame.work.compilations_waited_for == 0 && frame.work.bytes_uploaded < 400_000)
    );
    assert_near(studio.render(33)?.center(), Vec3::ONE, 0.03, "a white ball under a white sky");
    Ok(())
}

#[test]
fn bad_settings_are_refused_by_name() -> Result {
    fn refusal<P: Pass + Default>(stage: Stage, spoil: fn(&mut P)) -> Result<String> {
        let (mut studio, mut pass) = (Studio::new()?, P::default());
        spoil(&mut pass);
        studio.engine.add_pass(stage, pass)?;
        Ok(studio.engine.render().unwrap_err().to_string())
    }
    let of_light = |spoil| refusal::<IndirectLight>(Stage::Shadows, spoil);
    assert!(of_light(|light| light.spacing = Some(f32::NAN))?.contains("spacing"));
    assert!(of_light(|light| light.volume = Some(Bounds::EMPTY))?.contains("volume"));
    assert!(of_light(|light| light.probes = 0)?.contains("probes"));
    assert!(of_light(|light| light.rays = Some(0))?.contains("rays"));
    assert!(refusal::<Reflections>(Stage::Sky, |pass| pass.steps = Some(0))?.contains("steps"));
    assert!(refusal::<AutoExposure>(Stage::HdrPost, |pass| pass.limits = [1.0, 0.0])?.contains("limits"));
    let error = Scene::default().add(Node::light(Light::point(1.0).size(-1.0))).unwrap_err();
    assert!(error.to_string().contains("size"));
    Ok(())
}
