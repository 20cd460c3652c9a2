//! Low's edges are smooth, whatever else is in the scene.

use engine_core::{
    effects::{Emitter, Overlay, Size, Sprite},
    glam::Affine2,
    prelude::*,
    render::passes::{ToneCurve, ToneMap},
    scene::{AlphaMode, ColorSpace, Filter, TextureRole},
};

use crate::support::{Result, Studio, chalk, logged_warnings};

fn low_studio() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.set_quality(Quality::Low);
    studio.scene().background = Background::Color(Vec3::ZERO);
    Ok(studio)
}

fn veil(color: Vec3) -> Material {
    let mut veil = Material::unlit(color).alpha_mode(AlphaMode::Blend);
    veil.base_color.w = 0.5;
    veil
}

#[test]
fn blending_and_particles_keep_msaa() -> Result {
    let mut studio = low_studio()?;
    // Its right edge halves the pixels of column 48, and half of white is 188 in sRGB.
    studio.add_card(1.0, Material::unlit(Vec3::ONE), Vec3::X / 64.0)?;
    studio.add_card(0.2, veil(Vec3::Y), vec3(-0.8, 0.8, 1.0))?;
    studio.attach(Emitter::default().rate(40.0).size([0.1]), vec3(-0.8, -0.8, 1.0))?;
    studio.screenshot()?;
    studio.engine.advance(0.2);
    let picture = studio.screenshot()?;
    assert!(picture[(48, 32)][0].abs_diff(188) <= 1, "{:?}", picture[(48, 32)]);
    assert!(picture[(6, 6)][1].abs_diff(188) <= 1, "{:?}", picture[(6, 6)]);
    assert!((0..14).any(|x| (44..64).any(|y| picture[(x, y)][0] > 100)), "the particles show");
    assert!(studio.engine.render()?.unwrap().work.attachment_bytes <= 64 * 64 * 8);
    assert_eq!(logged_warnings(), [""; 0]);
    Ok(())
}

#[test]
fn overlays_keep_msaa_and_are_hidden_by_all_that_writes_depth() -> Result {
    let mut studio = low_studio()?;
    studio.add_card(1.0, Material::unlit(Vec3::ONE), Vec3::X / 64.0)?;
    studio.add_card(0.4, Material::unlit(Vec3::Y).alpha_mode(AlphaMode::Blend), vec3(-0.75, 0.0, 0.0))?;
    let mark = Overlay(Sprite::new(Size::Metres(0.2)).color(vec4(1.0, 0.0, 0.0, 1.0)));
    for place in [vec3(0.0, 0.25, 1.0), vec3(0.0, -0.25, -1.0), vec3(-0.75, 0.0, -1.0), vec3(0.75, 0.0, -1.0)]
    {
        studio.attach(mark.clone(), place)?;
    }
    let picture = studio.screenshot()?;
    assert!(picture[(48, 32)][0].abs_diff(188) <= 1, "{:?}", picture[(48, 32)]);
    let [red, green, white] = [[255, 0, 0, 255], [0, 255, 0, 255], [255; 4]];
    assert_eq!([(32, 24), (32, 40), (8, 32), (56, 32)].map(|at| picture[at].0), [red, white, green, red]);
    assert_eq!(logged_warnings(), [""; 0]);
    Ok(())
}

#[test]
fn soft_particles_keep_msaa_and_fade_as_they_do_without_it() -> Result {
    let mut studio = low_studio()?;
    studio.add_card(1.0, Material::unlit(Vec3::Z), Vec3::X / 64.0)?;
    let white = studio.add_texture([1, 1], ColorSpace::Srgb, |_, _| [255; 4])?;
    let mut puff = Emitter::default().rate(0.0).size([0.4]).color([vec4(1.0, 0.0, 0.0, 1.0)]).softness(1.0);
    (puff.speed, puff.gravity, puff.texture) = ([0.0; 2], Vec3::ZERO, Some(white));
    puff.burst(1);
    studio.attach(puff, Vec3::Z * 0.25)?;
    studio.screenshot()?;
    studio.engine.advance(0.1);
    let smooth = studio.screenshot()?;
    assert!(smooth[(48, 32)][2].abs_diff(188) <= 1, "{:?}", smooth[(48, 32)]);
    studio.engine.renderer_mut().pins.smoothing = Some(Smoothing::Off);
    // A quarter of the way through its fade, it has a quarter of its red, which is 137 in sRGB.
    for picture in [smooth, studio.screenshot()?] {
        assert!(picture[(32, 32)][0].abs_diff(137) <= 1, "{:?}", picture[(32, 32)]);
    }
    Ok(())
}

#[test]
fn a_dark_outline_on_a_transparent_canvas_has_no_stairs() -> Result {
    for smoothing in [None, Some(Smoothing::Edge)] {
        let mut studio = low_studio()?;
        studio.scene().background = Background::Transparent;
        studio.engine.renderer_mut().pins.smoothing = smoothing;
        let slanted = Transform::IDENTITY.rotated(Quat::from_rotation_z(0.1));
        studio.add(Mesh::quad(1.5), Material::unlit(Vec3::ZERO), slanted)?;
        let picture = studio.screenshot()?;
        // Each column's cover grows by a tenth of a pixel. Stairs would stray from that by half a pixel.
        for x in 16..48 {
            let cover = (0..32).map(|y| f32::from(picture[(x, y)][3]) / 255.0).sum::<f32>();
            let exact = 24.0 / 0.1_f32.cos() + (x as f32 - 31.5) * 0.1_f32.tan();
            assert!((cover - exact).abs() < 0.2, "{smoothing:?}, column {x}: {cover}, and not {exact}");
        }
    }
    Ok(())
}

#[test]
fn glass_takes_the_filter_in_place_of_msaa() -> Result {
    let (mut studio, mut glass) = (low_studio()?, chalk());
    glass.transmission = 1.0;
    studio.add_card(0.2, glass, vec3(-0.8, 0.8, 1.0))?;
    studio.add(
        Mesh::quad(1.0),
        Material::unlit(Vec3::ONE),
        Transform::IDENTITY.rotated(Quat::from_rotation_z(0.15)),
    )?;
    let picture = studio.screenshot()?;
    let greys = picture.pixels().filter(|pixel| (20..235).contains(&pixel[0])).count();
    assert!(greys > 4 * 32 / 2, "most of the square's outline is partly covered, but {greys} pixels are");
    assert_eq!(logged_warnings(), [""; 0]);
    Ok(())
}

/// ACES maps 1 to 0.619 and 0.5 to 0.374. In sRGB, half of the first is 151 and the second is 164.
#[test]
fn under_msaa_a_layer_blends_after_the_tone_curve() -> Result {
    let mut studio = low_studio()?;
    studio.engine.find_pass_mut::<ToneMap>()?.curve = ToneCurve::Aces;
    studio.add_card(1.0, veil(Vec3::ONE), Vec3::ZERO)?;
    for (smoothing, expected) in [(None, 151), (Some(Smoothing::Edge), 164)] {
        studio.engine.renderer_mut().pins.smoothing = smoothing;
        let pixel = studio.screenshot()?[(32, 32)];
        assert!(pixel[1].abs_diff(expected) <= 1, "{smoothing:?}: {pixel:?}");
    }
    Ok(())
}

#[test]
fn msaa_shows_nothing_of_the_next_tile_of_an_atlas() -> Result {
    let mut studio = low_studio()?;
    let tiles = |x, _| if x == 1 { [0, 255, 0, 255] } else { [255, 0, 0, 255] };
    let atlas = studio.add_texture([4, 1], ColorSpace::Srgb, tiles)?;
    let mut material = Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, atlas);
    let slot = material.textures.get_mut(&TextureRole::BaseColor).unwrap();
    slot.transform = Affine2::from_scale_angle_translation(vec2(0.25, 1.0), 0.0, vec2(0.25, 0.0));
    (slot.sampling.magnify, slot.sampling.minify) = (Filter::Nearest, Filter::Nearest);
    // The card covers 0.3 of column 48: one sample, and not the centre.
    let card = studio.add_card(1.0, material.clone(), Vec3::X * (0.3 / 32.0))?;
    let picture = studio.screenshot()?;
    assert!(picture[(48, 32)][1].abs_diff(64) <= 1, "{:?}", picture[(48, 32)]);
    assert!(picture.pixels().all(|pixel| pixel[0] == 0));

    // At a slant, the depth of a pixel's centroid is not that of its centre. The tile now has a margin of 1% for rounding.
    studio.scene().remove(card)?;
    material.textures.get_mut(&TextureRole::BaseColor).unwrap().transform =
        Affine2::from_scale_angle_translation(vec2(0.245, 1.0), 0.0, vec2(0.2525, 0.0));
    studio.add_card(1.0, material, Vec3::ZERO)?;
    for eye in [vec3(1.2, 0.3, 0.4), vec3(-1.2, 0.3, 0.4), vec3(0.3, -1.2, 0.3)] {
        studio.look(Camera::perspective(1.2, 0.1), eye, Vec3::ZERO)?;
        let picture = studio.screenshot()?;
        assert!(picture[(32, 32)][1] == 255 && picture.pixels().all(|pixel| pixel[0] == 0), "{eye}");
    }
    Ok(())
}
