//! A scene far from the world's centre.

use engine_core::{
    prelude::*,
    render::passes::Fog,
    scene::{Probe, Ray},
};

use crate::support::{Result, Studio, assert_pictures_within, chalk};

/// The picture of a site, and where a ray meets it, from the site's place.
fn site_at(place: Vec3) -> Result<(image::RgbaImage, Vec3)> {
    let mut studio = Studio::new()?;
    studio.engine.resize(128, 128);
    let fog = studio.engine.find_pass_mut::<Fog>()?;
    (fog.color, fog.density, fog.falloff, fog.height) = (Vec3::X, 0.2, 1.0, place.y);
    let (camera, scene) = (studio.camera, studio.scene());
    let (site, chalk) = (scene.add(Node::default().at(place))?, scene.add_material(chalk())?);
    let ball = Mesh::sphere(0.3, 8, 4);
    let without_normals = Mesh::new(ball.positions().to_vec(), ball.indices().to_vec())?;
    let nodes = [
        Node::mesh(scene.add_mesh(Mesh::plane(4.0)), chalk).at(Vec3::ZERO),
        Node::mesh(scene.add_mesh(without_normals), chalk).at(vec3(0.13, 0.3, 0.07)),
        Node::light(Light::point(0.5).casts_shadow(true)).at(vec3(0.71, 0.83, 0.0)),
        Node::probe(Probe::new(Vec3::splat(3.0))).at(vec3(0.0, 1.1, 0.0)),
        Node::sun(vec3(0.0, -1.0, 0.7), 1.0),
    ];
    nodes.into_iter().try_for_each(|node| scene.add(node.child_of(site)).map(drop))?;
    scene.set_parent(camera, Some(site))?;
    studio.look(Camera::perspective(1.0, 0.1), vec3(0.31, 0.93, 1.57), Vec3::ZERO)?;
    let picture = studio.screenshot()?;
    let ray = Ray { origin: place + vec3(1.0, 4.0, 1.0), direction: Vec3::NEG_Y };
    Ok((picture, studio.scene().pick(ray, Layers::ALL).unwrap().point - place))
}

#[test]
fn a_site_looks_the_same_thousands_of_kilometres_out() -> Result {
    let (home, _) = site_at(Vec3::ZERO)?;
    for place in [vec3(3600.0, 0.0, 0.0), vec3(5.4e6, 300.0, -1e5)] {
        let (away, hit) = site_at(place)?;
        assert_pictures_within(0.25, &home, &away, place);
        assert_eq!(hit, vec3(1.0, 0.0, 1.0));
    }
    Ok(())
}

#[test]
fn a_camera_that_travels_captures_no_probe_again() -> Result {
    let mut studio = Studio::new()?;
    studio.scene().add(Node::probe(Probe::new(Vec3::ONE)).at(Vec3::splat(0.3)))?;
    let mut passes_at = |x: f32| {
        studio.engine.scene_mut().set_translation(studio.camera, Vec3::X * x)?;
        anyhow::Ok(studio.engine.render()?.unwrap().work.passes)
    };
    let [capturing, near, far] = [passes_at(0.0)?, passes_at(10.0)?, passes_at(2000.0)?];
    assert!(near < capturing && far == near, "{capturing}, {near}, {far}");
    Ok(())
}
