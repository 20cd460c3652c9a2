//! Characters that appear small are posed less often.

use std::f32::consts::FRAC_PI_2;

use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{Clip, Influences, Interpolation, Projection, Property, Skin, Track, ViewCamera},
};

use crate::support::Result;

/// Its box has a radius of 1.5. Its clip slides `hand` along X at 1 m/s for 64 s, which moves no vertex.
struct Character {
    root: NodeId,
    hand: NodeId,
}

fn add_character(scene: &mut Scene, is_skinned: bool) -> Result<Character> {
    let mesh = Mesh::cuboid(vec3(1.0, 2.0, 2.0)).with_influences(vec![vec![Influences::default(); 24]])?;
    let body = Node::mesh(scene.add_mesh(mesh), scene.add_material(Material::default())?);
    let root = scene.add(Node::default())?;
    let (body, hand) = (scene.add(body.child_of(root))?, scene.add(Node::default().child_of(root))?);
    if is_skinned {
        scene.set_skin(body, Skin::new([root, hand].map(|joint| (joint, Affine3A::IDENTITY))))?;
    }
    let keys = [0.0, 0.0, 0.0, 64.0, 0.0, 0.0];
    let track = Track::new(hand, Property::Translation, Interpolation::Linear, [0.0, 64.0], keys)?;
    scene.set_clips(root, vec![Clip::new("slide", vec![track])])?;
    scene.animator_mut(root)?.play("slide")?;
    scene.update_objects();
    Ok(Character { root, hand })
}

/// A character covers 150 / `distance` pixels, so its interval is `distance` * `error` / 5.
fn viewer(distance: f32, error: f32) -> Result<(ViewCamera, f32)> {
    let place = Affine3A::from_translation(Vec3::Z * distance);
    Ok((ViewCamera::new(Camera::perspective(FRAC_PI_2, 0.1), &place, [300, 200])?, error))
}

/// Advances by a second, and tells which were posed.
fn step(scene: &mut Scene, characters: &[Character]) -> Vec<bool> {
    let hands = |scene: &Scene| Vec::from_iter(characters.iter().map(|one| scene.transform(one.hand)));
    let before = hands(scene);
    scene.advance(1.0);
    scene.update_objects();
    hands(scene).into_iter().zip(before).map(|(now, before)| now != before).collect()
}

#[test]
fn the_interval_follows_the_most_demanding_viewer_and_characters_take_turns() -> Result {
    // A character covers 1.5 / 36 * 200 pixels, so its interval is 3.6.
    let map = Camera::new(Projection::Orthographic { height: 36.0, near: 0.1, far: 9.0 });
    let cases = [
        (vec![], 1),
        (vec![viewer(9.0, 1.0)?], 1),
        (vec![viewer(11.0, 1.0)?], 2),
        (vec![viewer(11.0, 2.0)?], 4),
        (vec![viewer(999.0, 1.0)?], 8),
        (vec![viewer(999.0, 1.0)?, viewer(16.0, 1.0)?], 3),
        (vec![viewer(999.0, f32::NAN)?], 1),
        (vec![(ViewCamera::new(map, &Affine3A::IDENTITY, [300, 200])?, 1.0)], 3),
    ];
    for (viewers, interval) in cases {
        let mut scene = Scene::default();
        let characters = (0..24).map(|_| add_character(&mut scene, true)).collect::<Result<Vec<_>>>()?;
        scene.set_lod_cameras(&viewers);
        assert_eq!(step(&mut scene, &characters), [true; 24], "the first pose");
        (0..8).for_each(|_| _ = step(&mut scene, &characters));
        let mut poses = [0; 24];
        for second in 10..34 {
            let posed = step(&mut scene, &characters);
            assert_eq!(posed.iter().filter(|&&is_posed| is_posed).count(), 24 / interval, "{interval}");
            for index in (0..24).filter(|&index| posed[index]) {
                assert_eq!(scene.transform(characters[index].hand)?.translation.x, second as f32);
                poses[index] += 1;
            }
        }
        assert_eq!(poses, [24 / interval; 24]);
        scene.set_lod_cameras(&[viewer(2.0, 1.0)?]);
        assert_eq!(step(&mut scene, &characters), [true; 24], "a cut to a close-up");
    }
    Ok(())
}

#[test]
fn what_has_no_skin_is_hidden_fades_or_carries_a_camera_is_always_posed() -> Result {
    let mut scene = Scene::default();
    let characters =
        [false, true, true, true].map(|is_skinned| add_character(&mut scene, is_skinned).unwrap());
    let [_, hidden, fading, filming] = &characters;
    scene.set_visible(hidden.root, false)?;
    scene.animator_mut(fading.root)?.play("slide")?.fade_in(16.0);
    scene.add(Node::camera(Camera::perspective(1.0, 0.1)).child_of(filming.hand))?;
    scene.update_objects();
    scene.set_lod_cameras(&[viewer(999.0, 1.0)?]);
    (0..16).for_each(|index| assert_eq!(step(&mut scene, &characters), [true; 4], "step {index}"));
    Ok(())
}

#[test]
fn a_far_character_comes_to_rest_in_its_true_pose() -> Result {
    for steps in 2..10 {
        let mut scene = Scene::default();
        let [ending, pausing] = [add_character(&mut scene, true)?, add_character(&mut scene, true)?];
        let playback = scene.animator_mut(ending.root)?.play("slide")?;
        (playback.looping, playback.time) = (false, 64.0 - steps as f32);
        scene.set_lod_cameras(&[viewer(999.0, 1.0)?]);
        (0..steps).for_each(|_| scene.advance(1.0));
        assert_eq!(scene.transform(ending.hand)?.translation.x, 64.0);

        scene.animator_mut(pausing.root)?.play("slide")?.speed = 0.0;
        for _ in 0..8 {
            let is_posed = scene.transform(pausing.hand)?.translation.x == steps as f32;
            assert_eq!(scene.is_animating(), !is_posed);
            scene.advance(1.0);
        }
        assert!(!scene.is_animating());
    }
    Ok(())
}
