//! The depth prepass serves ambient occlusion and saves shading, and changes no picture.

use std::f32::consts::PI;

use engine_core::{
    prelude::*,
    render::{RenderPath, passes::AmbientOcclusion},
    scene::{AlphaMode, ColorSpace, CustomMaterial, TextureRole},
};

use crate::support::{Result, Studio, assert_near, assert_same_picture, chalk};

/// Walls behind each other, and on the first one of each kind of surface whose depth its positions do not give.
fn walls() -> Result<Studio> {
    let mut studio = Studio::new()?;
    studio.look(Camera::perspective(1.0, 0.1), vec3(0.3, 0.2, 2.0), Vec3::ZERO)?;
    studio.scene().ambient = Vec3::ONE / 2.0;
    studio.scene().add(Node::light(Light::directional(PI / 2.0).casts_shadow(false)))?;
    for depth in 1..6_u8 {
        studio.add_card(12.0, Material::dielectric(Vec3::Z, 1.0), Vec3::NEG_Z * f32::from(depth))?;
    }
    studio.add_card(1.8, chalk(), Vec3::ZERO)?;
    let mut decal = Material::unlit(Vec3::X);
    decal.depth_bias = 0.01;
    studio.add_card(0.4, decal, vec3(-0.5, 0.5, 0.0))?;
    studio.add_card(0.4, Material::unlit(Vec3::Y), vec3(0.5, 0.5, 1e-4))?;
    let half = studio.add_texture([2, 1], ColorSpace::Srgb, |x, _| [255, 0, 255, 255 * x as u8])?;
    let cut_out = chalk().texture(TextureRole::BaseColor, half).alpha_mode(AlphaMode::Mask(0.5));
    studio.add_card(0.4, cut_out, vec3(-0.5, -0.5, 0.2))?;
    let code = "import engine::{point::Point, surface::Surface};
        fn surface(found: Surface, at: Point, parameters: Parameters) -> Surface {
            if at.local.x < 0.0 { discard; }
            return found;
        }";
    let halved = Material::unlit(Vec3::ONE.with_z(0.0)).custom(CustomMaterial::new("halved.wesl", code));
    studio.add_card(0.4, halved, vec3(0.5, -0.5, 0.2))?;
    Ok(studio)
}

#[test]
fn occluders_are_drawn_first_and_change_no_pixel() -> Result {
    let mut studio = walls()?;
    let [without, with] = [false, true].map(|is_on| {
        studio.engine.renderer_mut().pins.occluder_prepass = Some(is_on);
        studio.render(64).unwrap()
    });
    assert!(with.pixels == without.pixels);
    assert!(with.frame.work.draws >= without.frame.work.draws + 6, "{:?}", with.frame);
    assert_eq!(with.frame.work.passes, without.frame.work.passes);
    assert_near(with.showing(vec3(-0.5, 0.5, 0.0)), Vec3::X, 1e-3, "the biased decal");
    assert_near(with.showing(vec3(0.5, 0.5, 0.0)), Vec3::Y, 1e-3, "the decal a tenth of a millimetre up");
    Ok(())
}

#[test]
fn dense_meshes_and_a_lone_wall_get_no_prepass() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(4.0, chalk(), Vec3::ZERO)?;
    for depth in 1..6_u8 {
        studio.add(Mesh::sphere(2.0, 32, 16), chalk(), Vec3::NEG_Z * f32::from(depth))?;
    }
    assert_eq!(studio.render(64)?.frame.work.draws, 6);
    Ok(())
}

#[test]
fn ambient_occlusion_needs_no_gbuffer_and_looks_as_it_does_with_one() -> Result {
    let mut studio = walls()?;
    let open = studio.screenshot()?;
    studio.switch_on::<AmbientOcclusion>()?;
    let forward = studio.screenshot()?;
    // Depth twice, colour, and 28 bytes of occlusion for every four pixels.
    assert!(studio.engine.render()?.unwrap().work.attachment_bytes <= 64 * 64 * (4 + 4 + 7));
    assert!(forward != open);
    studio.engine.renderer_mut().path = Some(RenderPath::Deferred);
    assert_same_picture(&forward, &studio.screenshot()?, "with a G-buffer");
    Ok(())
}
