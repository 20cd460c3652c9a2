use glam::{Vec3, vec3};

use crate::support::{Result, Slider, assert_near};

fn half_faded_out() -> Result<Slider> {
    let mut slider = Slider::new()?;
    slider.animator()?.play("x")?.fade_out(2.0);
    assert_near(slider.after(1.0)?, Vec3::X * 0.5);
    Ok(slider)
}

fn finished() -> Result<Slider> {
    let mut slider = Slider::new()?;
    slider.animator()?.cross_fade("x", 0.5)?.looping = false;
    assert_near(slider.after(5.0)?, Vec3::X * 4.0);
    assert!(slider.animator()?.playback("x").is_some_and(|playback| playback.is_finished()));
    Ok(slider)
}

#[test]
fn play_calls_a_clip_back_from_a_fade_out() -> Result {
    let mut slider = half_faded_out()?;
    assert!(!slider.animator()?.play("x")?.is_fading_out());
    assert_near(slider.after(2.0)?, Vec3::X * 3.0);

    let mut slider = half_faded_out()?;
    slider.animator()?.play_all();
    assert_near(slider.after(2.0)?, vec3(3.0, 2.0, 2.0) / 3.0);
    Ok(())
}

#[test]
fn a_fade_in_goes_on_from_where_a_fade_out_had_got_to() -> Result {
    let calls: [fn(&mut Slider) -> Result; 3] = [
        |slider| slider.animator()?.play("x").map(|playback| _ = playback.fade_in(2.0)),
        |slider| slider.animator()?.cross_fade("x", 2.0).map(drop),
        |slider| slider.animator().map(|own| _ = own.playback_mut("x").map(|playback| playback.fade_in(2.0))),
    ];
    for call in calls {
        let mut slider = half_faded_out()?;
        call(&mut slider)?;
        assert_near(slider.after(1.0)?, Vec3::X * 2.0 * 0.75);
    }
    Ok(())
}

#[test]
fn speed_0_pauses_a_cross_fade() -> Result {
    let mut slider = Slider::new()?;
    slider.animator()?.play("x")?;
    slider.animator()?.cross_fade("y", 4.0)?;
    assert_near(slider.after(1.0)?, vec3(0.75, 0.25, 0.0));
    slider.animator()?.playbacks_mut().for_each(|(_, playback)| playback.speed = 0.0);
    assert_near(slider.after(9.0)?, vec3(0.75, 0.25, 0.0));
    assert!(!slider.scene.is_animating());

    let elsewhere = slider.scene.add(engine_scene::Node::default())?;
    slider.animator()?.play("z")?.mask = vec![elsewhere];
    assert_near(slider.after(9.0)?, vec3(0.75, 0.25, 0.0));
    slider.animator()?.playbacks_mut().for_each(|(_, playback)| playback.speed = 1.0);
    assert_near(slider.after(1.0)?, vec3(1.0, 1.0, 0.0));
    Ok(())
}

#[test]
fn speed_0_pauses_a_lone_fade_but_not_one_to_or_from_a_still() -> Result {
    let mut slider = half_faded_out()?;
    slider.animator()?.playbacks_mut().for_each(|(_, playback)| playback.speed = 0.0);
    assert_near(slider.after(9.0)?, Vec3::X * 0.5);

    let mut slider = Slider::new()?;
    slider.animator()?.play("x")?;
    let still = slider.animator()?.cross_fade("y", 2.0)?;
    (still.time, still.speed) = (3.0, 0.0);
    assert_near(slider.after(1.0)?, vec3(0.5, 1.5, 0.0));
    assert_near(slider.after(1.0)?, Vec3::Y * 3.0);
    slider.animator()?.cross_fade("z", 2.0)?;
    assert_near(slider.after(1.0)?, vec3(0.0, 1.5, 0.5));
    Ok(())
}

#[test]
fn a_finished_one_shot_starts_again() -> Result {
    let mut slider = finished()?;
    assert_eq!(slider.animator()?.cross_fade("x", 2.0)?.time, 0.0);
    assert!(slider.scene.is_animating());
    assert_near(slider.after(0.5)?, Vec3::X * (0.75 * 4.0 + 0.25 * 0.5));
    assert_near(slider.after(2.5)?, Vec3::X * 3.0);
    assert_eq!(slider.animator()?.playbacks().count(), 1);
    assert_near(slider.after(2.0)?, Vec3::X * 4.0);

    slider.animator()?.play("x")?;
    assert_near(slider.after(1.0)?, Vec3::X);
    Ok(())
}

#[test]
fn a_one_shot_that_is_fading_out_starts_again() -> Result {
    let mut slider = finished()?;
    slider.animator()?.cross_fade("y", 2.0)?;
    assert_near(slider.after(1.0)?, vec3(2.0, 0.5, 0.0));
    slider.animator()?.cross_fade("x", 2.0)?;
    // A quarter each of the first run's end and of "y" at 2 s, and half of the second run at 1 s.
    assert_near(slider.after(1.0)?, vec3(1.5, 0.5, 0.0));
    Ok(())
}

#[test]
fn a_one_shot_that_is_asked_for_in_every_frame_holds_its_end() -> Result {
    let mut slider = Slider::new()?;
    for second in 1..9 {
        slider.animator()?.cross_fade("x", 0.5)?.looping = false;
        assert_near(slider.after(1.0)?, Vec3::X * second.min(4) as f32);
        // A game's menu asks for nothing.
        slider.scene.set_paused(true);
        (0..3).for_each(|_| slider.scene.advance(1.0));
        slider.scene.set_paused(false);
    }
    Ok(())
}

#[test]
fn a_finished_one_shot_can_be_played_back_and_forth() -> Result {
    let mut slider = finished()?;
    slider.animator()?.play("x")?.speed = -1.0;
    assert!(slider.scene.is_animating());
    assert_near(slider.after(1.0)?, Vec3::X * 3.0);
    assert_near(slider.after(9.0)?, Vec3::ZERO);
    slider.animator()?.play("x")?.speed = 1.0;
    assert_near(slider.after(1.0)?, Vec3::X);
    Ok(())
}

#[test]
fn an_interrupted_cross_fade_takes_its_own_time_and_keeps_the_whole_weight() -> Result {
    for (first, second) in [(8.0, 1.0), (1.0, 3.0)] {
        let mut slider = Slider::new()?;
        slider.animator()?.play("x")?;
        slider.animator()?.cross_fade("y", first)?;
        slider.after(first / 2.0)?;
        slider.animator()?.cross_fade("z", second)?;
        slider.after(second / 2.0)?;
        let weights = Vec::from_iter(slider.animator()?.playbacks().map(|(_, own)| own.faded_weight()));
        assert_near(Vec3::from_slice(&weights), vec3(0.25, 0.25, 0.5));
    }
    Ok(())
}

#[test]
fn a_fade_of_no_time_needs_no_time() -> Result {
    for seconds in [0.0, -1.0, f32::NAN] {
        let mut slider = Slider::new()?;
        slider.animator()?.play("x")?.time = 1.0;
        slider.animator()?.cross_fade("y", seconds)?.time = 2.0;
        assert_near(slider.after(0.0)?, Vec3::Y * 2.0);
        assert!(slider.animator()?.playback("x").is_none());
    }
    Ok(())
}
