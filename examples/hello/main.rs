//! A lit, spinning glTF model. Drag to orbit.

use engine_core::prelude::*;

fn main() -> anyhow::Result<()> {
    run(Config::default(), async |engine| {
        let model = engine.load("assets/robot.gltf").await?;
        let scene = engine.scene_mut();
        let robot = scene.spawn(&model)?;
        scene.animator_mut(robot)?.play("walk")?;
        scene.ambient = Vec3::splat(0.4);
        scene.add(Node::sun(vec3(-1.0, -2.0, -1.5), 4.0))?;
        let camera = scene.add(Node::camera(Camera::perspective(0.8, 0.1)))?;
        let mut orbit = Orbit::new(vec3(0.0, 1.5, 3.0), Vec3::Y * 0.9);

        Ok(move |engine: &mut Engine, tick: &Tick| {
            orbit.update(&tick.input);
            let scene = engine.scene_mut();
            scene.set_transform(camera, orbit.transform())?;
            Ok(scene.set_rotation(robot, Quat::from_rotation_y(tick.seconds / 2.0))?)
        })
    })
}
