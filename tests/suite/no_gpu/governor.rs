use std::time::Duration;

use engine_core::{Governor, prelude::Quality};

const TARGET: f32 = 1.0 / 60.0;

/// A GPU on which High at full scale takes `load` times the target, each lower preset 0.6 of that, give or take 10%.
/// Returns the moments at which the governor changed anything.
fn play(governor: &mut Governor, load: f32, has_vsync: bool, seconds: f32) -> Vec<f32> {
    let (mut random, mut now, mut changes) = (fastrand::Rng::with_seed(1), 0.0, Vec::new());
    while now < seconds {
        let before = (governor.quality(), governor.scale());
        let work = load
            * 0.6_f32.powi(Quality::High as i32 - before.0 as i32)
            * before.1.powi(2)
            * (0.9 + 0.2 * random.f32());
        let stall = if random.u8(..) == 0 { 0.3 } else { 0.0 };
        let frame = TARGET * if has_vsync { work.ceil() } else { work } + stall;
        governor.observe(frame, work > 1.0 || !has_vsync);
        now += frame;
        changes.extend((before != (governor.quality(), governor.scale())).then_some(now));
    }
    changes
}

#[test]
fn it_settles_on_the_best_rung_that_is_fast_enough_and_climbs_back() {
    for has_vsync in [false, true] {
        let mut governor = Governor::new(Duration::from_secs_f32(TARGET));
        assert_eq!(play(&mut governor, 0.5, has_vsync, 60.0), [0.0; 0]);
        // Medium takes 1.2 times the target at a scale of 1, and 0.87 at 0.85.
        let changes = play(&mut governor, 2.0, has_vsync, 100.0);
        assert_eq!((governor.quality(), governor.scale()), (Quality::Medium, 0.85));
        // Under vsync it has to try the rung above, after 8 s and after 32 more.
        assert!(changes[2] < 2.0 && changes.len() == if has_vsync { 7 } else { 3 }, "{changes:?}");
        play(&mut governor, 0.5, has_vsync, 200.0);
        assert_eq!((governor.quality(), governor.scale()), (Quality::High, 1.0));
    }
}

#[test]
fn it_keeps_to_the_presets_that_it_is_given() {
    let mut governor = Governor::within(Duration::from_secs_f32(TARGET), Quality::Medium..=Quality::Medium);
    play(&mut governor, 100.0, false, 60.0);
    assert_eq!((governor.quality(), governor.scale()), (Quality::Medium, 0.35));
}

/// The rungs that it takes in two minutes of frames that last 1/30 s whatever it does.
fn rungs_at_thirty(mut governor: Governor, is_gpu_behind: bool) -> Vec<(Quality, f32)> {
    let step = |_| {
        governor.observe(2.0 * TARGET, is_gpu_behind);
        (governor.quality(), governor.scale())
    };
    (0..3600).map(step).collect()
}

#[test]
fn it_lowers_nothing_for_a_slow_game_or_a_slow_display() {
    let governor = Governor::new(Duration::from_secs_f32(TARGET));
    assert!(rungs_at_thirty(governor.clone(), false).iter().all(|&rung| rung == (Quality::High, 1.0)));
    // A driver that seems busy misleads it for a moment, once.
    let misled = rungs_at_thirty(governor.clone(), true);
    assert!(misled[60..].iter().all(|&rung| rung == (Quality::High, 1.0)));
    assert!(misled.iter().all(|&(_, scale)| scale >= 0.7));
    let climbing = rungs_at_thirty(governor.starting_low(), false);
    assert_eq!([climbing[0], climbing[3599]], [(Quality::Low, 1.0), (Quality::High, 1.0)]);
}

#[test]
fn starting_low_a_weak_device_never_tries_high() {
    let mut governor = Governor::new(Duration::from_secs_f32(TARGET)).starting_low();
    for _ in 0..300 {
        // Medium takes 0.88 times the target at a scale of 0.7, and 1.3 at 0.85.
        play(&mut governor, 3.0, true, 1.0);
        assert!(governor.quality() < Quality::High);
    }
}

#[test]
fn it_goes_on_to_low_where_only_that_gains_a_refresh() {
    let mut governor = Governor::new(Duration::from_secs_f32(TARGET));
    for _ in 0..200 {
        let is_late = governor.quality() > Quality::Low;
        governor.observe(if is_late { 2.0 * TARGET } else { TARGET }, is_late);
    }
    assert_eq!((governor.quality(), governor.scale()), (Quality::Low, 1.0));
}

#[test]
fn with_an_upscaler_it_gives_up_pixels_before_the_preset() {
    let mut governor = Governor::new(Duration::from_secs_f32(TARGET));
    governor.follow_upscaler(true);
    play(&mut governor, 2.0, false, 100.0);
    assert_eq!((governor.quality(), governor.scale()), (Quality::High, 0.67));
    governor.follow_upscaler(false);
    assert_eq!((governor.quality(), governor.scale()), (Quality::Medium, 0.85));
}

#[test]
fn the_runners_own_climbs_from_low_at_full_scale_unless_compiling_causes_hitches() {
    let settled = |load, compile_frames: &[f32]| {
        let mut governor = Governor::of_runner();
        assert_eq!(governor.quality(), Quality::Low);
        compile_frames.iter().for_each(|&seconds| governor.observe_compilation(seconds));
        play(&mut governor, load, true, 30.0);
        (governor.quality(), governor.scale())
    };
    assert_eq!(settled(0.5, &[]), (Quality::High, 1.0));
    assert_eq!(settled(0.5, &[0.3, 0.02, 0.02, 0.02]), (Quality::High, 1.0));
    assert_eq!(settled(0.5, &[0.3]), (Quality::High, 1.0));
    assert_eq!(settled(0.5, &[0.3, 0.1, 0.02]), (Quality::Low, 1.0));
    assert_eq!(settled(1.4, &[]), (Quality::Medium, 1.0));
    assert_eq!(settled(9.0, &[]), (Quality::Low, 1.0));
}
