//! Text of several directions, fonts and lines.

use engine_core::{
    effects::{Align, Font, Size, Text},
    prelude::*,
};

use crate::support::{Result, Studio, font_file, frames_until_done, logged_warnings};

/// The width of each of Hack's letters, and the height of its lines, in ems.
const CELL: Vec2 = Vec2::new(1233.0 / 2048.0, 2384.0 / 2048.0);

fn label(content: &str, font: &Font) -> Text {
    Text::new(content, font, Size::Screen(0.12)).anchor(Vec2::ZERO).align(Align::Left)
}

/// The red of each pixel, with a text at the top left.
fn picture_of(studio: &mut Studio, text: Text) -> Result<Vec<f32>> {
    let node = studio.attach(text, vec3(-1.0, 1.0, 0.0))?;
    let picture = studio.render(96)?;
    studio.scene().remove(node)?;
    Ok(picture.pixels.iter().map(|pixel| pixel.x).collect())
}

#[track_caller]
fn assert_look_alike(studio: &mut Studio, [a, b]: [Text; 2]) {
    let content = a.content.clone();
    let [a, b] = [a, b].map(|text| picture_of(studio, text).unwrap());
    assert!(
        a.iter().sum::<f32>() > 10.0 && a.iter().zip(b).all(|(a, b)| (a - b).abs() < 0.05),
        "{content:?}"
    );
}

#[test]
fn runs_of_each_direction_are_in_their_visual_order() -> Result {
    let (mut studio, font) = (Studio::new()?, Font::new(font_file("Hack"))?);
    // Hack lacks Hebrew and Chinese, and draws the same box for both. U+202E turns what follows it around.
    let cases = [
        ("\u{5e9}\u{5dc} 170", "170 \u{4e16}\u{4e16}"),
        ("Sir \u{5e9} 12", "Sir 12 \u{4e16}"),
        ("Sir \u{202e}abc(d", "Sir d)cba"),
    ];
    for (logical, visual) in cases {
        assert_look_alike(&mut studio, [logical, visual].map(|content| label(content, &font)));
    }
    assert!(logged_warnings().concat().contains("no glyph for '\u{5e9}'"));
    Ok(())
}

#[test]
fn a_fallback_gives_what_a_font_lacks_at_its_own_scale() -> Result {
    let (mut studio, hack, ubuntu) =
        (Studio::new()?, Font::new(font_file("Hack"))?, Font::new(font_file("Ubuntu-Light"))?);
    let (both, ligature) = (hack.fallback(&ubuntu), "\u{fb03}");
    let expected = vec2(2.0 * CELL.x + ubuntu.measure(ligature).x, CELL.y);
    assert!(both.measure(&format!("a{ligature}b")).abs_diff_eq(expected, 1e-4));
    let [mixed, alone] = [&both, &ubuntu]
        .map(|font| picture_of(&mut studio, label(ligature, font)).unwrap().iter().sum::<f32>());
    assert!(alone > 10.0 && (mixed / alone - 1.0).abs() < 0.1, "{mixed}, {alone}");
    assert_eq!(logged_warnings(), [""; 0]);
    Ok(())
}

#[test]
fn lines_wrap_between_words_and_within_one_that_is_too_long() -> Result {
    let (mut studio, font) = (Studio::new()?, Font::new(font_file("Hack"))?);
    let wrapped = label("to be  or well-made\n\nincomprehensible", &font).wrap(8.5 * CELL.x);
    assert!(wrapped.measure().abs_diff_eq(CELL * vec2(8.0, 6.0), 1e-4), "{}", wrapped.measure());
    assert_look_alike(&mut studio, [wrapped, label("to be\nor well-\nmade\n\nincompre\nhensible", &font)]);
    assert!(studio.refusal(label("a", &font).wrap(f32::NAN)).contains("wraps"));
    Ok(())
}

#[test]
fn pages_of_new_glyphs_show_whole_and_a_frame_of_play_makes_only_a_few() -> Result {
    let mut studio = Studio::new()?;
    let letters = Vec::from_iter(('\u{c0}'..='\u{17e}').chain('\u{410}'..='\u{44f}').map(String::from));
    let page = Vec::from_iter(letters.chunks(20).map(<[_]>::concat)).join("\n");
    // Each copy of a font has glyphs of its own, and 14 pages fill the atlas twice.
    let next_page = || {
        anyhow::Ok(Text::new(&page, &Font::new(font_file("Hack"))?, Size::Screen(0.06)).anchor(Vec2::ZERO))
    };
    let first = picture_of(&mut studio, next_page()?)?;
    for _ in 0..13 {
        let picture = picture_of(&mut studio, next_page()?)?;
        assert!(picture.iter().zip(&first).all(|(a, b)| (a - b).abs() < 0.05));
    }

    let mut studio = Studio::new()?;
    let node = studio.attach(label("a", &Font::new(font_file("Hack"))?), Vec3::ZERO)?;
    studio.engine.renderer_mut().streaming = Some(Streaming::default());
    frames_until_done(&mut studio.engine)?;
    studio.engine.attach(node, next_page()?)?;
    let mut frames = 0;
    while frames == 0 || studio.engine.next_frame_in().is_some() && frames < 100 {
        studio.engine.render()?;
        frames += 1;
    }
    assert!((10..40).contains(&frames), "255 glyphs took {frames} frames");
    Ok(())
}

#[test]
fn a_font_with_a_wrong_em_has_whole_glyphs_in_small_fields() -> Result {
    let (mut studio, mut file) = (Studio::new()?, font_file("Hack"));
    let entry = file.windows(4).position(|tag| tag == b"head").unwrap();
    let head = u32::from_be_bytes(file[entry + 8..entry + 12].try_into()?) as usize;
    let right = picture_of(
        &mut studio,
        Text::new("OK", &Font::new(file.clone())?, Size::Screen(0.5)).anchor(Vec2::ZERO),
    )?;
    file[head + 18..head + 20].copy_from_slice(&16_u16.to_be_bytes());
    let wrong = picture_of(
        &mut studio,
        Text::new("OK", &Font::new(file)?, Size::Screen(0.5 / 128.0)).anchor(Vec2::ZERO),
    )?;
    assert!((wrong.iter().sum::<f32>() / right.iter().sum::<f32>() - 1.0).abs() < 0.05);
    Ok(())
}
