//! A lit, spinning ring.

use engine_core::prelude::*;

fn main() -> anyhow::Result<()> {
    run(Config::default(), async |engine| {
        let scene = engine.scene_mut();
        let mesh = scene.add_mesh(Mesh::torus(1.0, 0.35, 64, 32));
        let paint = scene.add_material(Material::dielectric(vec3(0.8, 0.2, 0.05), 0.3))?;
        let ring = scene.add(Node::mesh(mesh, paint))?;
        scene.ambient = Vec3::splat(0.2);
        scene.add(Node::sun(vec3(-1.0, -2.0, -1.5), 4.0))?;
        let bounds = scene.bounds();
        scene.add(Node::camera_framing(bounds))?;
        Ok(move |engine: &mut Engine, tick: &Tick| {
            Ok(engine.scene_mut().set_rotation(ring, Quat::from_rotation_x(tick.seconds))?)
        })
    })
}
