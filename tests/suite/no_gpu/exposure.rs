//! The default exposure of a scene whose models have lamps in real units.
//!
//! White paint under `lux` has a radiance of `lux` / pi. If a tenth of the lit area is above 4, that radiance is exposed to 1.2.

use std::f32::consts::PI;

use engine_core::{
    glam::Affine3A,
    prelude::*,
    scene::{Influences, Model, Skin},
};

use crate::support::Result;

/// A sun under which a floor has a radiance of `radiance`.
fn sun(radiance: f32) -> Node {
    Node::sun(Vec3::NEG_Y, radiance * PI)
}

fn add_mesh(scene: &mut Scene, mesh: Mesh, place: impl Into<Transform>) -> Result<NodeId> {
    let node = Node::mesh(scene.add_mesh(mesh), scene.add_material(Material::default())?);
    Ok(scene.add(node.at(place))?)
}

fn model_of(mesh: Option<Mesh>, nodes: impl IntoIterator<Item = Node>) -> Result<Model> {
    let mut scene = Scene::default();
    mesh.map(|mesh| add_mesh(&mut scene, mesh, Vec3::ZERO)).transpose()?;
    nodes.into_iter().try_for_each(|node| scene.add(node).map(drop))?;
    Ok(scene.into())
}

/// A model that needs an exposure of 1.2 / 120 = 0.01.
fn sunlit_floor() -> Result<Model> {
    model_of(Some(Mesh::plane(2.0)), [sun(120.0)])
}

fn scene_with(models: &[Model]) -> Result<Scene> {
    let mut scene = Scene::default();
    models.iter().try_for_each(|model| scene.spawn(model).map(drop))?;
    Ok(scene)
}

fn lens() -> Camera {
    Camera::perspective(1.0, 0.1)
}

/// What a camera with no exposure of its own has in the next frame.
fn default_of(scene: &mut Scene) -> Result<f32> {
    let camera = scene.add(Node::camera(lens()))?;
    scene.choose_default_exposure();
    Ok(scene.camera(camera)?.exposure)
}

#[track_caller]
fn assert_within(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual / expected - 1.0).abs() <= tolerance, "expected {expected}, got {actual}");
}

#[track_caller]
fn assert_close(actual: f32, expected: f32) {
    assert_within(actual, expected, 1e-5);
}

#[test]
fn only_a_model_that_its_lights_overexpose_gets_less_than_one() -> Result {
    for (radiance, expected) in [(120.0, 0.01), (4.8, 0.25), (3.9, 1.0), (0.0, 1.0)] {
        let mut scene = scene_with(&[model_of(Some(Mesh::plane(2.0)), [sun(radiance)])?])?;
        assert_close(scene.exposure_for_model_lights(), expected);
        assert_close(default_of(&mut scene)?, expected);
    }
    Ok(())
}

#[test]
fn an_exposure_that_the_game_has_set_stays() -> Result {
    let (mut scene, mut assigned) = (scene_with(&[sunlit_floor()?])?, lens());
    assigned.exposure = 3.0;
    for (camera, expected) in [(lens().exposure(1.0), 1.0), (lens().ev100(0.0), 1.0 / 1.2), (assigned, 3.0)] {
        let early = scene.add(Node::camera(camera))?;
        scene.choose_default_exposure();
        let late = scene.add(Node::camera(camera))?;
        assert_eq!([scene.camera(early)?.exposure, scene.camera(late)?.exposure], [expected; 2]);
    }
    Ok(())
}

#[test]
fn later_cameras_and_a_models_own_get_the_default() -> Result {
    let (mut scene, with_camera) = (scene_with(&[sunlit_floor()?])?, model_of(None, [Node::camera(lens())])?);
    scene.spawn(&with_camera)?;
    let zooming = scene.add(Node::camera(lens().exposure(5.0)))?;
    scene.choose_default_exposure();
    scene.spawn(&with_camera)?;
    scene.add(Node::camera(lens()))?;
    scene.set_camera(zooming, Camera::perspective(0.5, 0.1))?;
    assert_eq!(scene.cameras().count(), 4);
    scene.cameras().for_each(|(_, camera)| assert_close(camera.exposure, 0.01));
    Ok(())
}

#[test]
fn an_exposure_can_be_read_changed_and_written_back() -> Result {
    let mut scene = scene_with(&[sunlit_floor()?])?;
    let id = scene.add(Node::camera(lens()))?;
    scene.choose_default_exposure();
    let mut change = |change: fn(f32) -> f32| -> Result<f32> {
        let mut camera = scene.camera(id)?;
        camera.exposure = change(camera.exposure);
        scene.set_camera(id, camera)?;
        scene.choose_default_exposure();
        Ok(scene.camera(id)?.exposure)
    };
    assert_close(change(|exposure| exposure)?, 0.01);
    assert_close(change(|exposure| exposure * 2.0)?, 0.02);
    assert_eq!(change(|_| 1.0)?, 1.0);
    Ok(())
}

#[test]
fn models_that_come_or_go_after_the_first_frame_change_nothing() -> Result {
    let mut scene = Scene::default();
    scene.choose_default_exposure();
    scene.spawn(&sunlit_floor()?)?;
    assert_eq!(default_of(&mut scene)?, 1.0);

    let mut scene = Scene::default();
    let root = scene.spawn(&sunlit_floor()?)?;
    scene.choose_default_exposure();
    scene.remove(root)?;
    assert_close(default_of(&mut scene)?, 0.01);
    Ok(())
}

#[test]
fn only_the_shown_lights_and_meshes_of_models_count() -> Result {
    let (mut scene, glare) = (Scene::default(), model_of(None, [sun(1e4).named("sun")])?);
    let (level, hidden, removed) =
        (scene.spawn(&sunlit_floor()?)?, scene.spawn(&glare)?, scene.spawn(&glare)?);
    scene.set_visible(hidden, false)?;
    scene.remove(removed)?;
    scene.add(sun(1e4))?;
    scene.add(sun(1e4).child_of(level))?;
    let replaced = scene.spawn(&glare)?;
    let lamp = scene.find(replaced, "sun").unwrap();
    scene.remove_light(lamp)?;
    scene.set_light(lamp, Light::directional(1e4))?;
    // Either of these would be most of the lit area, at half of the floor's radiance.
    let slope = Transform::IDENTITY.rotated(Quat::from_rotation_x(PI / 3.0));
    let (own, proxy) =
        (add_mesh(&mut scene, Mesh::plane(99.0), slope)?, model_of(Some(Mesh::plane(99.0)), [])?);
    scene.set_parent(own, Some(level))?;
    let proxy = scene.spawn(&proxy)?;
    scene.set_transform(proxy, slope)?;
    scene.set_visible(proxy, false)?;
    assert_close(default_of(&mut scene)?, 0.01);
    Ok(())
}

#[test]
fn a_file_of_lamps_is_metered_on_the_level_beside_it() -> Result {
    let lamps = model_of(None, [Node::light(Light::point(1e4)).at(Vec3::Y * 2.0)])?;
    let mut scene = scene_with(&[lamps, model_of(Some(Mesh::plane(10.0)), [])?])?;
    // The brightest tenth is a disc of 10 square metres. At its rim, the illuminance is intensity * height / distance^3.
    let lux = 1e4 * 2.0 / (4.0 + 10.0 / PI).powf(1.5);
    assert_within(default_of(&mut scene)?, 1.2 * PI / lux, 0.03);
    Ok(())
}

#[test]
fn a_stretched_or_skinned_mesh_counts_by_its_area_in_the_world() -> Result {
    // A slope at half of the floor's radiance decides once it has over nine times the floor's area of 4.
    for (length, expected) in [(17.0, 0.01), (19.0, 0.02)] {
        for is_skinned in [false, true] {
            let mut file = Scene::default();
            let place =
                Transform::IDENTITY.rotated(Quat::from_rotation_x(PI / 3.0)).scaled(vec3(length, 7.0, 2.0));
            let mesh = Mesh::plane(1.0).with_influences(vec![vec![Influences::default(); 4]])?;
            let slope = add_mesh(&mut file, mesh, if is_skinned { Transform::IDENTITY } else { place })?;
            if is_skinned {
                let joint = file.add(Node::default().at(place))?;
                file.set_skin(slope, Skin::new([(joint, Affine3A::IDENTITY)]))?;
            }
            assert_close(default_of(&mut scene_with(&[sunlit_floor()?, file.into()])?)?, expected);
        }
    }
    Ok(())
}

/// The copies have 2 billion triangles together, and their count divides the number of samples.
#[test]
fn many_copies_of_a_large_model_are_metered_as_one_is() -> Result {
    let lamp = Node::light(Light::point(1e4).range(6.0)).at(Vec3::Y * 2.0);
    let (mut scene, tile) = (Scene::default(), model_of(Some(Mesh::grid(5.0, 1000)), [lamp])?);
    for index in 0..1024_u16 {
        let root = scene.spawn(&tile)?;
        scene.set_translation(root, vec3(f32::from(index % 32), 0.0, f32::from(index / 32)) * 10.0)?;
    }
    // The brightest tenth of a tile is a disc of 2.5 square metres. The range dims it by (1 - (distance / range)^4)^2.
    let distance = (4.0 + 2.5 / PI).sqrt();
    let lux = 1e4 * 2.0 / distance.powi(3) * (1.0 - (distance / 6.0).powi(4)).powi(2);
    assert_within(default_of(&mut scene)?, 1.2 * PI / lux, 0.03);
    Ok(())
}
