//! Cut-outs and lines keep their cover and their colour, however small they are drawn.

use engine_core::{
    glam::Affine2,
    prelude::*,
    render::{Settings, Smoothing},
    scene::{AlphaMode, ColorSpace, Image, Texture, TextureId, TextureRole, TextureSlot, Topology},
};

use crate::support::{Result, Studio, assert_near};

/// Green bars that cover a quarter, with one alpha. Between them it is red, with another.
fn fence(studio: &mut Studio, side: u32, [bar, gap]: [u8; 2]) -> Result<TextureId> {
    let image = Image::rgba8(side, side, |x, _| if x % 8 < 2 { [0, 255, 0, bar] } else { [255, 0, 0, gap] })?;
    Ok(studio.scene().add_texture(Texture::new(image, ColorSpace::Srgb)))
}

/// With so many texels across the picture.
fn tiled(texture: TextureId, side: u32, texels: f32, mode: AlphaMode) -> Material {
    let slot = TextureSlot::from(texture).transform(Affine2::from_scale(Vec2::splat(texels / side as f32)));
    Material::unlit(Vec3::ONE).alpha_mode(mode).texture(TextureRole::BaseColor, slot)
}

fn mean(studio: &mut Studio) -> Result<Vec3> {
    let pixels = studio.render(64)?.pixels;
    Ok(pixels.iter().sum::<Vec4>().truncate() / pixels.len() as f32)
}

#[test]
fn a_fence_keeps_its_cover_and_takes_no_colour_from_its_gaps() -> Result {
    // Small images get their mips on the CPU, and large ones by passes. Soft alpha has a mean far from its cover.
    for (side, alphas, cutoff) in
        [(32, [255, 0], 0.5), (128, [255, 0], 0.5), (32, [200, 150], 0.7), (128, [90, 30], 0.2)]
    {
        for texels in [128.0, 192.0, 1000.0, 20_000.0] {
            let mut studio = Studio::new()?;
            let texture = fence(&mut studio, side, alphas)?;
            studio.add_card(2.0, tiled(texture, side, texels, AlphaMode::Mask(cutoff)), Vec3::ZERO)?;
            assert_near(mean(&mut studio)?, Vec3::Y * 0.25, 0.1, (side, alphas, texels));
        }
    }
    Ok(())
}

#[test]
fn far_fences_behind_each_other_cover_more_than_one() -> Result {
    let mut studio = Studio::new()?;
    let texture = fence(&mut studio, 128, [255, 0])?;
    for z in [0.0, 0.3, 0.7, 1.0, 1.6, 2.0] {
        studio.add_card(2.0, tiled(texture, 128, 4000.0, AlphaMode::Mask(0.5)), Vec3::Z * z)?;
    }
    assert_near(mean(&mut studio)?, Vec3::Y * (1.0 - 0.75_f32.powi(6)), 0.15, "six");
    Ok(())
}

#[test]
fn a_far_fence_keeps_its_cover_under_msaa() -> Result {
    let mut studio = Studio::new()?;
    studio.engine.renderer_mut().path = None;
    studio.engine.renderer_mut().pins = Settings::default().smoothing(Smoothing::Msaa);
    let texture = fence(&mut studio, 128, [255, 0])?;
    studio.add_card(2.0, tiled(texture, 128, 4000.0, AlphaMode::Mask(0.5)), Vec3::ZERO)?;
    // One sample of four, in sRGB.
    let [red, green, ..] = studio.screenshot()?[(32, 32)].0;
    assert!(red == 0 && green.abs_diff(137) <= 2, "{red}, {green}");
    Ok(())
}

#[test]
fn a_texture_follows_the_uses_that_it_is_put_to() -> Result {
    let mut studio = Studio::new()?;
    let texture = fence(&mut studio, 128, [255, 0])?;
    studio.render(8)?;
    let card = studio.add_card(2.0, tiled(texture, 128, 4000.0, AlphaMode::Blend), Vec3::ZERO)?;
    assert_near(mean(&mut studio)?, Vec3::Y * 0.25, 0.03, "blended");
    studio.scene().remove(card)?;
    studio.add_card(2.0, tiled(texture, 128, 4000.0, AlphaMode::Opaque), Vec3::ZERO)?;
    assert_near(mean(&mut studio)?, vec3(0.75, 0.25, 0.0), 0.03, "opaque");
    Ok(())
}

#[test]
fn lines_that_lie_on_a_slanted_face_stay_whole() -> Result {
    let mut studio = Studio::new()?;
    studio.look(Camera::perspective(0.8, 0.1), vec3(0.7, 1.2, 3.0), Vec3::ZERO)?;
    let ends = [vec3(-0.9, 0.0, -0.6), vec3(0.8, 0.0, 0.5), vec3(-0.7, 0.0, 0.9), vec3(0.3, 0.0, -0.9)];
    studio.add(
        Mesh::of(Topology::Lines, ends.into(), vec![0, 1, 2, 3])?,
        Material::unlit(Vec3::X),
        Vec3::ZERO,
    )?;
    let mut counts = Vec::new();
    for _ in ["alone", "on a floor"] {
        studio.scene().draw_line(ends[0], ends[2], Vec3::X);
        counts.push(studio.render(96)?.pixels.iter().filter(|pixel| pixel.x > 0.9).count());
        studio.add(Mesh::plane(2.0), Material::unlit(Vec3::Y), Vec3::ZERO)?;
    }
    assert!(counts[0] > 80 && counts[0] == counts[1], "{counts:?}");
    Ok(())
}
