//! TAA with what has no depth, and on a transparent canvas.

use engine_core::{
    effects::{Emitter, Polyline, Size},
    prelude::*,
    scene::{ColorSpace, TextureRole},
};
use image::RgbaImage;

use crate::support::{Result, Studio};

/// The last of 12 frames. `step` is given the frames that are left.
fn in_motion(studio: &mut Studio, mut step: impl FnMut(&mut Scene, f32) -> Result) -> Result<RgbaImage> {
    for left in (0..12_u8).rev() {
        studio.engine.advance(1.0 / 60.0);
        step(studio.scene(), left.into())?;
        if left > 0 {
            studio.engine.render()?;
        }
    }
    let shot = pollster::block_on(studio.engine.begin_screenshot()?.finish())?;
    Ok(RgbaImage::from_raw(shot.width, shot.height, shot.pixels.into_flattened()).unwrap())
}

/// A far wall of mottled green, behind whatever a test adds in red.
fn before_a_wall(smoothing: Smoothing) -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().pins.smoothing = Some(smoothing);
    studio.look(Camera::perspective(0.8, 0.1), Vec3::Z * 3.0, Vec3::ZERO)?;
    let mottled = studio
        .add_texture([64; 2], ColorSpace::Srgb, |x, y| [0, (((x * 7) ^ (y * 13)) * 40) as u8, 0, 255])?;
    studio.add_card(
        20.0,
        Material::unlit(Vec3::ONE).texture(TextureRole::BaseColor, mottled),
        Vec3::NEG_Z * 15.0,
    )?;
    Ok(studio)
}

/// The sum of a picture's red in linear light, in the pixels that have any in another.
fn red_within(picture: &RgbaImage, mask: &RgbaImage) -> f32 {
    let within = picture.pixels().zip(mask.pixels()).filter(|(_, mask)| mask[0] > 0);
    within.map(|(pixel, _)| (f32::from(pixel[0]) / 255.0).powf(2.2)).sum()
}

#[test]
fn sparks_and_a_still_line_before_a_moving_wall_keep_their_light() -> Result {
    for has_sparks in [true, false] {
        let [plain, smoothed] = [Smoothing::Off, Smoothing::Temporal].map(|smoothing| {
            let (mut studio, red) = (before_a_wall(smoothing)?, vec4(1.0, 0.0, 0.0, 1.0));
            if has_sparks {
                let sparks = Emitter::default().rate(60.0).speed([6.0, 9.0]).size([0.25]).color([red]);
                studio.attach(sparks.additive().starts_full(true), Vec3::NEG_Y * 1.5)?;
            } else {
                studio.attach(
                    Polyline::new([Vec3::Y, Vec3::NEG_Y], Size::Metres(0.1)).color(red),
                    Vec3::ZERO,
                )?;
            }
            let camera = studio.camera;
            in_motion(&mut studio, |scene, left| {
                Ok(scene
                    .set_translation(camera, vec3(if has_sparks { 0.0 } else { left * 0.06 }, 0.0, 3.0))?)
            })
        });
        let (plain, smoothed) = (plain?, smoothed?);
        let kept = red_within(&smoothed, &plain) / red_within(&plain, &plain);
        assert!((0.85..1.15).contains(&kept), "sparks {has_sparks}: {kept} of the light is where it belongs");
    }
    Ok(())
}

#[test]
fn a_model_on_a_transparent_canvas_leaves_no_specks_and_has_no_rim_as_it_turns_or_changes() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().pins.smoothing = Some(Smoothing::Temporal);
    studio.look(Camera::perspective(0.8, 0.1), Vec3::Z * 3.0, Vec3::ZERO)?;
    studio.scene().background = Background::Transparent;
    let model = studio.add(Mesh::torus(0.8, 0.05, 5, 4), Material::unlit(Vec3::ONE), Vec3::ZERO)?;
    let material = studio.scene().renderable(model)?.unwrap().material;
    for (speed, first, last) in [
        (0.08, Vec3::ONE, Vec3::ONE),
        (0.005, Vec3::X, Vec3::X),
        (0.0, Vec3::X, Vec3::Z),
        (0.0, Vec3::ZERO, Vec3::ONE),
    ] {
        let picture = in_motion(&mut studio, |scene, left| {
            scene.set_material(material, Material::unlit(if left > 1.0 { first } else { last }))?;
            Ok(scene.set_rotation(model, Quat::from_rotation_z(left * speed) * Quat::from_rotation_x(1.0))?)
        })?;
        studio.engine.renderer_mut().cut();
        let settled = studio.screenshot()?;
        for (x, y, pixel) in picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 8) {
            let around = (0..9).filter_map(|index| {
                settled.get_pixel_checked((x + index % 3).wrapping_sub(1), (y + index / 3).wrapping_sub(1))
            });
            assert!(
                around.clone().any(|near| near[3] > 0),
                "a speck at {x}, {y} at speed {speed}: {pixel:?}"
            );
            let color = Vec3::from([0, 1, 2].map(|channel| f32::from(pixel[channel]) / 255.0));
            assert!(
                color.abs_diff_eq(last, 0.06),
                "a rim at {x}, {y}, from {first} to {last} at speed {speed}: {pixel:?}"
            );
        }
    }
    Ok(())
}
