use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use engine_scene::{AdditiveBase, Clip, Interpolation, Property, Track};
use glam::{Quat, Vec3, vec3};

use crate::support::{Result, Slider, assert_near, assert_refused, moves, turns};

fn with_flinch() -> Result<Slider> {
    let mut slider = Slider::new()?;
    let track = moves(slider.node, &[(0.0, Vec3::Y * 10.0), (4.0, Vec3::Y * 14.0)])?;
    slider.scene.add_clips(slider.root, vec![Clip::new("flinch", vec![track])])?;
    slider.animator()?.play("x")?;
    Ok(slider)
}

#[test]
fn a_layer_adds_its_difference_by_weight_and_outlasts_cross_fades() -> Result {
    for (base, height) in [(AdditiveBase::FirstFrame, 0.0), (AdditiveBase::RestPose, 10.0)] {
        let mut slider = with_flinch()?;
        slider.animator()?.play_additive("flinch", base)?.weight = 2.0;
        assert_near(slider.after(1.0)?, vec3(1.0, 2.0 * (height + 1.0), 0.0));
        slider.animator()?.cross_fade("z", 0.5)?;
        assert_near(slider.after(1.0)?, vec3(0.0, 2.0 * (height + 2.0), 1.0));
    }
    Ok(())
}

#[test]
fn a_layer_keeps_to_its_mask_does_not_pile_up_and_leaves_nothing() -> Result {
    let mut slider = with_flinch()?;
    let elsewhere = slider.scene.add(engine_scene::Node::default())?;
    slider.animator()?.play_additive("flinch", AdditiveBase::RestPose)?.mask = vec![elsewhere];
    assert_near(slider.after(1.0)?, Vec3::X);

    slider.animator()?.stop();
    slider.animator()?.play_additive("flinch", AdditiveBase::FirstFrame)?.fade_out(4.0);
    for height in [0.75, 1.0, 0.75, 0.0] {
        assert_near(slider.after(1.0)?, Vec3::Y * height);
    }
    assert!(!slider.animator()?.is_playing());
    assert_refused(slider.animator()?.play_additive("w", AdditiveBase::RestPose), "no clip");
    Ok(())
}

#[test]
fn rotations_compose_in_the_joints_space_and_scales_multiply() -> Result {
    let Slider { mut scene, root, node } = Slider::new()?;
    let grows = |keys: [f32; 2]| {
        Track::new(
            node,
            Property::Scale,
            Interpolation::Linear,
            [0.0, 1.0],
            keys.map(|key| [key; 3]).concat(),
        )
    };
    let base = vec![turns(node, &[(0.0, Quat::from_rotation_y(FRAC_PI_2))])?, grows([3.0, 3.0])?];
    let start = Quat::from_rotation_z(1.0);
    let nod = turns(node, &[(0.0, start), (1.0, -start * Quat::from_rotation_x(FRAC_PI_2))])?;
    scene.set_clips(root, vec![Clip::new("base", base), Clip::new("nod", vec![nod, grows([2.0, 4.0])?])])?;
    scene.animator_mut(root)?.play("base")?;
    scene.animator_mut(root)?.play_additive("nod", AdditiveBase::FirstFrame)?.weight = 0.5;
    scene.advance(1.0);
    // The node faces +X, and nods by 45 degrees.
    assert_near(scene.transform(node)?.rotation * Vec3::Z, vec3(1.0, -1.0, 0.0) * FRAC_1_SQRT_2);
    assert_near(scene.transform(node)?.scale, Vec3::splat(4.5));
    Ok(())
}
