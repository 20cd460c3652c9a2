use std::f32::consts::PI;

use engine_core::{effects::Decal, prelude::*, scene::ColorSpace};

use crate::support::{Result, Studio, assert_near, assert_same_picture, chalk};

#[test]
fn a_decal_looks_as_a_material_with_its_colour_normal_and_roughness_does_at_every_preset() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().add(Node::sun(vec3(-1.0, 0.0, -1.0), 1.0))?;
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    // A normal that leans 22.5 degrees to the right mirrors that sun.
    let leaning = studio.add_texture([1, 1], ColorSpace::Linear, |_, _| [176, 128, 245, 255])?;
    let decal =
        Decal::new(Vec3::splat(0.6)).color(vec4(0.5, 0.1, 0.0, 1.0)).roughness(0.5).normal_texture(leaning);
    studio.attach(decal, Vec3::X * -0.5)?;
    let turned = Transform::at(vec3(0.5, 0.0, 0.2)).rotated(Quat::from_rotation_y(PI / 8.0));
    studio.add(Mesh::quad(0.6), Material::dielectric(vec3(0.5, 0.1, 0.0), 0.5), turned)?;
    for quality in [Quality::Low, Quality::High] {
        studio.follow_presets();
        studio.engine.renderer_mut().pins.quality = Some(quality);
        studio.engine.renderer_mut().pins.ambient_occlusion = Some(false);
        studio.engine.renderer_mut().pins.bloom = Some(false);
        studio.on_both_paths(64, |picture, path| {
            let painted = picture.showing(Vec3::X * -0.5);
            assert_near(painted, picture.showing(Vec3::X * 0.5), 0.02, (quality, path));
            // GGX's peak: F0 / (4 pi alpha^2 cos 22.5), with an alpha of 0.25.
            assert!((painted.z - 0.055).abs() < 0.004, "{painted}");
            assert_near(picture.showing(vec3(-0.5, 0.4, 0.0)), Vec3::splat(0.5_f32.sqrt() / PI), 0.02, path);
        })?;
    }
    Ok(())
}

/// It shows its colour, whatever the light.
fn glowing(size: f32, color: Vec3) -> Decal {
    Decal::new(Vec3::splat(size)).color(Vec4::W).emissive(color)
}

#[test]
fn a_decal_keeps_to_its_layers_and_box_sticks_to_what_it_met_and_moves_with_its_node() -> Result {
    let (mut studio, black) = (Studio::new()?, || Material::unlit(Vec3::ZERO));
    let [wall, other, _deep] = [vec3(-0.25, 0.25, 0.0), vec3(0.25, 0.25, 0.0), vec3(-0.25, -0.25, -0.6)]
        .map(|at| studio.add_card(0.5, black(), at).unwrap());
    studio.scene().set_appearance(other, Appearance::default().layers(Layers::only(3)))?;
    let quarters = studio.add_texture([32, 32], ColorSpace::Linear, |x, y| {
        [255 * u8::from(x < 16), 255 * u8::from(y < 16), 255, 255]
    })?;
    let decal = studio.attach(glowing(0.8, Vec3::ONE).texture(quarters).onto(Layers::FIRST), Vec3::ZERO)?;
    let shown = |studio: &mut Studio, places: [[f32; 2]; 2]| -> Result<_> {
        let picture = studio.render(64)?;
        Ok(places.map(|[x, y]| picture.showing(vec3(x, y, 0.0)).round()))
    };
    assert_eq!(shown(&mut studio, [[-0.2, 0.2], [-0.45, 0.2]])?, [Vec3::ONE, Vec3::ZERO]);
    assert_eq!(shown(&mut studio, [[0.2, 0.2], [-0.2, -0.2]])?, [Vec3::ZERO; 2]);
    studio.scene().set_translation(wall, vec3(-0.25, 0.75, 0.0))?;
    assert_eq!(shown(&mut studio, [[-0.2, 0.7], [-0.2, 0.2]])?, [Vec3::ONE, Vec3::ZERO]);
    studio.scene().set_translation(decal, vec3(-0.4, 0.9, 0.0))?;
    assert_eq!(shown(&mut studio, [[-0.2, 0.7], [-0.47, 0.7]])?, [Vec3::Z, vec3(1.0, 0.0, 1.0)]);
    studio
        .engine
        .scene_mut()
        .set_transform(studio.camera, Transform::at(Vec3::NEG_Z * 5.0).looking_at(Vec3::ZERO))?;
    assert_eq!(shown(&mut studio, [[-0.2, 0.7], [-0.47, 0.7]])?, [Vec3::ZERO; 2], "from behind");
    studio.engine.scene_mut().set_transform(studio.camera, Transform::at(Vec3::Z * 5.0))?;
    studio.scene().remove(wall)?;
    assert_eq!(shown(&mut studio, [[-0.2, 0.7], [-0.47, 0.7]])?, [Vec3::ZERO; 2]);
    assert!(studio.refusal(glowing(0.0, Vec3::ONE)).contains("above 0"));
    Ok(())
}

#[test]
fn a_thousand_decals_of_two_textures_are_two_draws_and_a_later_one_lies_on_top() -> Result {
    let mut studio = Studio::new()?;
    studio.add(
        Mesh::grid(2.0, 40),
        Material::unlit(Vec3::ZERO),
        Transform::IDENTITY.rotated(Quat::from_rotation_x(PI / 2.0)),
    )?;
    let textures = [[255, 0, 0, 255], [0, 255, 0, 255]]
        .map(|texel| studio.add_texture([1, 1], ColorSpace::Srgb, |_, _| texel).unwrap());
    let without = studio.render(64)?.frame.work.draws;
    for index in 0..1024 {
        let place = (vec2((index % 32) as f32, (index / 32) as f32) - 15.5) / 16.0;
        studio.attach(glowing(0.04, Vec3::ONE).texture(textures[index % 2]), place.extend(0.0))?;
    }
    studio.render(64)?;
    assert_eq!(studio.render(64)?.frame.work.draws, without + 2);
    studio.attach(glowing(2.0, Vec3::ONE).texture(textures[0]), Vec3::ZERO)?;
    assert!(studio.render(128)?.pixels.iter().all(|pixel| pixel.truncate().abs_diff_eq(Vec3::X, 0.01)));
    Ok(())
}

#[test]
fn a_decal_on_a_ball_needs_no_depth_and_no_pass_of_its_own_under_msaa() -> Result {
    let mut studio = Studio::new()?;
    studio.look(Camera::perspective(0.5, 0.1), Vec3::Z * 5.0, Vec3::ZERO)?;
    let ball = studio.add(Mesh::sphere(1.0, 32, 16), Material::unlit(Vec3::Z), Vec3::ZERO)?;
    studio.follow_presets();
    (studio.engine.renderer_mut().path, studio.engine.renderer_mut().pins.quality) =
        (None, Some(Quality::Low));
    let passes = |studio: &mut Studio| studio.engine.render().map(|frame| frame.unwrap().work.passes);
    passes(&mut studio)?;
    let (plain, without) = (studio.screenshot()?, passes(&mut studio)?);
    let decal = studio.attach(glowing(1.0, Vec3::X), Vec3::Z)?;
    let painted = studio.screenshot()?;
    // Blending makes the samples sRGB, and their mean is then copied to the target.
    assert_eq!([without, passes(&mut studio)?], [1, 2]);
    assert!((22..42).all(|y| (22..42).all(|x| painted[(x, y)].0 == [255, 0, 0, 255])));
    studio.scene().set_parent(decal, Some(ball))?;
    studio.scene().set_rotation(ball, Quat::from_rotation_y(PI))?;
    assert_same_picture(&studio.screenshot()?, &plain, "on the far side");
    Ok(())
}
