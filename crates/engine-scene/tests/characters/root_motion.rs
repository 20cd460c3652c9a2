use std::f32::consts::{FRAC_PI_2, PI};

use engine_scene::{
    Camera, Clip, Influences, Interpolation, Material, Mesh, Node, NodeId, Property, RootMotion, Scene, Skin,
    Track, Transform, ViewCamera,
};
use glam::{Affine3A, Quat, Vec3, vec3};

use crate::support::{Result, Slider, assert_near, assert_refused, moves, place, turns};

/// Hips in an armature of centimetres with -Z up. In 2 s "walk" takes them 3 m along +Z, and 0.1 m up and down.
/// "corner" takes them 1 m along +Z and 1 m along +X, and turns them from +Z to +X.
fn walker(scene: &mut Scene) -> Result<[NodeId; 2]> {
    let root = scene.add(Node::default())?;
    let armature = Transform::IDENTITY.rotated(Quat::from_rotation_x(FRAC_PI_2)).scaled(Vec3::splat(0.01));
    let armature = scene.add(Node::default().at(armature).child_of(root))?;
    let hips = scene.add(Node::default().child_of(armature))?;
    let start = vec3(0.0, 20.0, -100.0);
    let walk = [(0.0, start), (1.0, vec3(0.0, 120.0, -110.0)), (2.0, vec3(0.0, 320.0, -100.0))];
    let upright = Quat::from_rotation_x(-FRAC_PI_2);
    let corner = vec![
        moves(hips, &[(0.0, start), (2.0, vec3(100.0, 120.0, -100.0))])?,
        turns(hips, &[(0.0, upright), (2.0, upright * Quat::from_rotation_y(FRAC_PI_2))])?,
    ];
    scene.set_clips(root, vec![Clip::new("walk", vec![moves(hips, &walk)?]), Clip::new("corner", corner)])?;
    Ok([root, hips])
}

#[test]
fn the_travel_leaves_the_hips_and_is_reported_across_laps() -> Result {
    let mut scene = Scene::default();
    let [root, hips] = walker(&mut scene)?;
    scene.extract_root_motion(root, "walk", hips, RootMotion::Travel)?;
    let steps = [
        (1.0, 1.0, 1.0, 1.1),
        (1.0, 1.5, 2.5, 1.05),
        (1.0, 6.0, 9.0, 1.05),
        (-1.0, 1.0, -1.5, 1.05),
        (0.0, 1.0, 0.0, 1.05),
    ];
    for (speed, seconds, metres, height) in steps {
        scene.animator_mut(root)?.play("walk")?.speed = speed;
        scene.advance(seconds);
        assert_near(scene.animator(root)?.root_motion().translation, Vec3::Z * metres);
        assert_near(place(&scene, hips)?, vec3(0.0, height, 0.2));
    }
    Ok(())
}

#[test]
fn a_root_that_follows_puts_the_hips_where_the_clip_had_them() -> Result {
    for scale in [Vec3::splat(2.0), vec3(-1.0, 1.0, 1.0)] {
        let mut scene = Scene::default();
        let [[plain, its_hips], [root, hips]] = [walker(&mut scene)?, walker(&mut scene)?];
        scene.extract_root_motion(root, "corner", hips, RootMotion::TravelAndTurn)?;
        for root in [plain, root] {
            scene.set_transform(
                root,
                Transform::at(Vec3::X).rotated(Quat::from_rotation_y(1.0)).scaled(scale),
            )?;
            scene.animator_mut(root)?.play("corner")?.looping = false;
        }
        for _ in 0..20 {
            scene.advance(0.13);
            scene.apply_root_motion(root)?;
            let [found, expected] = [scene.world_transform(hips)?, scene.world_transform(its_hips)?];
            for point in [Vec3::ZERO, Vec3::Z * 100.0] {
                assert_near(found.transform_point3(point), expected.transform_point3(point));
            }
        }
    }
    Ok(())
}

#[test]
fn laps_of_a_corner_go_round_a_square() -> Result {
    for steps in [1, 7] {
        let mut scene = Scene::default();
        let [root, hips] = walker(&mut scene)?;
        scene.extract_root_motion(root, "corner", hips, RootMotion::TravelAndTurn)?;
        scene.animator_mut(root)?.play("corner")?;
        for _ in 0..steps {
            scene.advance(14.0 / steps as f32);
            scene.apply_root_motion(root)?;
        }
        // Every four loops close the path. Three more go by (1, 1), (1, -1) and (-1, -1).
        assert_near(place(&scene, hips)?, vec3(1.0, 1.0, 0.2 - 1.0));
        assert_near(scene.transform(root)?.rotation * Vec3::Z, Vec3::NEG_X);
    }
    Ok(())
}

#[test]
fn a_turn_on_the_spot_may_exceed_half_a_circle() -> Result {
    let Slider { mut scene, root, node } = Slider::new()?;
    let keys = [0.0, 1.0, 2.0, 3.0].map(|time| (time, Quat::from_rotation_y(time * FRAC_PI_2)));
    scene.add_clips(root, vec![Clip::new("spin", vec![turns(node, &keys)?])])?;
    scene.extract_root_motion(root, "spin", node, RootMotion::TravelAndTurn)?;
    scene.animator_mut(root)?.play("spin")?.weight = 0.5;
    scene.advance(3.0);
    let (sin, cos) = (0.75 * PI).sin_cos();
    assert_near(scene.animator(root)?.root_motion().rotation * Vec3::Z, vec3(sin, 0.0, cos));
    assert_near(scene.transform(node)?.rotation * Vec3::Z, Vec3::Z);
    Ok(())
}

#[test]
fn motion_is_mixed_by_weight_and_a_spline_keeps_its_curve() -> Result {
    let mut slider = Slider::new()?;
    let (root, node) = (slider.root, slider.node);
    // A curve from rest to rest, with a tangent that lifts the hips by a quarter at half way.
    let keys =
        [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::ZERO, vec3(1.0, 0.0, 8.0), Vec3::ZERO].map(|key| key.to_array());
    let track =
        Track::new(node, Property::Translation, Interpolation::CubicSpline, [0.0, 2.0], keys.concat())?;
    slider.scene.add_clips(root, vec![Clip::new("dash", vec![track])])?;
    slider.scene.extract_root_motion(root, "dash", node, RootMotion::Travel)?;
    slider.animator()?.play("dash")?;
    assert_near(slider.after(1.0)?, vec3(1.0, 0.25, 0.0));
    assert_near(slider.animator()?.root_motion().translation, Vec3::Z * 4.0);

    slider.scene.extract_root_motion(root, "x", node, RootMotion::Travel)?;
    slider.animator()?.play("x")?.weight = 2.0;
    slider.animator()?.play("y")?;
    slider.after(1.0)?;
    assert_near(slider.animator()?.root_motion().translation, vec3(0.5, 0.0, 1.0));
    Ok(())
}

#[test]
fn a_far_character_that_skips_poses_loses_no_motion_and_no_event() -> Result {
    let mut scene = Scene::default();
    let [root, hips] = walker(&mut scene)?;
    let mesh = Mesh::cuboid(Vec3::ONE).with_influences(vec![vec![Influences::default(); 24]])?;
    let body = Node::mesh(scene.add_mesh(mesh), scene.add_material(Material::default())?);
    let body = scene.add(body.child_of(root))?;
    scene.set_skin(body, Skin::new([(hips, Affine3A::IDENTITY)]))?;
    scene.extract_root_motion(root, "walk", hips, RootMotion::Travel)?;
    scene.animator_mut(root)?.add_event("walk", 0.3, "step")?;
    scene.animator_mut(root)?.play("walk")?;
    scene.update_objects();
    let far = Affine3A::from_translation(Vec3::Z * 999.0);
    scene.set_lod_cameras(&[(ViewCamera::new(Camera::perspective(1.0, 0.1), &far, [300, 200])?, 1.0)]);
    let (mut poses, mut steps) = (0, 0);
    for _ in 0..32 {
        let before = scene.transform(hips)?;
        scene.advance(0.125);
        poses += usize::from(scene.transform(hips)? != before);
        steps += scene.animator(root)?.events().len();
        scene.apply_root_motion(root)?;
    }
    assert!(poses <= 5 && steps == 2, "{poses} poses and {steps} steps");
    assert_near(place(&scene, root)?, Vec3::Z * 6.0);
    Ok(())
}

#[test]
fn bad_root_motion_is_refused() -> Result {
    let Slider { mut scene, root, node } = Slider::new()?;
    let still = scene.add(Node::default().child_of(root))?;
    let flat = scene.add(Node::default().at(Transform::IDENTITY.scaled(Vec3::ZERO)).child_of(root))?;
    let hidden = scene.add(Node::default().child_of(flat))?;
    scene.extract_root_motion(root, "y", node, RootMotion::Travel)?;
    let cases = [
        ("w", node, "no clip"),
        ("x", root, "below"),
        ("x", still, "does not move"),
        ("x", hidden, "zero"),
        ("y", node, "already"),
    ];
    for (clip, joint, words) in cases {
        assert_refused(scene.extract_root_motion(root, clip, joint, RootMotion::Travel), words);
    }
    assert_refused(scene.apply_root_motion(node), "no animation clips");
    Ok(())
}
