use engine_core::{
    prelude::*,
    render::{
        Quality, RenderPath,
        passes::{
            AmbientOcclusion, AntiAliasing, Bloom, Channel, DebugView, Fog, Reach, SpecularAntiAliasing,
            ToneMap,
        },
    },
    scene::{Image, Projection},
};

use crate::support::{Result, Studio, assert_near, chalk, linear_to_srgb};

/// At the foot of an endless wall half of the sky is hidden, and what hides it is taken to be like the floor.
#[test]
fn a_wall_hides_half_of_the_sky_from_its_foot_and_none_from_far_away() -> Result {
    let (mut studio, mut paint) = (Studio::new()?, chalk());
    paint.base_color = vec4(0.1, 0.5, 1.0, 1.0);
    studio.scene().ambient = Vec3::ONE;
    studio.add(Mesh::plane(40.0), paint.clone(), Vec3::ZERO)?;
    studio.add_card(40.0, paint.clone(), Vec3::ZERO)?;
    studio.switch_on::<AmbientOcclusion>()?.reach = Reach::Metres(1.0);
    studio.look(
        Camera::new(Projection::Orthographic { height: 3.0, near: 0.1, far: 20.0 }),
        vec3(0.0, 4.0, 4.0),
        Vec3::ZERO,
    )?;
    let albedo = paint.base_color.truncate();
    studio.on_both_paths(256, |picture, path| {
        assert_near(picture.showing(Vec3::Z * 1.6), albedo, 0.01, path);
    })?;
    // The wall is endless only if the search reaches far beyond the point's distance from it.
    studio.switch_on::<AmbientOcclusion>()?.reach = Reach::Metres(4.0);
    studio.on_both_paths(256, |picture, path| {
        assert_near(picture.showing(Vec3::Z * 0.06) / albedo, 0.5 / (1.0 - albedo * 0.5), 0.08, path);
    })
}

#[test]
fn bloom_moves_a_share_of_the_light_and_adds_none() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(0.125, Material::unlit(Vec3::ZERO).emissive(Vec3::splat(100.0)), Vec3::ZERO)?;
    studio.switch_on::<Bloom>()?.strength = 0.25;
    let picture = studio.render(128)?;
    assert_near(picture.pixels.iter().sum::<Vec4>().truncate(), Vec3::splat(6400.0), 0.01, "all light");
    assert!(
        (75.0..90.0).contains(&picture.center().x) && picture.at(80, 64).x > 0.05,
        "{}",
        picture.center()
    );
    Ok(())
}

#[test]
fn anti_aliasing_and_supersampling_bring_an_edge_nearer_to_its_coverage() -> Result {
    let (mut studio, angle) = (Studio::new()?, 0.15_f32);
    let turn = Quat::from_rotation_z(angle);
    studio.add(
        Mesh::quad(4.0),
        Material::unlit(Vec3::ONE),
        Transform::at(turn * Vec3::Y * 2.0).rotated(turn),
    )?;
    let error = |studio: &mut Studio| {
        let picture = studio.render(64).unwrap();
        let covered = |x: u32, y: u32| (32.0 - y as f32 - (x as f32 - 31.5) * angle.tan()).clamp(0.0, 1.0);
        (8..56)
            .flat_map(|x| (0..64).map(move |y| (x, y)))
            .map(|(x, y)| (picture.at(x, y).x - covered(x, y)).abs())
            .sum::<f32>()
            / 48.0
    };
    // Rounding an evenly spread share to 0 or 1 is off by 1/4 on average.
    assert!((error(&mut studio) - 0.25).abs() < 0.02);
    studio.engine.renderer_mut().scale = 2.0;
    assert!(error(&mut studio) < 0.13);
    studio.engine.renderer_mut().scale = 1.0;
    studio.switch_on::<AntiAliasing>()?;
    assert!(error(&mut studio) < 0.13, "{}", error(&mut studio));
    Ok(())
}

#[test]
fn a_normal_that_turns_within_a_pixel_roughens_a_mirror() -> Result {
    // It turns by 1/8 in a pixel, along both axes: alpha^2 = 2 * (2/64) / 12.
    let mut studio = Studio::new()?;
    studio.add(Mesh::sphere(0.25, 64, 32), Material::metal(Vec3::ONE, 0.0), Vec3::ZERO)?;
    studio.switch_on::<SpecularAntiAliasing>()?;
    studio.switch_on::<DebugView>()?.channel = Some(Channel::Roughness);
    assert_near(
        studio.render(64)?.center().map(linear_to_srgb),
        Vec3::splat(0.005_208_f32.powf(0.25)),
        0.03,
        "roughness",
    );
    Ok(())
}

#[test]
fn fog_follows_the_integral_of_its_density() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(40.0, Material::unlit(Vec3::X), Vec3::ZERO)?;
    studio.look(Camera::perspective(0.2, 0.1), Vec3::Z * 4.0, Vec3::Y * 3.0)?;
    for (falloff, depth) in [(0.0, 1.0), (0.5, (1.0 - (-1.5_f32).exp()) / 1.5)] {
        let fog = studio.switch_on::<Fog>()?;
        (fog.color, fog.density, fog.falloff) = (Vec3::Z, 0.2, falloff);
        studio.on_both_paths(9, |picture, path| {
            assert_near(picture.center(), Vec3::Z.lerp(Vec3::X, (-depth).exp()), 0.005, path)
        })?;
    }
    Ok(())
}

#[test]
fn dithering_keeps_the_mean_of_a_colour_between_two_bytes() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::unlit(Vec3::splat(10.3 / 255.0 / 12.92)), Vec3::ZERO)?;
    studio.engine.find_pass_mut::<ToneMap>()?.dithers = true;
    let pixels = pollster::block_on(studio.engine.screenshot())?.pixels;
    let mean = pixels.iter().map(|pixel| f32::from(pixel[1])).sum::<f32>() / pixels.len() as f32;
    assert!((mean - 10.3).abs() < 0.08 && pixels.iter().all(|pixel| matches!(pixel[1], 10 | 11)), "{mean}");
    Ok(())
}

#[test]
fn presets_switch_while_running_and_none_has_a_gbuffer() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().environment = Some(Environment::equirectangular(Image::hdr(8, 4, |_, _| [0.5; 3])?));
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    studio.set_quality(Quality::Low);
    studio.engine.renderer_mut().path = Some(RenderPath::Deferred);
    assert_eq!(
        studio.engine.renderer().path_for(studio.engine.scene()),
        RenderPath::Deferred,
        "a game's own choice"
    );
    studio.engine.renderer_mut().path = None;
    studio.engine.renderer_mut().pins.smoothing = Some(Smoothing::Off);
    studio.render(64)?;
    for quality in [Quality::High, Quality::Low, Quality::Medium] {
        studio.set_quality(quality);
        let (picture, is_low) = (studio.render(64)?, quality == Quality::Low);
        assert_near(picture.center(), Vec3::splat(0.5), 0.01, quality);
        assert_eq!(
            (
                studio.engine.renderer().path_for(studio.engine.scene()) == RenderPath::Forward,
                picture.frame.work.attachment_bytes <= 64 * 64 * 8
            ),
            (true, is_low)
        );
    }
    Ok(())
}

#[test]
fn debug_views_show_each_cascade_and_the_lights_of_a_cluster() -> Result {
    let mut studio = Studio::new()?;
    studio.add(Mesh::plane(100.0), chalk(), Vec3::ZERO)?;
    studio.scene().add(Node::sun(Vec3::NEG_Y, 1.0))?;
    for _ in 0..4 {
        studio.scene().add(Node::light(Light::point(1.0).range(1.0)).at(vec3(0.0, 0.5, -6.0)))?;
    }
    studio.look(Camera::perspective(1.2, 0.5), Vec3::Y * 2.0, vec3(0.0, 2.0, -1.0))?;
    studio.switch_on::<engine_core::render::passes::Shadows>()?.cascade_ends = vec![5.0, 8.0, 12.0, 20.0];
    let (grey, distances) = (Vec3::splat(0.2), [4.0, 6.0, 10.0, 15.0, 30.0]);
    for (channel, colors) in [
        (Channel::Cascades, [Vec3::X, Vec3::Y, Vec3::Z, vec3(1.0, 1.0, 0.0), grey]),
        (Channel::Clusters, [grey, Vec3::Y, grey, grey, grey]),
    ] {
        studio.switch_on::<DebugView>()?.channel = Some(channel);
        studio.on_both_paths(128, |picture, path| {
            for (distance, color) in distances.into_iter().zip(colors) {
                assert_near(picture.showing(Vec3::NEG_Z * distance), color, 0.01, (channel, path, distance));
            }
        })?;
    }
    Ok(())
}
