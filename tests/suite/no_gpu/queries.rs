//! Rays, sphere casts and bounds.

use engine_core::{
    glam::{Affine3A, DVec3},
    prelude::*,
    scene::{Cast, HandleKind, Influences, MorphTarget, Ray, SceneError, Skin, UvSet},
};
use fastrand::Rng;

use crate::support::{Result, assert_near};

fn add(scene: &mut Scene, mesh: Mesh) -> Result<NodeId> {
    let node = Node::mesh(scene.add_mesh(mesh), scene.add_material(Material::default())?);
    Ok(scene.add(node)?)
}

/// From (0, 0) to (4, 4) in the plane z = 0. Triangle 0 is the half by the origin, and a UV is a quarter of a place.
fn square() -> Result<Mesh> {
    let uvs = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
    let mesh = Mesh::new(uvs.map(|uv| uv.extend(0.0) * 4.0).into(), vec![0, 1, 2, 1, 3, 2])?;
    Ok(mesh.with_uvs(UvSet::First, uvs.into())?)
}

fn down_from(origin: Vec3) -> Cast {
    Cast::new(Ray { origin, direction: Vec3::NEG_Z })
}

#[test]
fn a_hit_has_the_values_worked_out_by_hand() -> Result {
    let mut scene = Scene::default();
    let node = add(&mut scene, square()?)?;
    let sideways = Cast::new(Ray { origin: vec3(-9.0, 1.0, 0.0), direction: Vec3::X * 2.0 });
    let from_behind = Cast::new(Ray { origin: vec3(1.0, 2.0, -10.0), direction: Vec3::Z });
    // The edge's and the corner's are right triangles: 3, 4, 5 and 2, 3, 6, 7.
    let cases = [
        ("ray", down_from(vec3(3.0, 2.0, 10.0)), 10.0, vec3(3.0, 2.0, 0.0), Vec3::Z, 1),
        ("face", down_from(vec3(1.0, 2.0, 10.0)).radius(2.0), 8.0, vec3(1.0, 2.0, 0.0), Vec3::Z, 0),
        ("back", from_behind.radius(2.0), 8.0, vec3(1.0, 2.0, 0.0), Vec3::NEG_Z, 0),
        (
            "edge",
            down_from(vec3(7.0, 1.0, 10.0)).radius(5.0),
            6.0,
            vec3(4.0, 1.0, 0.0),
            vec3(0.6, 0.0, 0.8),
            1,
        ),
        (
            "corner",
            down_from(vec3(-2.0, -3.0, 10.0)).radius(7.0),
            4.0,
            Vec3::ZERO,
            vec3(-2.0, -3.0, 6.0) / 7.0,
            0,
        ),
        ("in the plane", sideways.radius(1.0), 4.0, Vec3::Y, Vec3::NEG_X, 0),
        ("in touch", down_from(vec3(3.0, 2.0, -1.0)).radius(3.0), 0.0, vec3(3.0, 2.0, 0.0), Vec3::NEG_Z, 1),
        ("centred", down_from(vec3(1.0, 1.0, 0.0)).radius(1.0), 0.0, vec3(1.0, 1.0, 0.0), Vec3::Z, 0),
    ];
    for (name, cast, distance, point, normal, triangle) in cases {
        let hit = scene.cast(cast)?.expect(name);
        assert_eq!((hit.node, hit.triangle, hit.distance), (node, triangle, distance), "{name}");
        assert_near(hit.point, point, 0.0, name);
        assert_near(hit.normal, normal, 0.0, name);
        assert_near(hit.uv.expect(name).extend(0.0), point / 4.0, 0.0, name);
        assert_eq!(scene.cast(cast.within(distance))?, Some(hit), "{name}");
        assert!(distance == 0.0 || scene.cast(cast.within(distance - 0.01))?.is_none(), "{name}");
        assert_eq!(scene.cast(cast.layers(Layers::only(1)))?, None, "{name}");
    }
    for beside_or_past in [vec3(-3.0, -4.0, 10.0), vec3(1.0, 1.0, -5.0)] {
        assert_eq!(scene.cast(down_from(beside_or_past).radius(4.9))?, None);
    }
    Ok(())
}

#[test]
fn a_bad_cast_is_an_error() -> Result {
    let mut scene = Scene::default();
    let good = down_from(Vec3::ONE);
    assert_eq!(scene.cast(good.within(f32::INFINITY))?, None);
    add(&mut scene, square()?)?;
    let along = |direction| Ray { origin: Vec3::ONE, direction };
    for cast in [down_from(Vec3::NAN), Cast::new(along(Vec3::INFINITY)), good.radius(f32::NAN)] {
        assert!(matches!(scene.cast(cast), Err(SceneError::NotFinite(_))), "{cast:?}");
    }
    for cast in [Cast::new(along(Vec3::ZERO)), good.radius(-1.0), good.within(-1.0), good.within(f32::NAN)] {
        assert!(matches!(scene.cast(cast), Err(SceneError::OutOfRange(_))), "{cast:?}");
    }
    assert_eq!([Vec3::ZERO, Vec3::NAN].map(|direction| scene.pick(along(direction), Layers::ALL)), [None; 2]);
    Ok(())
}

#[test]
fn a_flattened_node_is_hit_and_one_that_overflows_is_not() -> Result {
    let mut scene = Scene::default();
    let (flat, huge) = (add(&mut scene, Mesh::cuboid(Vec3::ONE))?, add(&mut scene, square()?)?);
    scene.set_transform(flat, Transform::at(Vec3::Z).scaled(vec3(1.0, 1.0, 0.0)))?;
    scene.set_transform(huge, Transform::at(Vec3::Z * 2.0).scaled(Vec3::MAX))?;
    let hit = scene.cast(down_from(vec3(0.25, 0.125, 5.0)))?;
    assert_eq!(hit.map(|hit| (hit.node, hit.distance)), Some((flat, 4.0)));
    Ok(())
}

#[test]
fn a_mesh_that_is_reordered_after_a_cast_is_still_hit() -> Result {
    let (mesh, mut scene) = (std::sync::Arc::new(Mesh::torus(2.0, 1.0, 16, 16)), Scene::default());
    let (id, material) = (scene.add_mesh(mesh.clone()), scene.add_material(Material::default())?);
    scene.add(Node::mesh(id, material))?;
    let cast = down_from(vec3(0.3, 0.2, 9.0));
    let before = scene.cast(cast)?.unwrap();
    assert_eq!(*mesh, Mesh::torus(2.0, 1.0, 16, 16));
    scene.set_mesh(id, square()?)?;
    scene.set_mesh(id, std::sync::Arc::into_inner(mesh).unwrap().inside_out())?;
    assert_eq!(scene.cast(cast)?.map(|hit| hit.point), Some(before.point));
    Ok(())
}

#[test]
fn casts_and_bounds_follow_a_pose() -> Result {
    let mut scene = Scene::default();
    let target = MorphTarget::new(vec![Vec3::Z; 4]).uvs(UvSet::First, vec![Vec2::X; 4]);
    let mesh =
        square()?.with_influences(vec![vec![Influences::default(); 4]])?.with_morph_targets(vec![target])?;
    let (root, skinned) = (scene.add(Node::default())?, add(&mut scene, mesh)?);
    assert!(scene.world_bounds(root)?.is_empty());
    let joint = scene.add(Node::default().child_of(root))?;
    scene.set_parent(skinned, Some(root))?;
    scene.set_skin(skinned, Skin::new([(joint, Affine3A::IDENTITY)]))?;
    let cast = down_from(vec3(11.0, 1.0, 5.0));
    assert_eq!(scene.cast(cast)?, None);
    scene.set_translation(joint, Vec3::X * 10.0)?;
    assert_eq!(scene.cast(cast)?.map(|hit| hit.distance), Some(5.0));
    scene.set_morph_weights(skinned, &[2.0])?;
    assert_eq!(scene.cast(cast)?.map(|hit| (hit.distance, hit.uv)), Some((3.0, Some(vec2(2.25, 0.25)))));

    let cube = add(&mut scene, Mesh::cuboid(Vec3::splat(2.0)))?;
    scene.set_parent(cube, Some(joint))?;
    scene.set_visible(root, false)?;
    scene.set_translation(root, Vec3::Y * 2048.0)?;
    let camera = scene.add(Node::camera(Camera::perspective(1.0, 0.1)).child_of(root))?;
    scene.keep_origin_near(camera)?;
    let bounds = scene.world_bounds(root)?;
    assert_eq!([bounds.min, bounds.max], [vec3(9.0, 2047.0, -1.0), vec3(14.0, 2052.0, 2.0)]);
    scene.remove(root)?;
    assert_eq!(scene.world_bounds(root), Err(SceneError::Stale(HandleKind::Node)));
    Ok(())
}

fn vector(rng: &mut Rng, reach: f32) -> Vec3 {
    (vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

/// Often mirrored, and never scaled evenly.
fn placement(rng: &mut Rng) -> Transform {
    let scale = vector(rng, 1.5);
    Transform::at(vector(rng, 12.0))
        .rotated(Quat::from_scaled_axis(vector(rng, 3.0)))
        .scaled(scale + scale.signum() * 0.3)
}

fn soup(rng: &mut Rng) -> Result<Mesh> {
    let (centers, mut positions): (Vec<_>, _) =
        ((0..rng.u32(1..40)).map(|_| vector(rng, 2.0)).collect(), Vec::new());
    centers.into_iter().for_each(|center| positions.extend([(); 3].map(|()| center + vector(rng, 1.0))));
    let indices = (0..positions.len() as u32).collect();
    Ok(Mesh::new(positions, indices)?)
}

fn is_over(point: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0)
}

fn gap(point: DVec3, [a, b, c]: [DVec3; 3]) -> f64 {
    if is_over(point, [a, b, c]) {
        return (point - a).dot((b - a).cross(c - a).normalize()).abs();
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        point.distance(
            from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)),
        )
    };
    [(a, b), (b, c), (c, a)].map(to_edge).into_iter().fold(f64::MAX, f64::min)
}

/// A ray meets the plane. A sphere steps on by the gap that is left, which never takes it too far.
fn first_touch(ray: Ray, radius: f64, corners: [DVec3; 3]) -> Option<f64> {
    let (origin, direction, [a, b, c]) = (ray.origin.as_dvec3(), ray.direction.as_dvec3(), corners);
    if radius == 0.0 {
        let normal = (b - a).cross(c - a);
        let distance = (a - origin).dot(normal) / direction.dot(normal);
        return (distance >= 0.0 && is_over(origin + direction * distance, corners)).then_some(distance);
    }
    let mut distance = 0.0;
    while distance < 1000.0 {
        match gap(origin + direction * distance, corners) - radius {
            ..1e-7 => return Some(distance),
            left => distance += left / direction.length(),
        }
    }
    None
}

#[test]
fn casts_agree_with_testing_every_triangle_while_the_scene_changes() -> Result {
    let (mut scene, rng) = (Scene::default(), &mut Rng::with_seed(1));
    let material = scene.add_material(Material::default())?;
    let meshes = (0..5).map(|_| Ok(scene.add_mesh(soup(rng)?))).collect::<Result<Vec<_>>>()?;
    let camera = scene.add(Node::camera(Camera::perspective(1.0, 0.1)))?;
    let (mut nodes, mut hits) = (Vec::<NodeId>::new(), 0);
    for round in 0..40 {
        for _ in 0..if round % 10 == 0 { 60 } else { 3 } {
            let node = Node::mesh(meshes[rng.usize(..5)], material).at(placement(rng));
            let parent = rng.choice(&nodes).filter(|_| rng.u8(..5) == 0);
            nodes.push(scene.add(parent.map_or(node.clone(), |&parent| node.child_of(parent)))?);
        }
        // Each kind of change has a round to itself, so that none is hidden by another.
        for _ in 0..8 {
            let node = nodes[rng.usize(..nodes.len())];
            match round % 5 {
                0 => scene.remove(node)?,
                1 => scene.set_transform(node, placement(rng))?,
                2 => scene.set_visible(node, !scene.is_visible(node)?)?,
                3 => scene.set_mesh(meshes[rng.usize(..5)], soup(rng)?)?,
                _ => {
                    scene.set_translation(camera, Vec3::X * 600.0 * (round / 5 % 2) as f32)?;
                    scene.keep_origin_near(camera)?;
                }
            }
            nodes.retain(|&node| scene.transform(node).is_ok());
        }
        let mut triangles = Vec::new();
        for &node in
            nodes.iter().filter(|&&node| scene.ancestors(node).all(|id| scene.is_visible(id) == Ok(true)))
        {
            let (world, mesh) =
                (scene.world_transform(node)?, scene.mesh(scene.renderable(node)?.unwrap().mesh)?);
            let placed =
                |corners: &[Vec3; 3]| corners.map(|corner| world.transform_point3(corner).as_dvec3());
            triangles.extend(mesh.positions().as_chunks().0.iter().map(|corners| (node, placed(corners))));
        }
        for radius in [0.0, 0.0, 0.0, 0.25, 1.0].repeat(4) {
            let origin = vector(rng, 20.0);
            let ray = Ray { origin, direction: (vector(rng, 10.0) - origin).normalize() * 2.0 };
            let touch = |corners| first_touch(ray, radius.into(), corners);
            let expected = triangles.iter().filter_map(|&(_, corners)| touch(corners)).reduce(f64::min);
            let hit = scene.cast(Cast::new(ray).radius(radius))?;
            assert_eq!(hit.is_some(), expected.is_some(), "round {round}, {ray:?}, radius {radius}");
            assert!(radius > 0.0 || scene.pick(ray, Layers::ALL) == hit);
            let Some((hit, expected)) = hit.zip(expected) else { continue };
            // Floats are 0.06 mm apart at the shifted origin's distance, and a glancing hit multiplies that.
            assert!(
                (f64::from(hit.distance) - expected).abs() < 2e-3,
                "round {round}: {hit:?}, not {expected}"
            );
            let (_, corners) =
                triangles.iter().filter(|(node, _)| *node == hit.node).nth(hit.triangle).unwrap();
            assert!(gap(hit.point.as_dvec3(), *corners) < 2e-3, "round {round}: {hit:?}");
            assert_eq!(hit.uv, None);
            hits += 1;
        }
    }
    assert!(hits > 400, "{hits}");
    Ok(())
}

#[test]
fn the_patches_around_a_node_are_the_triangles_near_it_in_its_own_space() -> Result {
    let mut scene = Scene::default();
    let ground = Node::mesh(scene.add_mesh(Mesh::grid(8.0, 8)), scene.add_material(Material::default())?);
    let (ground, probe) = (scene.add(ground)?, scene.add(Node::default().at(vec3(0.5, 0.25, 2.5)))?);
    let patches = scene.patches_around(probe, Vec3::splat(0.9), Layers::ALL)?;
    assert_eq!(
        Vec::from_iter(patches.iter().map(|patch| (patch.node, patch.triangles.len()))),
        [(ground, 2)]
    );
    assert!(
        patches[0]
            .triangles
            .as_flattened()
            .iter()
            .all(|&(corner, normal)| corner.abs() == vec3(0.5, 0.25, 0.5) && normal == Vec3::Y)
    );
    Ok(())
}
