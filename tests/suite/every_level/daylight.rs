//! The sky with a time of day.

use std::f32::consts::{FRAC_PI_2, PI};

use engine_core::{effects::Daylight, prelude::*, render::passes::Fog};

use crate::support::{Result, Studio, assert_near, chalk};

/// The sun passes overhead, over black land and through air with no dust.
fn equator(hour: f32) -> Daylight {
    Daylight::at(hour).latitude(0.0).haze(0.0).night(0.0).ground(Vec3::ZERO).sun(10.0)
}

fn sky_towards(studio: &mut Studio, direction: Vec3) -> Result<Vec3> {
    studio.look(Camera::perspective(0.01, 0.1), Vec3::Y * 9.0, Vec3::Y * 9.0 + direction)?;
    Ok(studio.render(3)?.center())
}

#[test]
fn the_sun_rises_in_the_east_and_stands_where_the_almanac_says() {
    assert!(Daylight::at(6.0).towards_sun().abs_diff_eq(Vec3::X, 1e-5));
    // At 50 degrees north in June, it is 63.4 degrees high at noon, in the south.
    let noon = Daylight::at(36.0).latitude(50_f32.to_radians()).season(23.4_f32.to_radians()).towards_sun();
    assert!(noon.abs_diff_eq(vec3(0.0, 0.8942, 0.4478), 1e-3), "{noon}");
}

#[test]
fn the_air_colours_the_sun_the_sky_and_the_fog() -> Result {
    let mut studio = Studio::new()?;
    let sun = studio.engine.set_daylight(equator(12.0))?;
    let sunlight = |studio: &mut Studio| {
        studio.scene().light(sun).map(|light| light.map_or(Vec3::NAN, |light| light.color * light.intensity))
    };
    // Rayleigh's depth from 100 m up, and the ozone's.
    let (depth, ozone) = (vec3(0.04584, 0.10712, 0.26151), vec3(0.00975, 0.02822, 0.00128));
    assert_near(sunlight(&mut studio)?, 10.0 * (-depth - ozone).exp(), 0.005, "noon");
    // In thin air, one scattering gives depth * phase / cosine. For red, what is lost on the way and what later
    // scatterings add are each under a fifth.
    let sky = sky_towards(&mut studio, vec3(1.0, 1.0, 0.0))?;
    let once = 10.0 * depth.x * 2_f32.sqrt() * 3.0 / (16.0 * PI) * 1.5;
    assert!((0.8..1.2).contains(&(sky.x / once)) && sky.z > 3.0 * sky.x, "{sky}, {once}");

    assert_eq!(studio.engine.set_daylight(equator(17.9))?, sun);
    let (low, fog) = (sunlight(&mut studio)?, studio.engine.find_pass_mut::<Fog>()?.color);
    let [west, east] =
        [sky_towards(&mut studio, vec3(-1.0, 0.02, 0.2))?, sky_towards(&mut studio, vec3(0.0, 1.0, 0.1))?];
    assert!(
        low.x > 20.0 * low.z && fog.x > fog.z && west.x > 2.0 * west.z && east.z > east.x,
        "{low}, {fog}, {west}, {east}"
    );

    let game = std::mem::take(studio.scene());
    studio.engine.set_daylight(equator(9.0))?;
    *studio.scene() = game;
    assert_eq!(studio.engine.set_daylight(equator(0.0).night(0.02))?, sun);
    assert_near(sunlight(&mut studio)?, vec3(0.11, 0.14, 0.2), 0.01, "the moon");
    assert!(
        studio
            .engine
            .set_daylight(Daylight::at(9.0).latitude(48.0))
            .unwrap_err()
            .to_string()
            .contains("radians")
    );
    Ok(())
}

#[test]
fn a_white_floor_and_a_mirror_take_the_light_of_the_sky_that_shows() -> Result {
    let mut studio = Studio::new()?;
    let sun = studio.engine.set_daylight(equator(15.0))?;
    studio.scene().set_visible(sun, false)?;
    // A cosine's mean over the sky, from 32 directions of equal weight.
    let directions = (0..32_u8).map(|index| {
        let reach = ((f32::from(index) + 0.5) / 32.0).sqrt();
        Quat::from_rotation_y(f32::from(index) * 2.4) * vec3(reach, (1.0 - reach * reach).sqrt(), 0.0)
    });
    let mean = directions.map(|direction| sky_towards(&mut studio, direction)).sum::<Result<Vec3>>()? / 32.0;
    let slant = sky_towards(&mut studio, vec3(-1.0, 0.3, 0.5))?;
    studio.add(Mesh::plane(2.0), chalk(), Vec3::Y * 8.0)?;
    assert_near(sky_towards(&mut studio, vec3(0.1, -1.0, 0.0))?, mean, 0.05, "floor");
    studio.add(Mesh::plane(20.0), Material::metal(Vec3::ONE, 0.0), Vec3::Y * 8.5)?;
    assert_near(sky_towards(&mut studio, vec3(-1.0, -0.3, 0.5))?, slant, 0.03, "mirror");
    Ok(())
}

#[test]
fn a_passing_day_costs_two_passes_a_frame_and_a_jump_is_whole_at_once() -> Result {
    let mut studio = Studio::new()?;
    studio.add(
        Mesh::quad(1.0),
        chalk(),
        Transform::IDENTITY.rotated(Quat::from_rotation_y(FRAC_PI_2 / 2.0)),
    )?;
    let sun = studio.engine.set_daylight(equator(9.0))?;
    studio.scene().set_visible(sun, false)?;
    let morning = studio.render(8)?.center();
    let still = studio.render(8)?.frame.work.passes;
    for frame in 1..=20_u8 {
        studio.engine.set_daylight(equator(9.0 + f32::from(frame) * 0.002))?;
        assert_eq!(studio.render(8)?.frame.work.passes, still + 2);
    }
    studio.engine.set_daylight(equator(17.5))?;
    assert!(studio.render(8)?.center().z < morning.z / 2.0);
    studio.engine.set_daylight(equator(9.0))?;
    assert_eq!(studio.render(8)?.center(), morning);
    Ok(())
}
