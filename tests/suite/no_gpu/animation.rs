use engine_core::{
    prelude::*,
    scene::{Clip, Interpolation, Layers, Property, Ray, Track},
};

use crate::support::{Result, assert_near, rigs};

#[test]
fn each_interpolation_gives_the_value_of_the_specification() -> Result {
    // A quarter of the way through 2 s, the Hermite weights are 27/32, 9/64, 5/32 and -3/64.
    let cubic = 27.0 / 32.0 + 2.0 * 9.0 / 64.0 * 4.0 + 5.0 / 32.0 * 3.0 - 2.0 * 3.0 / 64.0 * 8.0;
    let cases: [(_, &[f32], _); 3] = [
        (Interpolation::Step, &[1.0, 3.0], 1.0),
        (Interpolation::Linear, &[1.0, 3.0], 1.5),
        (Interpolation::CubicSpline, &[99.0, 1.0, 4.0, 8.0, 3.0, 99.0], cubic),
    ];
    for (interpolation, values, expected) in cases {
        let mut scene = Scene::default();
        let node = scene.add(Node::default())?;
        scene.set_clips(
            node,
            vec![Clip::new(
                "clip",
                vec![Track::new(node, Property::Weights, interpolation, [1.0, 3.0], values)?],
            )],
        )?;
        scene.animator_mut(node)?.play("clip")?;
        scene.advance(1.5);
        assert_eq!(scene.morph_weights(node)?, [expected], "{interpolation:?}");
    }
    Ok(())
}

#[test]
fn clips_mix_by_speed_weight_mask_and_fade() -> Result {
    let mut scene = Scene::default();
    let [body, arm] = [scene.add(Node::default())?, scene.add(Node::default())?];
    let slide = |name: &str, to: Vec3| {
        let track = |node| {
            Track::new(
                node,
                Property::Translation,
                Interpolation::Linear,
                [0.0, 4.0],
                [[0.0; 3], (to * 4.0).into()].concat(),
            )
        };
        Clip::new(name, vec![track(body).unwrap(), track(arm).unwrap()])
    };
    scene.set_clips(body, vec![slide("x", Vec3::X), slide("y", Vec3::Y), slide("z", Vec3::Z)])?;
    let after = |scene: &mut Scene, seconds| {
        scene.advance(seconds);
        [body, arm].map(|node| scene.transform(node).unwrap().translation)
    };
    scene.animator_mut(body)?.play("x")?.speed = 2.0;
    assert_eq!(after(&mut scene, 2.5), [Vec3::X; 2], "it loops");
    scene.animator_mut(body)?.play("x")?.weight = 0.5;
    assert_eq!(after(&mut scene, 0.0), [Vec3::X * 0.5; 2], "half of the rest pose");
    scene.animator_mut(body)?.play("x")?.weight = 1.0;
    scene.animator_mut(body)?.cross_fade("y", 2.0)?.looping = false;
    assert_eq!(after(&mut scene, 1.0), [vec3(1.5, 0.5, 0.0); 2], "half way through the fade");
    scene.animator_mut(body)?.play("z")?.mask = vec![arm];
    assert_eq!(after(&mut scene, 5.0), [Vec3::Y * 4.0, Vec3::Z], "it holds its end, under the mask");
    assert!(scene.animator_mut(body)?.playback_mut("x").is_none());
    Ok(())
}

#[test]
fn a_posed_copy_has_the_corners_worked_out_by_hand() -> Result {
    let (model, mut scene) = (rigs::bending().load()?, Scene::default());
    let [posed, resting] = [scene.spawn(&model)?, scene.spawn(&model)?];
    let sword = scene.add(Node::default().at(Vec3::X).child_of(scene.find(posed, "tip").unwrap()))?;
    scene.animator_mut(posed)?.play("bend")?.time = 1.0;
    scene.animator_mut(posed)?.play("swell")?.time = 0.5;
    scene.advance(0.0);
    // The morph moves the right corners to x = 1.5, and then the top ones turn around (0, 1).
    let corners = [vec3(0.0, 2.5, 0.0), vec3(-1.0, -1.0, 0.0), vec3(1.5, -1.0, 0.0)];
    scene.triangles(posed)?[1]
        .into_iter()
        .zip(corners)
        .for_each(|(found, expected)| assert_near(found, expected, 0.0, "corner"));
    assert_eq!(scene.triangles(resting)?[1][0], vec3(1.0, 1.0, 0.0));
    assert_near(scene.world_transform(sword)?.translation.into(), Vec3::Y * 2.0, 0.0, "the sword");
    assert_near(scene.bounds().max, vec3(1.5, 2.5, 0.0), 0.0, "the bounds");

    let hit = scene.pick(Ray { origin: vec3(0.0, 2.0, 3.0), direction: Vec3::NEG_Z }, Layers::ALL).unwrap();
    assert!(scene.ancestors(hit.node).any(|node| node == posed));
    assert_eq!((hit.point, hit.normal, hit.distance), (Vec3::Y * 2.0, Vec3::Z, 3.0));
    assert_eq!(scene.pick(Ray { origin: vec3(0.9, 2.0, 3.0), direction: Vec3::NEG_Z }, Layers::ALL), None);
    Ok(())
}

fn sliding_node(scene: &mut Scene) -> Result<NodeId> {
    let node = scene.add(Node::default())?;
    let ends = [0.0, 0.0, 0.0, 8.0, 0.0, 0.0];
    let track = Track::new(node, Property::Translation, Interpolation::Linear, [0.0, 8.0], ends)?;
    scene.set_clips(node, vec![Clip::new("slide", vec![track])])?;
    Ok(node)
}

#[test]
fn a_clip_that_is_paused_or_holds_its_end_does_not_animate() -> Result {
    let mut scene = Scene::default();
    let node = sliding_node(&mut scene)?;
    assert!(!scene.is_animating());
    scene.animator_mut(node)?.play("slide")?.looping = false;
    assert!(scene.is_animating());
    for (speed, seconds, is_animating) in [(0.0, 1.0, false), (1.0, 7.0, true), (1.0, 2.0, false)] {
        scene.animator_mut(node)?.playback_mut("slide").unwrap().speed = speed;
        scene.advance(seconds);
        assert_eq!(scene.is_animating(), is_animating, "{seconds} s at a speed of {speed}");
    }
    Ok(())
}

#[test]
fn thousands_of_animators_each_keep_their_own_time() -> Result {
    let mut scene = Scene::default();
    let nodes = (0..5000).map(|_| sliding_node(&mut scene)).collect::<Result<Vec<_>>>()?;
    let speed = |index: usize| index as f32 / 1024.0;
    for (index, &node) in nodes.iter().enumerate() {
        scene.animator_mut(node)?.play("slide")?.speed = speed(index);
    }
    scene.advance(1.0);
    for (index, &node) in nodes.iter().enumerate() {
        assert_near(scene.transform(node)?.translation, Vec3::X * speed(index), 1e-5, index);
    }
    Ok(())
}

#[test]
fn a_clip_fades_in_from_the_rest_pose() -> Result {
    let mut scene = Scene::default();
    let node = scene.add(Node::default())?;
    let track = Track::new(node, Property::Translation, Interpolation::Step, [0.0], [4.0, 0.0, 0.0])?;
    scene.set_clips(node, vec![Clip::new("aside", vec![track])])?;
    assert!(!scene.animator_mut(node)?.is_playing());
    scene.animator_mut(node)?.play("aside")?.fade_in(2.0);
    scene.advance(0.5);
    assert_near(scene.transform(node)?.translation, Vec3::X, 1e-5, "a quarter of the way");
    assert!(scene.animator_mut(node)?.is_playing());
    Ok(())
}

#[test]
fn rotations_follow_the_shorter_arc_whatever_the_keys_spacing_length_and_sign() -> Result {
    // The angle is a tenth of the time. Some keys are nearly parallel, and others far apart.
    let times = [0.0, 0.1, 0.7, 1.3, 9.0, 9.2, 20.0];
    for factors in [[1.0, 1.0], [1.0, -1.0], [3.0, 0.5]] {
        let key = |index: usize| (Quat::from_rotation_z(times[index] / 10.0) * factors[index % 2]).to_array();
        let mut scene = Scene::default();
        let node = scene.add(Node::default())?;
        let keys = Vec::from_iter((0..times.len()).flat_map(key));
        let track = Track::new(node, Property::Rotation, Interpolation::Linear, times, keys)?;
        scene.set_clips(node, vec![Clip::new("turn", vec![track])])?;
        for time in (0..400).map(|step| step as f32 / 20.0) {
            scene.animator_mut(node)?.play("turn")?.time = time;
            scene.advance(0.0);
            let (turned, (sin, cos)) = (scene.transform(node)?.rotation * Vec3::X, (time / 10.0).sin_cos());
            assert!(turned.abs_diff_eq(vec3(cos, sin, 0.0), 1e-5), "{factors:?} at {time}: {turned}");
        }
    }
    Ok(())
}
