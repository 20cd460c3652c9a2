use std::f32::consts::PI;

use engine_core::{
    gpu::{TextureDesc, TextureFormat},
    prelude::*,
    render::{
        FrameTarget,
        passes::{ToneCurve, ToneMap},
    },
    scene::{Image, LightKind, Projection},
};

use crate::support::{PATHS, Result, Studio, assert_near, chalk, linear_to_srgb, read};

/// A colour that 8-bit sRGB holds exactly (188, 137, 99), so that the G-buffer rounds nothing.
const CLAY: Vec3 = vec3(0.502_886, 0.250_158, 0.124_772);

/// Appendix B of the glTF specification, times the cosine, for a surface that faces +Z.
pub(super) fn brdf_cosine(color: Vec3, metallic: f32, roughness: f32, viewer: Vec3, light: Vec3) -> Vec3 {
    let (halfway, alpha2) = ((viewer + light).normalize(), roughness.powi(4));
    let distribution = alpha2 / (PI * (halfway.z * halfway.z * (alpha2 - 1.0) + 1.0).powi(2));
    let lambda = |w: Vec3| ((1.0 + alpha2 * (1.0 - w.z * w.z) / (w.z * w.z)).sqrt() - 1.0) / 2.0;
    let specular = distribution / (1.0 + lambda(viewer) + lambda(light)) / (4.0 * viewer.z * light.z);
    let fresnel = |f0: Vec3| f0 + (1.0 - f0) * (1.0 - viewer.dot(halfway)).powi(5);
    let coat = fresnel(Vec3::splat(0.04));
    let dielectric = (1.0 - coat) * color / PI + coat * specular;
    dielectric.lerp(fresnel(color) * specular, metallic) * light.z.max(0.0)
}

#[test]
fn a_sunlit_pixel_has_the_value_worked_out_by_hand() -> Result {
    // Head-on, at roughness 0.5: D = 1 / (pi * 0.25^2) = 5.093, V = 1/4 and F = 0.04, so the specular part is
    // 0.05093 and the diffuse part 0.96 / pi of the colour. The sun gives 2 lux.
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::dielectric(CLAY, 0.5), Vec3::ZERO)?;
    studio.scene().add(Node::sun(Vec3::NEG_Z, 2.0))?;
    for path in PATHS {
        studio.engine.renderer_mut().path = Some(path);
        assert_near(studio.render(9)?.center(), vec3(0.409_20, 0.254_74, 0.178_11), 0.005, path);
    }
    Ok(())
}

#[test]
fn slanted_light_follows_the_brdf_of_gltf() -> Result {
    // The metal is smooth enough for multiple scattering, which glTF leaves out, to stay under 1%.
    for (metallic, roughness) in [(0.0, 0.3), (0.0, 0.8), (1.0, 0.25)] {
        let mut studio = Studio::new()?;
        let (viewer, light) = (vec3(0.6, 0.0, 0.8), vec3(-0.5, 0.15, 0.8).normalize());
        let mut material = Material::dielectric(CLAY, roughness);
        material.metallic = metallic;
        studio.add_card(2.0, material, Vec3::ZERO)?;
        studio.scene().add(Node::sun(-light, 3.0))?;
        studio.look(Camera::perspective(0.3, 0.1).exposure(0.5), viewer * 4.0, Vec3::ZERO)?;
        for path in PATHS {
            studio.engine.renderer_mut().path = Some(path);
            assert_near(
                studio.render(9)?.center(),
                brdf_cosine(CLAY, metallic, roughness, viewer, light) * 1.5,
                0.015,
                (path, metallic, roughness),
            );
        }
    }
    Ok(())
}

/// What `KHR_lights_punctual` says arrives at a point, with the squared window of the benchmark scenes.
fn illuminance(light: &Light, place: &Transform, point: Vec3) -> Vec3 {
    let distance = place.translation.distance(point);
    let window = light.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0).powi(2));
    let cone = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let cos = (place.rotation * Vec3::NEG_Z).dot((point - place.translation) / distance);
            ((cos - outer_angle.cos()) / (inner_angle.cos() - outer_angle.cos())).clamp(0.0, 1.0).powi(2)
        }
        _ => 1.0,
    };
    light.color * light.intensity * window * cone / (distance * distance)
}

#[test]
fn thousands_of_clustered_lights_match_a_sum_over_all_lights() -> Result {
    const SIDE: u32 = 96;
    let mut studio = Studio::new()?;
    studio.add_card(200.0, Material::dielectric(CLAY, 0.6), Vec3::ZERO)?;
    let mut random = fastrand::Rng::with_seed(7);
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let mut lights = Vec::new();
    for index in 0..12_000 {
        let light = match index % 3 {
            _ if index < 2 => Light::point(0.5),
            0 => Light::spot(0.15, 0.2, between(0.4, 1.4)).range(between(1.0, 5.0)),
            _ => Light::point(0.03).range(between(0.8, 3.0)),
        };
        let light = light.color(vec3(between(0.0, 1.0), between(0.0, 1.0), between(0.0, 1.0)));
        let place = Transform::at(vec3(between(-9.0, 9.0), between(-10.0, 16.0), between(0.5, 1.5)));
        let place = place.looking_along(vec3(between(-1.0, 1.0), between(-1.0, 1.0), -1.0));
        studio.scene().add(Node::light(light).at(place))?;
        lights.push((light, place));
    }

    let placement = Transform::at(vec3(0.0, -7.0, 5.0)).looking_at(Vec3::ZERO);
    let flat = Projection::Orthographic { height: 10.0, near: -5.0, far: 40.0 };
    for (path, camera) in PATHS.into_iter().zip([Camera::perspective(0.8, 0.5), Camera::new(flat)]) {
        studio.engine.renderer_mut().path = Some(path);
        studio.look(camera, placement.translation, Vec3::ZERO)?;
        let picture = studio.render(SIDE)?;
        assert!(
            (4096..12_000).contains(&picture.frame.visible_lights),
            "{} lights are visible",
            picture.frame.visible_lights
        );
        for (x, y) in (0..SIDE * SIDE).step_by(7).map(|index| (index % SIDE, index / SIDE)) {
            let screen = vec3((x as f32 + 0.5) / 48.0 - 1.0, 1.0 - (y as f32 + 0.5) / 48.0, 0.0);
            let (start, ray) = if camera.projection == flat {
                (screen * 5.0, Vec3::NEG_Z)
            } else {
                (Vec3::ZERO, screen * 0.4_f32.tan() - Vec3::Z)
            };
            let (start, ray) =
                (placement.translation + placement.rotation * start, placement.rotation * ray.normalize());
            let point = start - ray * start.z / ray.z;
            let lit = |(light, place): &(Light, Transform)| {
                illuminance(light, place, point)
                    * brdf_cosine(CLAY, 0.0, 0.6, -ray, (place.translation - point).normalize())
            };
            assert_near(picture.at(x, y), lights.iter().map(lit).sum(), 0.02, (path, x, y));
        }
    }
    Ok(())
}

#[test]
fn no_light_is_lost_when_the_clusters_overflow() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, Material::dielectric(CLAY, 0.5), Vec3::ZERO)?;
    for _ in 0..2000 {
        studio.scene().add(Node::light(Light::point(0.004).range(1000.0)).at(Vec3::Z * 2.0))?;
    }
    assert_near(
        studio.render(65)?.center(),
        brdf_cosine(CLAY, 0.0, 0.5, Vec3::Z, Vec3::Z) * 2.0,
        0.01,
        "2,000 lights",
    );
    Ok(())
}

#[test]
fn white_surfaces_vanish_in_a_white_furnace() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().environment = Some(Environment::equirectangular(Image::hdr(8, 4, |_, _| [1.0; 3])?));
    for (index, roughness) in (0..=10_u8).map(|step| (f32::from(step), f32::from(step) / 10.0)) {
        let metal = Material::metal(Vec3::ONE, roughness);
        let mut half_metal = metal.clone();
        half_metal.metallic = 0.5;
        let paint = Material::dielectric(Vec3::ONE, roughness);
        let materials = [
            metal,
            half_metal,
            paint.clone().clearcoat(roughness),
            paint.clone().sheen(Vec3::ONE, roughness),
            paint,
        ];
        for (row, material) in (0_u8..).zip(materials) {
            studio.add(
                Mesh::sphere(0.085, 24, 12),
                material,
                vec3(index - 5.0, f32::from(row) - 2.0, 0.0) * 0.18,
            )?;
        }
    }
    studio.switch_on::<engine_core::render::passes::AmbientOcclusion>()?;
    studio.on_both_paths(160, |picture, path| {
        assert_eq!(picture.frame.visible_objects, 55);
        picture
            .pixels
            .iter()
            .enumerate()
            .for_each(|(index, pixel)| assert_near(pixel.truncate(), Vec3::ONE, 0.01, (path, index)));
    })
}

#[test]
fn four_suns_add_up_under_a_photographers_exposure() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    for direction in [vec3(0.6, 0.0, -0.8), vec3(-0.6, 0.0, -0.8), vec3(0.0, 0.8, -0.6), Vec3::NEG_Z] {
        studio.scene().add(Node::sun(direction, 1000.0 * PI))?;
    }
    studio.look(Camera::perspective(0.2, 0.1).ev100(12.0), Vec3::Z * 4.0, Vec3::ZERO)?;
    studio.on_both_paths(9, |picture, path| {
        assert_near(picture.center(), Vec3::splat(3200.0 / 4096.0 / 1.2), 0.005, path)
    })
}

#[test]
fn nothing_that_is_not_finite_reaches_the_picture() -> Result {
    let mut studio = Studio::new()?;
    studio.set_quality(engine_core::render::Quality::High);
    studio.scene().environment = Some(Environment::equirectangular(Image::hdr(8, 4, |x, _| {
        [[1e9, f32::INFINITY, f32::NAN, 0.0][x as usize % 4]; 3]
    })?));
    studio.scene().add(Node::sun(Vec3::NEG_Z, 1e30))?;
    studio.scene().add(Node::light(Light::point(1e30)))?;
    let mirror = Material::metal(Vec3::ONE, 0.0);
    studio.add(Mesh::quad(0.5).with_normals(vec![Vec3::ZERO; 4])?, mirror.clone(), vec3(0.6, 0.6, 0.0))?;
    studio.add(
        Mesh::quad(0.5).with_normals(vec![Vec3::X; 4])?,
        mirror.clone().clearcoat(0.0).sheen(Vec3::ONE, 0.0),
        vec3(-0.6, 0.6, 0.0),
    )?;
    studio.add(
        Mesh::sphere(0.3, 16, 8),
        Material::glass(Vec3::ONE, 0.0, 1.0).emissive(Vec3::splat(1e30)).blended(0.5),
        vec3(0.6, -0.6, 0.0),
    )?;
    studio.add_card(0.5, mirror, Vec3::ZERO)?;
    studio.on_both_paths(65, |picture, path| {
        assert!(
            picture.pixels.iter().all(|pixel| pixel.is_finite()) && picture.center().x > 1000.0,
            "{path:?}"
        );
    })
}

fn add_grey_ramp(studio: &mut Studio, levels: &[f32]) -> Result {
    let width = 2.0 / levels.len() as f32;
    for (index, &level) in levels.iter().enumerate() {
        let center = vec3((index as f32 + 0.5) * width - 1.0, 0.0, 0.0);
        studio.add_card(width, Material::metal(Vec3::ZERO, 1.0).emissive(Vec3::splat(level)), center)?;
    }
    Ok(())
}

fn ramp_bytes(studio: &mut Studio, format: TextureFormat, steps: u32) -> Result<Vec<f32>> {
    let target = studio.engine.gpu().texture(&TextureDesc::d2("ramp", format, steps * 3, steps * 3))?;
    studio.engine.render_to(&[FrameTarget::new(&target, [Pane::new(studio.camera)])])?;
    let row: Vec<[u8; 4]> = read(studio.engine.gpu(), &target.region().rect(0, steps * 3 / 2, steps * 3, 1))?;
    Ok(row.chunks(3).map(|step| f32::from(step[1][1])).collect())
}

#[test]
fn a_grey_ramp_is_encoded_once_on_srgb_and_plain_targets() -> Result {
    let levels = [0.0, 0.001, 0.01, 0.05, 0.18, 0.5, 0.9, 1.0, 4.0];
    let mut studio = Studio::new()?;
    add_grey_ramp(&mut studio, &levels)?;
    for format in [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rgba8Unorm] {
        for (byte, level) in ramp_bytes(&mut studio, format, 9)?.into_iter().zip(levels) {
            assert!(
                (byte - linear_to_srgb(level.min(1.0)) * 255.0).abs() <= 1.0,
                "{format:?}: {level} became {byte}"
            );
        }
    }
    Ok(())
}

#[test]
fn tone_curves_give_their_published_greys() -> Result {
    let mut studio = Studio::new()?;
    add_grey_ramp(&mut studio, &[0.18, 0.5, 1.0])?;
    // ACES: (v (v + 0.0245786) - 0.0000905) / (v (0.983729 v + 0.432951) + 0.238081). Neutral: v - 0.04, and above
    // 0.76 the curve 1 - 0.24^2 / (v - 0.04 - 0.52). AgX puts middle grey at half of the display's range.
    let curves = [
        (ToneCurve::Aces, &[0.1056, 0.3743, 0.6191][..]),
        (ToneCurve::Neutral, &[0.14, 0.46, 0.8691]),
        (ToneCurve::Agx, &[0.214]),
    ];
    for (curve, expected) in curves {
        studio.engine.find_pass_mut::<ToneMap>()?.curve = curve;
        for (byte, &linear) in
            ramp_bytes(&mut studio, TextureFormat::Rgba8Unorm, 3)?.into_iter().zip(expected)
        {
            assert!(
                (byte - linear_to_srgb(linear) * 255.0).abs() <= 1.0,
                "{curve:?}: {byte} is not {linear}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_lamp_with_no_range_ends_where_the_ambient_light_hides_it() -> Result {
    let mut studio = Studio::new()?;
    studio.add_card(2.0, chalk(), Vec3::ZERO)?;
    let lamp = studio.scene().add(Node::default())?;
    let sky = Environment::equirectangular(engine_core::scene::Image::hdr(8, 4, |_, _| [0.2; 3])?);
    // Half of a step at a radiance of 0.1 is an illuminance of 0.0037, which goes down to 1/512: a range of 22.6 m.
    for (ambient, environment, reach) in [(0.0, None, 100.0), (0.2, None, 22.6), (0.0, Some(sky), 22.6)] {
        (studio.scene().ambient, studio.scene().environment) = (Vec3::splat(ambient), environment);
        for share in [0.3, 0.8, 0.95, 1.1] {
            studio.scene().set_translation(lamp, Vec3::Z * reach * share + Vec3::X * 0.01)?;
            let [endless, own] = [Light::point(1.0).range(1e4), Light::point(1.0)].map(|light| {
                studio.scene().set_light(lamp, light).unwrap();
                crate::support::linear_to_srgb(studio.render(3).unwrap().center().x) * 255.0
            });
            assert!((endless - own).abs() < 0.5, "{ambient}, {share}: {endless} and {own}");
        }
        for (share, lights) in [(0.9, 1), (1.1, 0)] {
            studio.scene().set_translation(lamp, Vec3::X * (1.0 + reach * share))?;
            assert_eq!(studio.render(3)?.frame.visible_lights, lights, "{ambient}, {share}");
        }
    }
    // This metal's highlight is 156 times as bright as paint, and shows from far beyond that.
    studio.add_card(2.0, Material::metal(Vec3::ONE, 0.2), Vec3::Z * 0.1)?;
    studio.scene().set_translation(lamp, Vec3::Z * 30.0)?;
    let highlight = studio.render(3)?.center().x - 0.2;
    assert!((highlight / (156.25 / 900.0 / std::f32::consts::PI) - 1.0).abs() < 0.1, "{highlight}");
    Ok(())
}
