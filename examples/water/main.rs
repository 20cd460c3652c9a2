//! Water as a custom material: waves move its vertices, and it bends and dims a snapshot of what lies behind it.

use engine_core::prelude::*;

fn main() -> anyhow::Result<()> {
    run(examples::config("water"), async |engine| {
        engine.watch_shaders(concat!(env!("CARGO_MANIFEST_DIR"), "/water"))?;
        let model = engine.load(examples::ROBOT).await?;
        let scene = engine.scene_mut();
        let camera = examples::stage(scene, Vec3::Z)?;
        let robot = scene.spawn(&model)?;
        scene.animator_mut(robot)?.play("idle")?;
        let island = Transform::at(vec3(-2.2, 0.0, -1.0)).scaled(vec3(1.0, 0.45, 1.0));
        examples::add(
            scene,
            Mesh::sphere(2.0, 48, 24),
            Material::dielectric(vec3(0.8, 0.65, 0.4), 1.0),
            island,
        )?;

        let code = custom_material!("water.wesl")
            .parameter("height", 0.025)
            .parameter("absorption", vec3(1.4, 0.35, 0.2))
            .parameter("deep", vec3(0.0, 0.08, 0.16))
            .reach(0.1);
        examples::add(
            scene,
            Mesh::grid(30.0, 120),
            Material::dielectric(Vec3::ZERO, 0.12).custom(code),
            Vec3::Y * 0.6,
        )?;

        let mut orbit = Orbit::new(vec3(1.5, 3.0, 4.0), vec3(-0.5, 0.6, 0.0));
        Ok(move |engine: &mut Engine, tick: &Tick| {
            orbit.update(&tick.input);
            Ok(engine.scene_mut().set_transform(camera, orbit.transform())?)
        })
    })
}
