use engine_scene::{Clip, Interpolation, Property, SceneError, Subject};
use glam::{Vec3, vec3};

use crate::support::{Result, Slider, assert_near, moves};

#[test]
fn playbacks_are_listed_and_keys_are_read() -> Result {
    let mut slider = Slider::new()?;
    slider.animator()?.play("z")?.speed = 2.0;
    slider.animator()?.cross_fade("x", 4.0)?;
    slider.after(1.0)?;
    let animator = slider.scene.animator(slider.root)?;
    let listed = animator
        .playbacks()
        .map(|(clip, own)| (clip.name(), own.time, own.faded_weight(), own.is_fading_out()));
    assert_eq!(Vec::from_iter(listed), [("z", 2.0, 0.75, true), ("x", 1.0, 0.25, false)]);

    let track = &animator.clips()[1].tracks()[0];
    assert_eq!(track.subject(), Subject::Node(slider.node, Property::Translation));
    assert_eq!((track.interpolation(), track.times()), (Interpolation::Linear, &[0.0, 4.0][..]));
    assert_eq!(track.values(), [0.0, 0.0, 0.0, 0.0, 4.0, 0.0]);
    assert_eq!([-1.0, 1.0, 9.0, f32::NAN].map(|time| track.value_at(time)[1]), [0.0, 1.0, 4.0, 0.0]);
    assert_eq!(slider.scene.animator(slider.node).err(), Some(SceneError::NoClips));
    Ok(())
}

#[test]
fn added_clips_leave_what_plays_and_the_rest_pose_alone() -> Result {
    let mut slider = Slider::new()?;
    slider.animator()?.play("x")?;
    slider.after(2.0)?;
    let track = moves(slider.node, &[(0.0, Vec3::Y * 8.0)])?;
    slider.scene.add_clips(slider.root, vec![Clip::new("up", vec![track])])?;
    slider.animator()?.play("up")?.weight = 0.25;
    slider.animator()?.play("x")?.weight = 0.25;
    assert_near(slider.after(1.0)?, vec3(0.75, 2.0, 0.0));

    let taken = slider.scene.add_clips(slider.root, vec![Clip::new("new", vec![]), Clip::new("x", vec![])]);
    assert_eq!(taken, Err(SceneError::ClipNameTaken("x".into())));
    assert_eq!(slider.animator()?.clips().len(), 4);
    Ok(())
}
