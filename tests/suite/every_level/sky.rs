use std::f32::consts::{FRAC_PI_2, PI, TAU};

use engine_core::{prelude::*, scene::Image};

use super::lighting::brdf_cosine;
use crate::support::{Result, Studio, assert_near};

/// For each face: where the viewer looks, and what is then to their right and above them.
const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::Z, Vec3::Y],
    [Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::NEG_Z, Vec3::X, Vec3::Y],
    [Vec3::Z, Vec3::NEG_X, Vec3::Y],
];

fn panorama(width: u32, radiance: impl Fn(Vec3) -> Vec3) -> Result<Environment> {
    Ok(Environment::equirectangular(Image::hdr(width, width / 2, |x, y| {
        let (around, down) =
            (((x as f32 + 0.5) / width as f32 - 0.5) * TAU, (y as f32 + 0.5) / width as f32 * TAU);
        radiance(vec3(around.cos() * down.sin(), down.cos(), around.sin() * down.sin())).into()
    })?))
}

fn cube(side: u32, radiance: impl Fn(Vec3) -> Vec3) -> Result<Environment> {
    let faces = FACES.map(|[ahead, right, up]| {
        let from_center = |texel: u32| (texel as f32 + 0.5) / side as f32 * 2.0 - 1.0;
        Image::hdr(side, side, |x, y| {
            radiance((ahead + right * from_center(x) - up * from_center(y)).normalize()).into()
        })
        .unwrap()
    });
    Ok(Environment::cube(faces)?)
}

#[test]
fn a_picture_in_the_sky_is_not_mirrored() -> Result {
    let mut studio = Studio::new()?;
    // Red rises to the right in the image, and green downwards.
    let image = Image::hdr(64, 32, |x, y| [x as f32 / 64.0, y as f32 / 32.0, 0.0])?;
    let square = Image::hdr(32, 32, |x, y| [x as f32 / 32.0, y as f32 / 32.0, 0.0])?;
    let cube = Environment::cube([(); 6].map(|()| square.clone()))?;
    let cases = [
        (Environment::equirectangular(image), &[Vec3::X, Vec3::Z, Vec3::NEG_Z][..]),
        (cube, &[Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]),
    ];
    for (environment, directions) in cases {
        studio.scene().environment = Some(environment);
        for &direction in directions {
            studio.look(Camera::perspective(1.0, 0.1), Vec3::ZERO, direction)?;
            let picture = studio.render(33)?;
            assert!(picture.at(30, 16).x > picture.at(2, 16).x + 0.1, "mirrored towards {direction}");
            assert!(picture.at(16, 30).y > picture.at(16, 2).y + 0.1, "upside down towards {direction}");
        }
    }
    Ok(())
}

/// Every pixel shows its own direction, so a seam, a turned face or a mirrored one is a wrong colour. The cube is
/// coarse, so that filtering that stops at a face's edge would be 2% off.
#[test]
fn the_sky_has_no_seam() -> Result {
    let mut studio = Studio::new()?;
    let radiance = |direction: Vec3| direction * 0.5 + 0.5;
    for environment in [panorama(128, radiance)?, cube(16, radiance)?] {
        studio.scene().environment = Some(environment);
        for direction in [
            Vec3::NEG_X,
            vec3(1.0, 1.0, 1.0),
            vec3(-1.0, -1.0, 1.0),
            vec3(-1.0, 1.0, -1.0),
            vec3(1.0, -1.0, -1.0),
            Vec3::Y,
        ] {
            studio.look(Camera::perspective(FRAC_PI_2, 0.1), Vec3::ZERO, direction)?;
            let turn = Transform::IDENTITY.looking_along(direction).rotation;
            let picture = studio.render(96)?;
            for (x, y) in (0..96).flat_map(|y| (0..96).map(move |x| (x, y))) {
                let ray = turn
                    * vec3((x as f32 + 0.5) / 48.0 - 1.0, 1.0 - (y as f32 + 0.5) / 48.0, -1.0).normalize();
                assert!(
                    picture.at(x, y).abs_diff_eq(radiance(ray), 0.008),
                    "towards {ray}: {}",
                    picture.at(x, y)
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_mirror_shows_the_sky_behind_the_viewer_and_a_matte_surface_the_cosine_mean() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().environment = Some(panorama(128, |direction| direction * 0.5 + 0.5)?);
    let mirror = studio.add_card(1.0, Material::metal(Vec3::ONE, 0.0), Vec3::ZERO)?;
    studio.look(Camera::perspective(0.2, 0.1), vec3(3.0, 0.0, 4.0), Vec3::ZERO)?;
    assert_near(studio.render(9)?.center(), vec3(0.2, 0.5, 0.9), 0.01, "mirror");

    // The cosine-weighted mean of a direction's own component is 2/3.
    studio.scene().remove(mirror)?;
    studio.add_card(1.0, Material::dielectric(Vec3::ONE, 1.0), Vec3::ZERO)?;
    assert_near(studio.render(9)?.center(), vec3(0.5, 0.5, 0.5 + 1.0 / 3.0), 0.02, "matte");
    Ok(())
}

#[test]
fn diffuse_light_is_not_blurred_by_its_coarse_map() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().environment = Some(panorama(256, |direction| Vec3::splat(8.0 * direction.x.powi(4)))?);
    studio.add_card(1.0, Material::dielectric(Vec3::ONE, 1.0), Vec3::ZERO)?;
    // About z, the cosine-weighted mean of x to the fourth is 1/8.
    assert_near(studio.render(9)?.center(), Vec3::ONE, 0.015, "white card");
    Ok(())
}

#[test]
fn a_rough_surface_at_a_slant_reflects_the_sky_on_the_viewers_side_too() -> Result {
    const STEPS: u16 = 4096;
    let (viewer, sky) =
        (vec3(0.95, 0.0, 0.3).normalize(), |direction: Vec3| Vec3::splat(direction.x.max(0.0) * 100.0));
    let reflected = |step: u16| {
        let (height, turn) =
            ((f32::from(step) + 0.5) / f32::from(STEPS), f32::from(step) * PI * (3.0 - 5_f32.sqrt()));
        let light = (Vec2::from_angle(turn) * (1.0 - height * height).sqrt()).extend(height);
        brdf_cosine(Vec3::ZERO, 0.0, 1.0, viewer, light) * sky(light) * TAU / f32::from(STEPS)
    };
    let mut studio = Studio::new()?;
    studio.scene().environment = Some(panorama(128, sky)?);
    studio.add_card(2.0, Material::dielectric(Vec3::ZERO, 1.0), Vec3::ZERO)?;
    studio.look(Camera::perspective(0.05, 0.1), viewer * 4.0, Vec3::ZERO)?;
    assert_near(studio.render(9)?.center(), (0..STEPS).map(reflected).sum(), 0.1, "black card");
    Ok(())
}

#[test]
fn a_sun_brighter_than_half_floats_keeps_its_energy() -> Result {
    let mut studio = Studio::new()?;
    let (radiance, half_angle) = (1e6, 0.15_f32);
    studio.scene().environment = Some(panorama(512, |direction| {
        Vec3::splat(if direction.z > half_angle.cos() { radiance } else { 0.0 })
    })?);
    studio.add_card(1.0, Material::dielectric(Vec3::ONE, 1.0), Vec3::ZERO)?;
    studio.look(Camera::perspective(0.2, 0.1).exposure(1e-5), Vec3::Z * 4.0, Vec3::ZERO)?;
    let illuminance = PI * radiance * half_angle.sin().powi(2);
    assert_near(studio.render(9)?.center(), Vec3::splat(illuminance / PI * 1e-5), 0.05, "white card");
    Ok(())
}

#[test]
fn an_environment_is_turned_and_scaled_without_being_filtered_again() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().environment = Some(panorama(128, |direction| direction * 0.5 + 0.5)?);
    studio.add_card(1.0, Material::metal(Vec3::ONE, 0.0), Vec3::ZERO)?;
    studio.render(9)?;
    let environment = studio.scene().environment.as_mut().unwrap();
    (environment.rotation, environment.intensity) = (Quat::from_rotation_y(FRAC_PI_2), 2.0);
    // The turn brings the map's -X to +Z, and its +X to -Z.
    let picture = studio.render(9)?;
    assert_near(picture.center(), vec3(0.0, 1.0, 1.0), 0.01, "mirror");
    assert_near(picture.at(0, 0), vec3(2.0, 1.0, 1.0), 0.01, "sky");
    assert_eq!(picture.frame.work.textures_created, 0);
    Ok(())
}

/// Speckle or ringing would make the light rise again on the way out from the highlight.
#[test]
fn a_small_sun_gives_a_highlight_that_only_falls() -> Result {
    for material in [
        Material::metal(Vec3::ONE, 0.3),
        Material::metal(Vec3::ONE, 0.6),
        Material::dielectric(Vec3::ONE, 1.0),
    ] {
        let mut studio = Studio::new()?;
        studio.scene().environment =
            Some(panorama(256, |direction| Vec3::splat(if direction.z > 0.999 { 5000.0 } else { 0.0 }))?);
        studio.add(Mesh::sphere(1.0, 96, 48), material, Vec3::ZERO)?;
        let picture = studio.render(65)?;
        let row: Vec<_> = (32..60).map(|x| picture.at(x, 32).x / picture.center().x).collect();
        assert!(row.windows(2).all(|pair| pair[1] <= pair[0] + 0.02) && row[27] < 0.7, "{row:?}");
    }
    Ok(())
}
