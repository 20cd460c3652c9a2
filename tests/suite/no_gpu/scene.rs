use engine_core::{
    prelude::*,
    scene::{HandleKind, Model, SceneError},
};

use crate::support::Result;

#[test]
fn a_stale_handle_is_an_error_and_never_another_node() -> Result {
    let mut scene = Scene::default();
    let parent = scene.add(Node::default())?;
    let child = scene.add(Node::light(Light::point(1.0)).child_of(parent))?;
    scene.remove(parent)?;
    let successors = [scene.add(Node::default())?, scene.add(Node::default())?];
    for stale in [parent, child] {
        assert_eq!(scene.set_translation(stale, Vec3::ONE), Err(SceneError::Stale(HandleKind::Node)));
    }
    assert_eq!(
        successors.map(|node| scene.transform(node)),
        [Ok(Transform::IDENTITY), Ok(Transform::IDENTITY)]
    );
    assert_eq!(scene.lights().count(), 0);
    Ok(())
}

#[test]
fn bad_changes_are_refused_and_change_nothing() -> Result {
    let mut scene = Scene::default();
    let (mesh, material) = (scene.add_mesh(Mesh::plane(1.0)), scene.add_material(Material::default())?);
    let parent = scene.add(Node::default().at(Vec3::X))?;
    let child = scene.add(Node::mesh(mesh, material).child_of(parent))?;
    assert_eq!(scene.set_parent(parent, Some(child)), Err(SceneError::Cycle));
    assert_eq!(scene.set_translation(parent, Vec3::NAN), Err(SceneError::NotFinite("a transform")));
    assert_eq!(scene.remove_mesh(mesh), Err(SceneError::InUse(HandleKind::Mesh)));
    assert!(
        scene.add(Node::camera(Camera::perspective(0.0, 0.1))).is_err()
            && scene.add(Node::light(Light::point(-1.0))).is_err()
    );
    assert_eq!(
        Mesh::new(vec![Vec3::ZERO; 3], vec![0, 1, 3]),
        Err(SceneError::IndexOutOfRange { index: 3, vertices: 3 })
    );
    assert_eq!(scene.bounds().center(), Vec3::X);
    Ok(())
}

#[test]
fn a_deep_chain_settles_without_recursion() -> Result {
    let mut scene = Scene::default();
    let root = scene.add(Node::default())?;
    let tip =
        (0..200_000).try_fold(root, |parent, _| scene.add(Node::default().at(Vec3::X).child_of(parent)))?;
    scene.set_rotation(root, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0))?;
    scene.update_objects();
    assert_eq!(Vec3::from(scene.object(tip).unwrap().world.translation), Vec3::X * -200_000.0);
    Ok(scene.remove(root)?)
}

#[test]
fn spawns_of_one_model_share_its_meshes_and_materials() -> Result {
    let mut source = Scene::default();
    let part = Node::mesh(source.add_mesh(Mesh::plane(1.0)), source.add_material(Material::default())?);
    source.add(part.named("part"))?;
    let (model, mut scene) = (Model::from(source), Scene::default());
    let [first, second] =
        [scene.spawn(&model)?, scene.spawn(&model)?].map(|root| scene.find(root, "part").unwrap());
    assert_ne!(first, second);
    assert_eq!(scene.renderable(first)?, scene.renderable(second)?);
    assert_eq!((scene.mesh_table().iter().count(), scene.material_table().iter().count()), (1, 1));
    Ok(())
}

#[test]
fn shapes_face_outward_and_have_the_counts_of_the_benchmarks() {
    let shapes = [
        (Mesh::cuboid(vec3(1.0, 2.0, 3.0)), 24, 12),
        (Mesh::sphere(0.6, 32, 17), 594, 1024),
        (Mesh::plane(2.0), 4, 2),
        (Mesh::torus(1.0, 0.3, 8, 6), 63, 96),
    ];
    for (mesh, vertices, triangles) in shapes {
        assert_eq!((mesh.positions().len(), mesh.indices().len() / 3), (vertices, triangles));
        for triangle in mesh.indices().chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| mesh.positions()[triangle[corner] as usize]);
            assert!((b - a).cross(c - a).dot(mesh.normals().unwrap()[triangle[0] as usize]) > 0.0);
        }
    }
}

#[test]
fn many_nodes_move_at_once_in_any_order_and_a_bad_one_holds_up_no_other() -> Result {
    for count in [10, 20_000] {
        let mut scene = Scene::default();
        let parent = scene.add(Node::default().at(Vec3::Y))?;
        let node = |index| if index % 3 == 0 { Node::default().child_of(parent) } else { Node::default() };
        let mut nodes = (0..count).map(|index| scene.add(node(index))).collect::<Result<Vec<_>, _>>()?;
        fastrand::Rng::with_seed(1).shuffle(&mut nodes);
        let place = |index: usize| Vec3::X * index as f32;
        scene.set_transforms(&nodes, |index| Transform::at(place(index)))?;

        let spoilt = |index| Transform::at(if index == 2 { Vec3::NAN } else { -place(index) });
        assert_eq!(scene.set_transforms(&nodes, spoilt), Err(SceneError::NotFinite("a transform")));
        scene.update_objects();
        for (index, &node) in nodes.iter().enumerate() {
            let own = if index == 2 { place(index) } else { -place(index) };
            let lift = if scene.children(parent)?.contains(&node) { Vec3::Y } else { Vec3::ZERO };
            assert_eq!(Vec3::from(scene.object(node).unwrap().world.translation), own + lift);
        }

        scene.remove(nodes[0])?;
        let successor = scene.add(Node::default())?;
        assert_eq!(
            scene.set_transforms(&nodes, |_| Transform::at(Vec3::Z)),
            Err(SceneError::Stale(HandleKind::Node))
        );
        assert_eq!(scene.transform(successor)?, Transform::IDENTITY);
        assert_eq!(scene.transform(nodes[1])?, Transform::at(Vec3::Z));
    }
    Ok(())
}

#[test]
fn a_handle_of_another_scene_is_an_error_and_changes_nothing() -> Result {
    use engine_core::scene::{Clip, Interpolation, Property, Renderable, Track};
    let filled = || {
        let mut scene = Scene::default();
        let drawn = Renderable {
            mesh: scene.add_mesh(Mesh::quad(1.0)),
            material: scene.add_material(Material::default())?,
        };
        let node = scene.add(Node::mesh(drawn.mesh, drawn.material))?;
        anyhow::Ok((scene, node, drawn))
    };
    let [(mut scene, own, _), (_, node, drawn)] = [filled()?, filled()?];
    let track = Track::new(node, Property::Translation, Interpolation::Linear, [0.0], [1.0; 3])?;
    let outcomes = [
        scene.remove(node),
        scene.set_parent(own, Some(node)),
        scene.set_transforms(&[node], |_| Transform::at(Vec3::X)),
        scene.set_mesh(drawn.mesh, Mesh::quad(2.0)),
        scene.remove_material(drawn.material),
        scene.set_renderable(own, Some(drawn)),
        scene.set_clips(own, vec![Clip::new("foreign", vec![track])]),
    ];
    assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(SceneError::Stale(_)))), "{outcomes:?}");
    assert_eq!(scene.transform(own)?, Transform::IDENTITY);
    Ok(())
}

#[test]
fn children_keep_their_order_through_any_removals_and_moves() -> Result {
    let (mut scene, mut random) = (Scene::default(), fastrand::Rng::with_seed(3));
    let parents = [scene.add(Node::default())?, scene.add(Node::default())?];
    let mut expected = [Vec::new(), Vec::new()];
    for _ in 0..5000 {
        let (from, to) = (random.usize(..2), random.usize(..2));
        let taken = random
            .choice(0..expected[from].len())
            .filter(|_| random.u8(..5) < 3)
            .map(|index| expected[from].remove(index));
        match taken {
            Some(child) if random.u8(..5) < 3 => scene.remove(child)?,
            Some(child) => scene.set_parent(child, Some(parents[to])).map(|()| expected[to].push(child))?,
            None => expected[to].push(scene.add(Node::default().child_of(parents[to]))?),
        }
        if random.u8(..4) == 0 {
            assert_eq!(scene.children(parents[from])?, expected[from]);
            assert_eq!(Vec::from_iter(scene.descendants(parents[from]).skip(1)), expected[from]);
        }
    }
    Ok(())
}

#[test]
fn a_joint_that_is_removed_from_a_hidden_skin_stays_where_it_last_was() -> Result {
    use engine_core::scene::{Influences, Skin};
    let mut scene = Scene::default();
    let mesh = Mesh::quad(2.0).with_influences(vec![vec![Influences::default(); 4]])?;
    let card = Node::mesh(scene.add_mesh(mesh), scene.add_material(Material::default())?);
    let (card, joint) = (scene.add(card)?, scene.add(Node::default().at(Vec3::Z * 7.0))?);
    scene.set_skin(card, Skin::new([(joint, engine_core::glam::Affine3A::IDENTITY)]))?;
    scene.set_visible(card, false)?;
    scene.update_objects();
    scene.remove(joint)?;
    scene.set_visible(card, true)?;
    assert_eq!(scene.bounds().center(), Vec3::Z * 7.0);
    Ok(())
}
