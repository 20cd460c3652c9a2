//! A game that shows the files which the settings `model` and `sky` name, beside a ball with a custom material. The tests
//! compare its site with its desktop picture, and the release check ships it as a new crate.

use engine_core::{device::setting, prelude::*};

fn main() -> anyhow::Result<()> {
    run(Config::default().size(320, 180), async |engine| {
        let model = engine.load(setting("model").unwrap_or("assets/robot.gltf".to_owned()));
        let sky = setting("sky").map(|path| engine.load_environment(path));
        let model = model.await?;
        if let Some(sky) = sky {
            engine.scene_mut().environment = Some(sky.await?);
        }
        let scene = engine.scene_mut();
        scene.spawn(&model)?;
        scene.ambient = Vec3::splat(0.4);
        scene.add(Node::sun(vec3(-1.0, -2.0, -1.5), 4.0))?;
        scene.add(Node::camera(Camera::perspective(0.8, 0.1)).at(vec3(0.8, 0.0, 4.0)))?;

        let stripes = custom_material!("stripes.wesl")
            .parameter("color", vec3(0.9, 0.1, 0.05))
            .parameter("count", 20.0);
        let material = scene.add_material(Material::dielectric(Vec3::ONE, 0.5).custom(stripes))?;
        let ball = scene.add_mesh(Mesh::sphere(0.6, 24, 24));
        scene.add(Node::mesh(ball, material).at(Vec3::X * 2.2))?;
        Ok(|_: &mut Engine, _: &Tick| Ok(()))
    })
}
