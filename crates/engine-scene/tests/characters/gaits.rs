use engine_scene::{Gait, RootMotion};
use glam::{Vec3, vec3};

use crate::support::{Result, Slider, assert_near, assert_refused};

const GAITS: [Gait; 3] =
    [Gait::new("idle", 0.0), Gait::new("walk", 1.0), Gait::new("run", 4.0).footfall(0.125)];

/// A walk's stride is 1 m, and a run's 2 m.
fn runner() -> Result<Slider> {
    Slider::with(&[
        ("idle", 8.0, Vec3::Y * 8.0),
        ("walk", 1.0, Vec3::Z),
        ("run", 0.5, Vec3::Z * 2.0),
        ("jump", 1.0, Vec3::X),
    ])
}

/// One value from each playback: those of the idle, the walk and the run.
fn read(slider: &mut Slider, field: fn(&engine_scene::Playback) -> f32) -> Result<Vec3> {
    let animator = slider.animator()?;
    Ok(["idle", "walk", "run"].map(|name| animator.playback(name).map_or(f32::NAN, field)).into())
}

#[test]
fn the_weights_and_the_cadence_follow_the_speed() -> Result {
    // At 2.5 m/s the stride is 1.5 m, so there are 5/3 cycles a second.
    let cases = [
        (0.0, vec3(1.0, 0.0, 0.0), 0.0),
        (0.25, vec3(0.75, 0.25, 0.0), 1.0),
        (1.0, vec3(0.0, 1.0, 0.0), 1.0),
        (2.5, vec3(0.0, 0.5, 0.5), 5.0 / 3.0),
        (6.0, vec3(0.0, 0.0, 1.0), 3.0),
    ];
    for (speed, weights, cadence) in cases {
        let mut slider = runner()?;
        slider.animator()?.blend_by_speed(&GAITS, speed, 0.0)?;
        let pose = slider.after(0.125)?;
        let times = vec3(0.125, cadence * 0.125, 0.125 + cadence * 0.125 * 0.5);
        assert_near(read(&mut slider, |own| own.faded_weight())?, weights);
        assert_near(read(&mut slider, |own| own.time)?, times);
        assert_near(pose, vec3(0.0, weights.x * times.x, weights.y * times.y + weights.z * times.z * 4.0));
    }
    Ok(())
}

#[test]
fn the_feet_stay_in_phase_and_cover_the_ground_while_the_speed_changes() -> Result {
    let (mut slider, mut distance, mut cycles, mut steps) = (runner()?, 0.0, 0.0, 0);
    for (clip, footfall) in [("walk", 0.0), ("run", 0.125)] {
        slider.scene.extract_root_motion(slider.root, clip, slider.node, RootMotion::Travel)?;
        slider.animator()?.add_event(
            clip,
            footfall + 0.25 * if clip == "run" { 0.5 } else { 1.0 },
            "step",
        )?;
    }
    for frame in 0..1200 {
        let speed = 2.5 + 1.5 * (frame as f32 / 50.0).sin();
        slider.animator()?.blend_by_speed(&GAITS, speed, 0.0)?;
        steps += slider.events_of(1.0 / 60.0)?.split_whitespace().count();
        distance += slider.animator()?.root_motion().translation.z - speed / 60.0;
        cycles += speed / (1.0 + (speed - 1.0) / 3.0) / 60.0;
        let times = read(&mut slider, |own| own.time)?;
        let apart = times.y - (times.z - 0.125) * 2.0;
        assert!((apart - apart.round()).abs() < 1e-4, "{times} in frame {frame}");
    }
    assert!(distance.abs() < 1e-3, "{distance}");
    assert_eq!(steps, (cycles + 0.75) as usize);
    Ok(())
}

#[test]
fn a_blend_fades_to_and_from_other_clips_as_one() -> Result {
    let mut slider = runner()?;
    slider.animator()?.play("walk")?.time = 0.25;
    slider.after(0.0)?;
    slider.animator()?.blend_by_speed(&GAITS, 2.5, 1.0)?;
    assert_near(read(&mut slider, |own| own.time)?, vec3(0.0, 0.25, 0.25));
    slider.after(0.5)?;
    assert_near(read(&mut slider, |own| own.faded_weight())?, vec3(0.0, 0.25, 0.25));
    slider.after(0.5)?;

    slider.animator()?.cross_fade("jump", 1.0)?;
    slider.after(0.5)?;
    slider.animator()?.blend_by_speed(&GAITS, 2.5, 1.0)?;
    slider.after(0.5)?;
    assert_near(read(&mut slider, |own| own.faded_weight())?, vec3(0.0, 0.375, 0.375));
    assert_eq!(slider.animator()?.playbacks().count(), 4);

    let time = read(&mut slider, |own| own.time)?.z;
    let alone = slider.animator()?.cross_fade("run", 0.5)?;
    assert_eq!((alone.time, alone.speed, alone.weight), (time, 1.0, 1.0));
    slider.after(0.5)?;
    assert_eq!(slider.animator()?.playbacks().count(), 1);
    Ok(())
}

#[test]
fn a_bad_blend_is_refused_and_starts_nothing() -> Result {
    let mut slider = runner()?;
    let cases: [(&[Gait], f32, &str); 6] = [
        (&[], 1.0, "rise"),
        (&[GAITS[2], GAITS[1]], 1.0, "rise"),
        (&GAITS, -1.0, "negative"),
        (&GAITS, f32::NAN, "finite"),
        (&[GAITS[1].footfall(f32::INFINITY)], 1.0, "finite"),
        (&[GAITS[0], Gait::new("trot", 2.0)], 1.0, r#"no clip named "trot""#),
    ];
    for (gaits, speed, words) in cases {
        assert_refused(slider.animator()?.blend_by_speed(gaits, speed, 0.2), words);
    }
    assert!(!slider.animator()?.is_playing());
    Ok(())
}
