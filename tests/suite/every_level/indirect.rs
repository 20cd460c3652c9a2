//! Indirect light, reflections, soft shadows and exposure, against values that are worked out here. `rooms` has the slower tests.

use std::f32::consts::PI;

use engine_core::{
    effects::{AutoExposure, Reflections, Size, Sprite},
    prelude::*,
    scene::{AlphaMode, ColorSpace, Image, Texture, TextureRole},
};

use crate::support::{
    Result, Studio, assert_near, chalk,
    room::{Wall, path_traced},
};

#[test]
fn a_closed_room_with_a_glowing_ceiling_and_a_red_wall_has_a_path_tracers_light() -> Result {
    let (mut studio, mut walls) = (Studio::with_indirect_light()?, [Wall::WHITE; 6]);
    walls[1].glow = Vec3::ONE;
    let nodes = studio.add_room(&walls, Quat::IDENTITY)?;
    // The colour comes from a texture, whose bytes are linear.
    walls[3].albedo = vec3(0.8, 0.2, 0.2);
    let scene = studio.scene();
    let red =
        scene.add_texture(Texture::new(Image::rgba8(4, 4, |_, _| [204, 51, 51, 255])?, ColorSpace::Linear));
    let material = scene.renderable(nodes[3])?.unwrap().material;
    scene.set_material(material, chalk().texture(TextureRole::BaseColor, red))?;
    scene.ambient = Vec3::splat(30.0);

    studio.render_settled(8)?;
    let points = [
        (Vec3::NEG_Z, Vec3::Z),
        (vec3(-0.7, -0.3, -1.0), Vec3::Z),
        (vec3(0.4, -1.0, -0.5), Vec3::Y),
        (vec3(1.0, 0.2, -0.4), Vec3::NEG_X),
    ];
    let expected = points.map(|(point, normal)| path_traced(&walls, point, normal) * Wall::WHITE.albedo);
    assert!(expected[1].x > 1.5 * expected[1].y, "the red wall's colour bleeds");
    studio.on_both_paths(64, |picture, path| {
        for ((point, _), expected) in points.into_iter().zip(expected) {
            assert_near(picture.showing(point), expected, 0.08, (point, path));
        }
    })?;

    let mut veil = chalk().alpha_mode(AlphaMode::Blend);
    veil.base_color.w = 0.5;
    studio.add_card(0.3, veil, Vec3::ZERO)?;
    let both = (path_traced(&walls, Vec3::ZERO, Vec3::Z) + expected[0]) / 2.0;
    assert_near(studio.render(33)?.center(), both, 0.08, "a blended card");
    Ok(())
}

#[test]
fn a_mirror_shows_what_stands_on_it_in_place_of_the_sky() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_pass(Stage::Sky, Reflections::default())?;
    studio.scene().ambient = Vec3::Z;
    studio.add(Mesh::plane(8.0), Material::metal(Vec3::ONE, 0.0), Vec3::ZERO)?;
    studio.add_card(1.0, Material::unlit(vec3(2.0, 1.0, 0.0)), Vec3::Y * 0.5)?;
    studio.look(Camera::perspective(0.9, 0.1), vec3(0.0, 1.0, 3.0), Vec3::ZERO)?;
    studio.on_both_paths(128, |picture, path| {
        assert_near(picture.showing(vec3(0.2, -0.5, 0.0)), vec3(2.0, 1.0, 0.0), 0.02, path);
        assert_near(picture.showing(vec3(0.9, -0.5, 0.0)), Vec3::Z, 0.02, path);
        assert_near(picture.showing(vec3(0.0, -1.25, 0.0)), Vec3::Z, 0.02, path);
    })
}

/// The share of a disc that lies beyond a line, which is so many radii past its middle.
fn share_of_disc(radii: f32) -> f32 {
    let x = radii.clamp(-1.0, 1.0);
    0.5 + (x * (1.0 - x * x).sqrt() + x.asin()) / PI
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_looks_from_it() -> Result {
    for (height, is_sun) in [(0.5, true), (2.0, true), (2.0, false)] {
        let mut studio = Studio::new()?;
        studio.add_card(4.0, chalk(), Vec3::ZERO)?;
        let blocker = studio.add_card(2.0, chalk(), vec3(-1.0, 0.0, height))?;
        studio.scene().set_appearance(blocker, Appearance::default().shadow_only(true))?;
        let (light, radius) = if is_sun {
            (Light::directional(PI).size(0.1), 0.05 * height)
        } else {
            (Light::spot(64.0 * PI, 0.3, 0.3).casts_shadow(true).size(0.6), 0.3 * height / (8.0 - height))
        };
        studio.scene().add(Node::light(light).at(Vec3::Z * 8.0))?;
        let picture = studio.render(256)?;
        for x in [-0.2, -0.06, -0.012, 0.012, 0.06, 0.2] {
            let column = (128.0 * (1.0 + x)) as u32;
            let lit = (96..160).map(|row| picture.at(column, row).x).sum::<f32>() / 64.0;
            let expected = share_of_disc(((column as f32 + 0.5) / 128.0 - 1.0) / radius);
            assert!(
                (lit - expected).abs() < 0.1,
                "{light:?}, {height} m up: {lit} at {x}, and not {expected}"
            );
        }
    }
    Ok(())
}

#[test]
fn exposure_adapts_at_its_speed_and_within_its_limits() -> Result {
    let (mut studio, mut exposure) = (Studio::new()?, AutoExposure::default());
    (exposure.limits, exposure.speed, exposure.grey) = ([-3.0, 5.0], 2.0, 0.25);
    studio.engine.add_pass(Stage::HdrPost, exposure)?;
    studio.add_card(4.0, chalk(), Vec3::ZERO)?;
    let mut shown = |ambient: f32, seconds: f32| {
        studio.scene().ambient = Vec3::splat(ambient);
        studio.scene().advance(seconds);
        anyhow::Ok(studio.render(33)?.center())
    };
    assert_near(shown(1.0, 0.0)?, Vec3::splat(0.25), 0.02, "the first frame has adapted");
    assert_near(shown(1.0 / 64.0, 0.0)?, Vec3::splat(0.25 / 64.0), 0.02, "no time has passed");
    assert_near(shown(1.0 / 64.0, 1.0)?, Vec3::splat(0.25 / 16.0), 0.02, "two stops in a second");
    assert_near(shown(1.0 / 64.0, 20.0)?, Vec3::splat(0.25), 0.02, "it arrives");
    assert_near(shown(1.0 / 512.0, 20.0)?, Vec3::splat(1.0 / 16.0), 0.02, "five stops at most");
    assert_near(shown(16.0, 20.0)?, Vec3::splat(2.0), 0.02, "three stops less at most");
    // To half a second before the shaders' clock starts again.
    [3000.0, 3000.0, 1038.5].into_iter().try_for_each(|seconds| shown(1.0, seconds).map(drop))?;
    assert_near(shown(1.0 / 64.0, 1.0)?, Vec3::splat(0.25 / 16.0), 0.02, "two stops as the clock wraps");
    Ok(())
}

#[test]
fn exposure_ignores_a_black_background_and_lets_a_game_sleep_once_it_has_adapted() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_built_in(AutoExposure::default())?;
    studio.add_card(0.5, chalk(), Vec3::ZERO)?;
    let black_sky = Environment::equirectangular(Image::hdr(8, 4, |_, _| [0.0; 3])?);
    for (sky, ambient) in [(None, 4.0), (Some(black_sky), 0.01)] {
        (studio.scene().environment, studio.scene().ambient) = (sky, Vec3::splat(ambient));
        let mut frames = 0;
        while frames == 0 || studio.engine.next_frame_in().is_some() {
            // The second change is of 8.6 stops, which take under 5 s at 3 a second.
            assert!(frames < 60, "it never sleeps");
            // No time passes in the frame that wakes a game.
            studio.scene().advance(if frames == 0 { 0.0 } else { 0.25 });
            studio.render(33)?;
            frames += 1;
        }
        assert_near(studio.render(33)?.center(), Vec3::splat(0.25), 0.01, ambient);
    }
    Ok(())
}

#[test]
fn exposure_leaves_a_sprite_and_a_flash_as_they_are() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.add_built_in(AutoExposure::default())?;
    studio.add_card(4.0, chalk(), Vec3::NEG_Z)?;
    let black = studio.add_card(0.25, Material::unlit(Vec3::ZERO), Vec3::X * 0.5)?;
    studio.scene().set_appearance(black, Appearance::default().flash(Vec3::splat(0.2)))?;
    studio.attach(Sprite::new(Size::Metres(0.25)).color(vec4(0.2, 0.2, 0.2, 1.0)), Vec3::ZERO)?;
    for ambient in [0.02, 10.0] {
        studio.scene().ambient = Vec3::splat(ambient);
        let picture = studio.screenshot()?;
        // 0.2 is 124 in sRGB.
        assert!(
            [32, 48].iter().all(|&x| picture[(x, 32)][0].abs_diff(124) <= 2),
            "{ambient}: {:?}",
            picture[(32, 32)]
        );
    }
    studio.engine.renderer_mut().passes_mut().switch::<AutoExposure>(false);
    assert_eq!(studio.screenshot()?[(32, 32)][0], 124, "once it is switched off");
    Ok(())
}
