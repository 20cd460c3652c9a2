//! Sprites, text and lines in the world, and a scene's texture in the HUD.

use engine_core::{
    effects::{Facing, Font, FontError, Overlay, Polyline, Size, Sprite, Text},
    egui,
    prelude::*,
    render::passes::{ToneCurve, ToneMap},
    scene::{ColorSpace, Texture},
};

use crate::support::{Hdr, PATHS, Result, Studio, assert_near, font_file, logged_warnings};

/// The share of a picture that its red would cover at 1.
fn red_share(picture: &Hdr) -> f32 {
    picture.pixels.iter().map(|pixel| pixel.x).sum::<f32>() / picture.pixels.len() as f32
}

#[test]
fn a_sprite_has_its_size_faces_as_it_is_told_and_is_hidden_by_walls() -> Result {
    let mut studio = Studio::new()?;
    // From 60 degrees above, at 5 m, where the picture spans 2 m.
    studio.look(
        Camera::perspective(2.0 * 0.2_f32.atan(), 0.1).exposure(7.0),
        vec3(0.0, 0.75_f32.sqrt(), 0.5) * 5.0,
        Vec3::ZERO,
    )?;
    let wide = studio.add_texture([8, 4], ColorSpace::Srgb, |_, _| [255; 4])?;
    let node = studio.attach(Sprite::new(Size::Metres(0.5)).texture(wide), Vec3::ZERO)?;
    let cases = [
        (Size::Metres(0.5), Facing::Camera, 0.125),
        (Size::Metres(0.5), Facing::Upright, 0.0625),
        (Size::Screen(0.125), Facing::Camera, 0.03125),
    ];
    for (height, facing, share) in cases {
        let sprite = studio.engine.attached_mut::<Sprite>(node)?;
        (sprite.height, sprite.facing) = (height, facing);
        studio.on_both_paths(128, |picture, path| {
            assert!(
                (red_share(picture) / share - 1.0).abs() < 0.04,
                "{facing:?}, {path:?}: {}",
                red_share(picture)
            )
        })?;
    }
    studio.add(Mesh::plane(9.0), Material::unlit(Vec3::ZERO), Vec3::Y)?;
    assert_eq!(red_share(&studio.render(128)?), 0.0);
    studio.engine.attached_mut::<Sprite>(node)?.is_on_top = true;
    assert_eq!(red_share(&studio.render(128)?), 0.03125);
    assert!(studio.refusal(Sprite::new(Size::Screen(f32::NAN))).contains("height"));
    Ok(())
}

#[test]
fn sprites_of_one_texture_are_one_draw_from_far_to_near() -> Result {
    let mut studio = Studio::new()?;
    let without = studio.render(16)?.frame.work.draws;
    for index in (0..100_u8).rev() {
        let color = if index == 99 { vec4(1.0, 0.0, 0.0, 0.5) } else { vec4(0.0, 0.0, 1.0, 0.5) };
        studio.attach(Sprite::new(Size::Metres(1.0)).color(color), Vec3::Z * f32::from(index) / 50.0)?;
    }
    studio.render(16)?;
    let picture = studio.render(16)?;
    assert_near(picture.center(), vec3(0.5, 0.0, 0.5), 0.01, "blend");
    assert_eq!(picture.frame.work.draws, without + 1);
    Ok(())
}

#[test]
fn text_keeps_its_area_and_its_sharp_edges_at_any_size() -> Result {
    let (mut studio, font) = (Studio::new()?, Font::new(font_file("Hack"))?);
    // By its tables, Hack's letters are 1233 of 2048 wide, its lines 2384 high, and its minus sign 1057 by 170.
    assert!(font.measure("abc\r\nd").abs_diff_eq(vec2(3.0 * 1233.0, 2.0 * 2384.0) / 2048.0, 1e-4));
    let node = studio.attach(Text::new("\u{2212}", &font, Size::Screen(1.0)), Vec3::ZERO)?;
    for em in [0.25_f32, 1.5] {
        studio.engine.attached_mut::<Text>(node)?.size = Size::Screen(em);
        let picture = studio.render(256)?;
        let expected = 1057.0 * 170.0 * (em / 2048.0).powi(2);
        assert!(
            (red_share(&picture) / expected - 1.0).abs() < 0.05,
            "{em}: {} of {expected}",
            red_share(&picture)
        );
        assert!((0..256).filter(|&y| (0.02..0.98).contains(&picture.at(128, y).x)).count() <= 2, "{em}");
    }
    studio.add_card(2.0, Material::unlit(Vec3::ZERO), Vec3::Z)?;
    assert_eq!(red_share(&studio.render(64)?), 0.0);
    Ok(())
}

#[test]
fn text_is_kerned_shares_a_draw_outgrows_its_first_atlas_and_names_what_is_wrong() -> Result {
    let (mut studio, font) = (Studio::new()?, Font::new(font_file("Ubuntu-Light"))?);
    assert!(font.measure("AV").x < font.measure("A").x + font.measure("V").x - 0.02);
    let without = studio.render(64)?.frame.work.draws;
    studio.attach(Text::new("I", &font, Size::Screen(1.0)).border(vec4(0.0, 1.0, 0.0, 1.0)), Vec3::ZERO)?;
    let alone = studio.render(64)?;
    assert_eq!([32, 36, 44].map(|x| alone.at(x, 32).round()), [Vec3::ONE, Vec3::Y, Vec3::ZERO]);
    let many = String::from_iter(('!'..='~').chain('\u{c0}'..='\u{17e}').chain(['\u{4e16}']));
    studio.attach(Text::new(many, &font, Size::Screen(0.001)), Vec3::Y * 0.9)?;
    studio.render(64)?;
    let both = studio.render(64)?;
    assert_eq!((&both.pixels[640..], both.frame.work.draws), (&alone.pixels[640..], without + 1));
    assert!(logged_warnings().concat().contains("no glyph for '\u{4e16}'"));

    assert_eq!(Font::new(*b"wOF2 and so on").unwrap_err(), FontError::NotAFont);
    assert!(Font::new(&font_file("Hack")[..2000]).is_err());
    assert!(studio.refusal(Text::new("x".repeat(20_000), &font, Size::Metres(1.0))).contains("16,384"));
    Ok(())
}

#[test]
fn a_line_covers_its_own_area_once_with_smooth_edges_even_from_behind_the_camera() -> Result {
    let mut studio = Studio::new()?;
    let bent = [vec3(-0.6, -0.4, 0.0), vec3(0.0, 0.4, 0.0), vec3(0.6, -0.4, 0.0)];
    let node =
        studio.attach(Polyline::new(bent, Size::Metres(0.2)).color(vec4(1.0, 0.0, 0.0, 0.5)), Vec3::ZERO)?;
    // Two metres and two caps. The turn of 1.855 radians adds a sector outside, and takes a kite from the inside.
    let area = 2.0 * 0.2 + 0.01 * (std::f32::consts::PI + 1.855 / 2.0 - 4.0 / 3.0);
    studio.on_both_paths(64, |picture, path| {
        assert!(
            (red_share(picture) * 8.0 / area - 1.0).abs() < 0.01,
            "{path:?}: {}",
            red_share(picture) * 8.0
        );
        assert!(picture.pixels.iter().all(|pixel| pixel.x <= 0.5));
        assert!(picture.pixels.iter().filter(|pixel| (0.05..0.45).contains(&pixel.x)).count() > 80);
    })?;
    studio.look(Camera::perspective(1.0, 0.1), Vec3::Y, vec3(0.0, 1.0, -1.0))?;
    studio.engine.attach(node, Polyline::new([Vec3::Z * 5.0, Vec3::Z * -50.0], Size::Screen(0.125)))?;
    let picture = studio.render(64)?;
    assert_eq!([27, 28, 35, 36].map(|x| picture.at(x, 60).x.round()), [0.0, 1.0, 1.0, 0.0]);
    assert_eq!(picture.at(32, 20).x, 0.0);
    assert!(studio.refusal(Polyline::new([Vec3::NAN], Size::Metres(1.0))).contains("finite"));
    Ok(())
}

#[test]
fn an_overlay_has_its_exact_colour_and_size_at_a_low_render_scale_and_walls_hide_it() -> Result {
    let mut studio = Studio::new()?;
    (studio.engine.find_pass_mut::<ToneMap>()?.curve, studio.engine.renderer_mut().scale) =
        (ToneCurve::Aces, 0.25);
    // 22 pixels a side, which is no whole number of the scene's. 0.2 is 124 in sRGB.
    studio.attach(
        Overlay(Sprite::new(Size::Screen(22.0 / 64.0)).color(vec4(1.0, 0.2, 0.0, 1.0))),
        Vec3::ZERO,
    )?;
    studio.add_card(2.0, Material::unlit(Vec3::ZERO), vec3(1.125, 0.0, 1.0))?;
    for path in PATHS {
        studio.engine.renderer_mut().path = Some(path);
        let picture = studio.screenshot()?;
        assert_eq!(
            Vec::from_iter((0..64).filter(|&x| picture[(x, 32)].0 != [0, 0, 0, 255])),
            Vec::from_iter(21..36)
        );
        assert_eq!([picture[(21, 21)].0, picture[(21, 20)].0], [[255, 124, 0, 255], [0, 0, 0, 255]]);
    }
    Ok(())
}

#[test]
fn the_hud_shows_an_image_as_it_is_and_a_pane_at_its_own_exposure() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(0.5, Material::unlit(Vec3::splat(0.1)), Vec3::X * 9.0)?;
    let lens = Camera::perspective(0.1, 0.1).exposure(2.0);
    let (camera, feed) = (
        studio.scene().add(Node::camera(lens).at(vec3(9.0, 0.0, 1.0)))?,
        studio.scene().add_texture(Texture::target(8, 8)?),
    );
    let panes = [Pane::texture(camera, feed), Pane::new(studio.camera)];
    studio.engine.set_panes(panes);
    let image = studio.add_texture([2, 2], ColorSpace::Srgb, |_, _| [200, 100, 50, 255])?;
    let ids = [studio.engine.hud_texture(feed)?, studio.engine.hud_texture(image)?];
    studio.engine.hud(|ui, _| {
        for (id, left) in ids.into_iter().zip([0.0, 32.0]) {
            egui::Image::new((id, egui::Vec2::ONE))
                .paint_at(ui, egui::Rect::from_min_size([left, 0.0].into(), [32.0; 2].into()));
        }
    })?;
    let picture = studio.screenshot()?;
    // 0.2 is 124 in sRGB.
    assert_eq!([picture[(16, 16)].0, picture[(48, 16)].0], [[124, 124, 124, 255], [200, 100, 50, 255]]);
    studio.scene().remove_texture(image)?;
    assert!(studio.engine.hud_texture(image).is_err());
    Ok(())
}
