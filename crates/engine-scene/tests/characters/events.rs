use engine_scene::{Clip, Model, ModelParts, Node, Scene};
use glam::Vec3;

use crate::support::{Result, Slider, assert_refused, moves};

fn marked() -> Result<Slider> {
    let mut slider = Slider::new()?;
    for (time, name) in [(3.0, "right"), (0.0, "start"), (4.0, "end"), (1.0, "left")] {
        slider.animator()?.add_event("x", time, name)?;
    }
    slider.animator()?.play("x")?;
    Ok(slider)
}

#[test]
fn each_event_comes_once_a_lap_in_order() -> Result {
    let mut slider = marked()?;
    let steps = [
        (0.0, ""),
        (1.0, "start left"),
        (0.0, ""),
        (1.0, ""),
        (2.0, "right end"),
        (0.5, "start"),
        (7.5, "left right end start left right end start"),
        (0.5, ""),
    ];
    for (seconds, expected) in steps {
        assert_eq!(slider.events_of(seconds)?, expected);
    }
    Ok(())
}

#[test]
fn no_frame_rate_loses_or_repeats_an_event() -> Result {
    for rate in [7, 30, 60, 144, 1000] {
        let (mut slider, mut heard) = (marked()?, Vec::new());
        for _ in 0..rate * 42 {
            heard.extend(slider.events_of(1.0 / rate as f32)?.split_whitespace().map(str::to_owned));
        }
        assert_eq!(heard.join(" "), "start left right end ".repeat(10) + "start left", "{rate}");
    }
    Ok(())
}

#[test]
fn events_follow_reversals_jumps_ends_and_restarts() -> Result {
    let mut slider = marked()?;
    let playback = slider.animator()?.play("x")?;
    (playback.time, playback.speed) = (3.5, -1.0);
    assert_eq!(slider.events_of(4.75)?, "right left start end right");

    let playback = slider.animator()?.play("x")?;
    (playback.time, playback.speed, playback.looping) = (2.0, 1.0, false);
    assert_eq!(slider.events_of(9.0)?, "right end");
    assert_eq!(slider.events_of(9.0)?, "");
    slider.animator()?.cross_fade("x", 2.0)?;
    assert_eq!(slider.events_of(1.0)?, "start left");
    let event = &slider.animator()?.events()[1];
    assert_eq!((&*event.clip, event.time, event.weight), ("x", 1.0, 0.5));

    slider.animator()?.play("x")?.weight = 0.0;
    assert_eq!(slider.events_of(9.0)?, "");
    Ok(())
}

#[test]
fn a_model_hands_its_events_to_each_copy() -> Result {
    let mut parts = ModelParts::default();
    let node = parts.scene.add(Node::default())?;
    let mut clip = Clip::new("hop", vec![moves(node, &[(0.0, Vec3::ZERO), (1.0, Vec3::Y)])?]);
    clip.add_event(0.5, "top")?;
    parts.clips.push(clip);
    let (model, mut scene) = (Model::from(parts), Scene::default());
    let copies = [scene.spawn(&model)?, scene.spawn(&model)?];
    scene.animator_mut(copies[1])?.add_event("hop", 0.25, "own")?;
    for (root, count) in copies.into_iter().zip([1, 2]) {
        scene.animator_mut(root)?.play("hop")?;
        scene.advance(0.75);
        assert_eq!(scene.animator(root)?.events().len(), count);
    }
    Ok(())
}

#[test]
fn a_bad_event_is_refused_and_a_wild_speed_is_bounded() -> Result {
    let mut slider = marked()?;
    for time in [-0.1, 4.1, f32::NAN] {
        assert_refused(slider.animator()?.add_event("x", time, "late"), "its clip's duration");
    }
    assert_refused(slider.animator()?.add_event("w", 0.0, "lost"), r#"no clip named "w""#);
    for speed in [1e30, f32::INFINITY, f32::NAN] {
        slider.animator()?.play("x")?.speed = speed;
        slider.after(1.0)?;
        assert!(slider.animator()?.events().len() <= 4 * 65);
    }
    Ok(())
}
