use glam::{Vec3, vec3};

use crate::support::{Result, Slider, assert_near, assert_refused};

#[test]
fn the_scale_and_a_pause_reach_clips_fades_and_shaders_but_not_the_unscaled_clock() -> Result {
    let mut slider = Slider::new()?;
    slider.animator()?.play("x")?;
    slider.animator()?.cross_fade("y", 2.0)?;
    slider.scene.set_time_scale(0.25)?;
    assert_near(slider.after(2.0)?, vec3(0.375, 0.125, 0.0));
    assert_eq!((slider.scene.seconds, slider.scene.delta()), (0.5, 0.5));

    slider.scene.set_paused(true);
    assert_near(slider.after(7.0)?, vec3(0.375, 0.125, 0.0));
    assert_eq!((slider.scene.seconds, slider.scene.delta()), (0.5, 0.0));
    assert!(slider.scene.is_paused() && !slider.scene.is_animating());

    slider.scene.set_paused(false);
    assert!(slider.scene.is_animating());
    assert_near(slider.after(2.0)?, vec3(0.5, 0.5, 0.0));
    assert_eq!((slider.scene.seconds, slider.scene.unscaled_seconds()), (1.0, 11.0));
    Ok(())
}

#[test]
fn an_animator_has_a_scale_of_its_own() -> Result {
    let mut slider = Slider::new()?;
    slider.animator()?.play("x")?;
    slider.scene.set_time_scale(0.5)?;
    slider.animator()?.set_time_scale(3.0)?;
    assert_near(slider.after(1.0)?, Vec3::X * 1.5);
    slider.animator()?.set_time_scale(0.0)?;
    assert_near(slider.after(1.0)?, Vec3::X * 1.5);
    assert!(!slider.scene.is_animating());
    Ok(())
}

#[test]
fn a_bad_scale_is_refused_and_a_huge_one_does_no_harm() -> Result {
    let mut slider = Slider::new()?;
    for (scale, words) in [(-1.0, "negative"), (f32::NAN, "finite"), (f32::INFINITY, "finite")] {
        assert_refused(slider.scene.set_time_scale(scale), words);
        assert_refused(slider.animator()?.set_time_scale(scale), words);
    }
    assert_eq!((slider.scene.time_scale(), slider.animator()?.time_scale()), (1.0, 1.0));
    slider.animator()?.play("x")?.looping = false;
    slider.scene.set_time_scale(f32::MAX)?;
    slider.animator()?.set_time_scale(f32::MAX)?;
    assert_near(slider.after(9.0)?, Vec3::X * 4.0);
    assert!(slider.scene.seconds.is_finite());
    Ok(())
}
