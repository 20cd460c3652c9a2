use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, FRAC_PI_6};

use engine_scene::{Clip, LookAt, Node, NodeId, Scene, Transform, TwoBoneIk};
use glam::{Quat, Vec3, vec3};

use crate::support::{Result, assert_near, assert_refused, place, turns};

/// A leg that hangs straight down, with a thigh of 3 that has a twist joint, and a shin of 4.
fn leg(scene: &mut Scene, above: Transform) -> Result<[NodeId; 3]> {
    let mut parent = scene.add(Node::default().at(above))?;
    let mut add = |length: f32| {
        parent = scene.add(Node::default().at(Vec3::NEG_Y * length).child_of(parent))?;
        Ok(parent)
    };
    let [hip, _twist, knee, foot] = [add(0.0)?, add(1.0)?, add(2.0)?, add(4.0)?];
    Ok([hip, knee, foot])
}

#[test]
fn a_limb_makes_a_3_4_5_triangle_towards_its_pole_under_any_parent() -> Result {
    let turned = Transform::at(Vec3::ONE).rotated(Quat::from_rotation_x(FRAC_PI_2));
    for above in [Transform::IDENTITY, turned.scaled(Vec3::splat(0.5)), turned.scaled(vec3(-1.0, 2.0, 1.0))] {
        let (mut scene, world) = (Scene::default(), |point| above.to_affine().transform_point3(point));
        let joints = leg(&mut scene, above)?;
        for (aim, side) in
            [(Vec3::NEG_Y, Vec3::Z), (Vec3::NEG_Y, Vec3::NEG_X), (Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z)]
        {
            scene.reach(TwoBoneIk::new(joints, world(aim * 5.0)).pole(world(side + aim)))?;
            assert_near(place(&scene, joints[1])?, world(aim * 1.8 + side * 2.4));
            assert_near(place(&scene, joints[2])?, world(aim * 5.0));
        }
    }
    Ok(())
}

#[test]
fn a_bent_knee_stays_a_hinge_and_a_foot_can_stay_level() -> Result {
    let mut scene = Scene::default();
    let joints @ [_, knee, foot] = leg(&mut scene, Transform::IDENTITY)?;
    scene.set_rotation(knee, Quat::from_rotation_x(0.3))?;
    let reach = TwoBoneIk::new(joints, Vec3::NEG_Y * 5.0);
    for (reach, side) in [(reach, Vec3::Z), (reach.pole(Vec3::X), Vec3::X)] {
        scene.reach(reach.keeping_end_rotation())?;
        assert_near(place(&scene, knee)?, Vec3::NEG_Y * 1.8 + side * 2.4);
        assert_near(scene.transform(knee)?.rotation.to_scaled_axis(), Vec3::X * FRAC_PI_2);
        assert_near(Transform::from(scene.world_transform(foot)?).rotation.to_scaled_axis(), Vec3::X * 0.3);
    }
    Ok(())
}

#[test]
fn a_target_out_of_reach_is_pointed_at() -> Result {
    let mut scene = Scene::default();
    let joints = leg(&mut scene, Transform::IDENTITY)?;
    for (target, end) in
        [(Vec3::X * 99.0, Vec3::X * 7.0), (Vec3::Z * 0.5, Vec3::Z), (Vec3::ZERO, Vec3::NEG_Y)]
    {
        scene.reach(TwoBoneIk::new(joints, target))?;
        assert_near(place(&scene, joints[2])?, end);
    }
    Ok(())
}

#[test]
fn a_weight_does_not_pile_up_whether_or_not_a_clip_poses_the_joints() -> Result {
    let mut scene = Scene::default();
    let joints = leg(&mut scene, Transform::IDENTITY)?;
    let reach = TwoBoneIk::new(joints, Vec3::X * 99.0);
    for _ in 0..3 {
        scene.advance(0.1);
        scene.reach(reach.weight(0.5))?;
        assert_near(place(&scene, joints[2])?, vec3(7.0, -7.0, 0.0) * FRAC_1_SQRT_2);
    }
    // Half way from 30 degrees to 90.
    let lift = turns(joints[0], &[(0.0, Quat::from_rotation_z(FRAC_PI_6))])?;
    scene.add_clips(joints[0], vec![Clip::new("lift", vec![lift])])?;
    scene.animator_mut(joints[0])?.play("lift")?;
    for _ in 0..3 {
        scene.advance(0.1);
        scene.reach(reach.weight(0.5))?;
        assert_near(place(&scene, joints[2])?, vec3(0.75_f32.sqrt(), -0.5, 0.0) * 7.0);
    }
    scene.animator_mut(joints[0])?.play("lift")?.weight = 0.0;
    scene.advance(0.1);
    scene.reach(reach.weight(0.0))?;
    assert_near(place(&scene, joints[2])?, Vec3::NEG_Y * 7.0);
    Ok(())
}

#[test]
fn a_head_faces_its_target_without_rolling_within_its_limit() -> Result {
    let mut scene = Scene::default();
    let body = Transform::at(Vec3::Y).rotated(Quat::from_rotation_y(FRAC_PI_2)).scaled(Vec3::splat(0.01));
    let body = scene.add(Node::default().at(body))?;
    let head = scene.add(Node::default().at(Vec3::Y * 100.0).child_of(body))?;
    // The joint faces +X, from a height of 2.
    let (eye, diagonal) = (Vec3::Y * 2.0, vec3(1.0, 0.0, 1.0) * FRAC_1_SQRT_2);
    let aside = LookAt::new(head, eye + Vec3::Z);
    let cases = [
        (LookAt::new(head, eye + vec3(2.0, 1.0, 2.0)), vec3(2.0, 1.0, 2.0) / 3.0),
        (LookAt::new(head, eye - Vec3::X), Vec3::NEG_X),
        (aside.limit(FRAC_PI_4), diagonal),
        (aside.limit(FRAC_PI_4), diagonal),
        (aside.weight(0.5), diagonal),
        (aside.axes(Vec3::NEG_Z, Vec3::Y), Vec3::NEG_Z),
        (LookAt::new(head, eye), Vec3::X),
    ];
    for (look, expected) in cases {
        scene.look_at(look)?;
        let world = scene.world_transform(head)?;
        assert_near(world.transform_vector3(Vec3::Z * 100.0), expected);
        assert_near(world.transform_vector3(Vec3::X * 100.0), Vec3::Y.cross(expected).normalize());
    }
    Ok(())
}

#[test]
fn bad_ik_is_refused_and_a_flattened_model_is_left_alone() -> Result {
    let mut scene = Scene::default();
    let joints @ [hip, knee, foot] = leg(&mut scene, Transform::IDENTITY.scaled(Vec3::ZERO))?;
    let (reach, look) = (TwoBoneIk::new(joints, Vec3::X), LookAt::new(hip, Vec3::X));
    let stump = scene.add(Node::default().child_of(knee))?;
    assert_refused(scene.reach(TwoBoneIk::new([hip, foot, knee], Vec3::X)), "below the one before");
    assert_refused(scene.reach(TwoBoneIk::new([hip, knee, stump], Vec3::X)), "length");
    assert_refused(scene.reach(TwoBoneIk::new(joints, Vec3::NAN)), "finite");
    assert_refused(scene.reach(reach.pole(Vec3::INFINITY)), "finite");
    assert_refused(scene.reach(reach.weight(1.5)), "from 0 to 1");
    assert_refused(scene.look_at(LookAt::new(hip, Vec3::NAN)), "finite");
    assert_refused(scene.look_at(look.weight(f32::NAN)), "from 0 to 1");
    assert_refused(scene.look_at(look.limit(-1.0)), "limit");
    assert_refused(scene.look_at(look.axes(Vec3::Y, Vec3::Y)), "parallel");

    scene.reach(reach)?;
    scene.look_at(look)?;
    assert_eq!(scene.transform(hip)?, Transform::IDENTITY);
    scene.remove(foot)?;
    assert_refused(scene.reach(reach), "removed");
    Ok(())
}
