//! However many nodes move, and however their slots are ordered, their objects are the same.

use std::collections::{HashMap, HashSet};

use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{HandleKind, Influences, SceneError, Skin},
};
use fastrand::Rng;

use crate::support::Result;

fn placement(rng: &mut Rng) -> Transform {
    let [translation, turn] = [(); 2].map(|()| vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5);
    Transform::at(translation).rotated(Quat::from_scaled_axis(turn)).scaled(Vec3::ONE + turn * 0.01)
}

fn cards(scene: &mut Scene, count: usize) -> Result<Vec<NodeId>> {
    let node = Node::mesh(scene.add_mesh(Mesh::quad(1.0)), scene.add_material(Material::default())?);
    (0..count).map(|_| Ok(scene.add(node.clone())?)).collect()
}

/// Parents before their children.
fn from_the_top(scene: &Scene) -> Vec<(NodeId, Option<NodeId>)> {
    let nodes = scene.roots().flat_map(|root| scene.descendants(root));
    nodes.map(|node| (node, scene.ancestors(node).nth(1))).collect()
}

#[track_caller]
fn assert_composed_from_the_root_down(scene: &Scene) -> Result {
    let mut worlds = HashMap::<_, Affine3A>::new();
    for (node, parent) in from_the_top(scene) {
        let Transform { translation, rotation, scale } = scene.transform(node)?;
        let origin = if parent.is_some() { Vec3::ZERO } else { scene.origin().as_vec3() };
        let own = Affine3A::from_scale_rotation_translation(scale, rotation, translation - origin);
        let world = parent.map_or(own, |parent| worlds[&parent] * own);
        assert_eq!(scene.object(node).unwrap().world, world, "{node:?}");
        worlds.insert(node, world);
    }
    Ok(())
}

#[test]
fn any_number_of_moves_in_any_forest_changes_exactly_what_is_below_them() -> Result {
    const COUNT: usize = 36_000;
    type ParentOf = fn(usize, &mut Rng) -> Option<usize>;
    let shapes: [ParentOf; 5] = [
        |index, _| (index > 0).then_some(0),
        |index, _| (index % 5 > 0).then_some(index - index % 5),
        |index, _| (index % 10 > 0).then(|| index - 1),
        |index, _| (index % 3000 > 0).then(|| index - 1),
        |index, rng| (index % 7 > 0).then(|| rng.usize(..index)),
    ];
    let orders: [fn(&mut [NodeId], &mut Rng); 3] =
        [|_, _| {}, |nodes, _| nodes.reverse(), |nodes, rng| rng.shuffle(nodes)];
    let rng = &mut Rng::with_seed(1);
    for (parent_of, reorder) in shapes.into_iter().flat_map(|shape| orders.map(|order| (shape, order))) {
        let mut scene = Scene::default();
        let camera = scene.add(Node::camera(Camera::perspective(1.0, 0.1)).at(Vec3::X * 600.0))?;
        scene.keep_origin_near(camera)?;
        let mut nodes = cards(&mut scene, COUNT)?;
        reorder(&mut nodes, rng);
        for (index, &node) in nodes.iter().enumerate() {
            scene.set_parent(node, parent_of(index, rng).map(|parent| nodes[parent]))?;
        }
        // The first node alone, which is a root, then a few, and then ever more.
        for step in [COUNT, 997, 13, 3, 1] {
            let before = scene.update_objects();
            let moving: Vec<_> = nodes.iter().copied().step_by(step).collect();
            let places: Vec<_> = moving.iter().map(|_| placement(rng)).collect();
            scene.set_transforms(&moving, |index| places[index])?;
            assert!(moving.iter().zip(places).all(|(&node, place)| scene.transform(node) == Ok(place)));
            scene.update_objects();
            assert_composed_from_the_root_down(&scene)?;
            let mut expected: HashSet<_> = moving.iter().map(|node| node.slot()).collect();
            for (node, parent) in from_the_top(&scene) {
                if parent.is_some_and(|parent| expected.contains(&parent.slot())) {
                    expected.insert(node.slot());
                }
            }
            assert!(expected == scene.changed_objects(0..usize::MAX, before).collect(), "a step of {step}");
        }
    }
    Ok(())
}

#[test]
fn moves_mix_with_other_changes_before_a_settling() -> Result {
    let (mut scene, rng) = (Scene::default(), &mut Rng::with_seed(2));
    let mut nodes = cards(&mut scene, 400)?;
    for edits in [4, 20, 400].repeat(30) {
        for _ in 0..edits {
            let [node, other] = [(); 2].map(|()| nodes[rng.usize(..nodes.len())]);
            scene.set_transform(node, placement(rng))?;
            match rng.u8(..8) {
                0 | 1 => _ = scene.set_parent(node, Some(other)),
                2 => scene.set_parent(node, None)?,
                3 => scene.set_visible(other, rng.bool())?,
                4 => {
                    scene.remove(node)?;
                    nodes.retain(|&node| scene.transform(node).is_ok());
                    nodes.extend(cards(&mut scene, 400 - nodes.len())?);
                }
                _ => {}
            }
        }
        scene.update_objects();
        assert_composed_from_the_root_down(&scene)?;
    }
    Ok(())
}

#[test]
fn a_moved_ancestor_of_a_joint_moves_its_skin_among_few_nodes_or_many() -> Result {
    for bystanders in [0, 1000] {
        let mut scene = Scene::default();
        cards(&mut scene, bystanders)?;
        let mesh = Mesh::quad(2.0).with_influences(vec![vec![Influences::default(); 4]])?;
        let skinned = Node::mesh(scene.add_mesh(mesh), scene.add_material(Material::default())?);
        let (skinned, root) = (scene.add(skinned)?, scene.add(Node::default())?);
        let joint = scene.add(Node::default().child_of(root).at(Vec3::Y))?;
        scene.set_skin(skinned, Skin::new([(joint, Affine3A::IDENTITY)]))?;
        let before = scene.update_objects();
        scene.set_translation(root, Vec3::X * 5.0)?;
        assert_eq!(scene.bounds().max, vec3(6.0, 2.0, 0.0));
        assert_eq!(Vec::from_iter(scene.changed_objects(0..usize::MAX, before)), [skinned.slot()]);
    }
    Ok(())
}

#[test]
fn of_thousands_of_moves_a_nodes_last_counts_and_a_foreign_one_is_an_error() -> Result {
    let mut scene = Scene::default();
    let own = cards(&mut scene, 17_000)?;
    let nodes = [&own[..], &cards(&mut Scene::default(), 40_000)?[39_999..], &own].concat();
    let outcome = scene.set_transforms(&nodes, |index| Transform::at(Vec3::X * index as f32));
    assert_eq!(outcome, Err(SceneError::Stale(HandleKind::Node)));
    for (index, node) in own.into_iter().enumerate() {
        assert_eq!(scene.transform(node)?.translation.x, (17_001 + index) as f32);
    }
    Ok(())
}
