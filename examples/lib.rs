//! What several examples share, so that each shows only its own subject.

use engine_core::{Result, prelude::*};

/// A robot 1.75 m high that faces +Z, with the clips `idle` and `walk`. The path starts at the root of the
/// checkout or, in a browser, at the page.
pub const ROBOT: &str = "assets/robot.gltf";

/// A window of 960x540.
pub fn config(title: &str) -> Config {
    Config::default().title(title).size(960, 540)
}

/// Adds a node with a mesh and a material of its own.
pub fn add(scene: &mut Scene, mesh: Mesh, material: Material, at: impl Into<Transform>) -> Result<NodeId> {
    let node = Node::mesh(scene.add_mesh(mesh), scene.add_material(material)?);
    Ok(scene.add(node.at(at))?)
}

/// Adds a grey floor, a sun and a blue sky, and returns a camera that looks at a point just above the origin.
pub fn stage(scene: &mut Scene, eye: Vec3) -> Result<NodeId> {
    (scene.ambient, scene.background) = (vec3(0.35, 0.42, 0.55), Background::Color(vec3(0.35, 0.55, 0.95)));
    scene.add(Node::sun(vec3(-1.5, -2.0, -1.0), 4.0))?;
    add(scene, Mesh::plane(40.0), Material::dielectric(Vec3::splat(0.3), 0.9), Vec3::ZERO)?;
    let lens = Camera::perspective(45_f32.to_radians(), 0.2);
    Ok(scene.add(Node::camera(lens).at(Transform::at(eye).looking_at(Vec3::Y * 0.8)))?)
}
