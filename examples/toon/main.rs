//! One toon look for every material of a scene, beside their own code, with hull outlines and a robot that fades.

use engine_core::{
    prelude::*,
    scene::{Scope, Sides},
};

const INK: Vec3 = vec3(0.01, 0.01, 0.02);

fn main() -> anyhow::Result<()> {
    run(examples::config("toon"), async |engine| {
        engine.watch_shaders(concat!(env!("CARGO_MANIFEST_DIR"), "/toon"))?;
        let model = engine.load(examples::ROBOT).await?;
        let scene = engine.scene_mut();
        examples::stage(scene, vec3(0.0, 2.2, 5.5))?;

        let look = scene.add_plugin(custom_material!("bands.wesl").parameter("bands", 3.0))?;
        scene.apply_plugin(look, Scope::Scene)?;

        let wind = scene.add_global(vec3(0.2, 0.0, 0.1))?;
        let swaying = custom_material!("grass.wesl", "wind.wesl").parameter("wind", wind).reach(0.3);
        let grass = Material::dielectric(vec3(0.15, 0.6, 0.1), 1.0).sides(Sides::Both).custom(swaying);
        let (blade, grass) =
            (scene.add_mesh(Mesh::cylinder(0.03, 0.0, 0.5, 3, 3)), scene.add_material(grass)?);
        for index in 0..400 {
            let place = Vec2::from_angle(index as f32 * 2.4) * (index as f32).sqrt() * 0.04;
            scene.add(Node::mesh(blade, grass).at(vec3(place.x + 2.4, 0.25, place.y + 0.6)))?;
        }

        let inked = Appearance::default().outline(INK, 0.02);
        for (mesh, color, place) in [
            (Mesh::cuboid(Vec3::splat(0.9)), vec3(0.8, 0.1, 0.1), vec3(-2.6, 0.45, 0.0)),
            (Mesh::sphere(0.5, 32, 16), vec3(0.1, 0.25, 0.9), vec3(-1.5, 0.5, 1.2)),
        ] {
            let shape = examples::add(scene, mesh, Material::dielectric(color, 0.5), place)?;
            scene.set_appearance(shape, inked)?;
        }
        let [hero, ghost] = [scene.spawn(&model)?, scene.spawn(&model)?];
        for (robot, x) in [(hero, -0.4), (ghost, 0.9)] {
            scene.set_translation(robot, Vec3::X * x)?;
            scene.set_appearance(robot, inked)?;
            scene.animator_mut(robot)?.play("walk")?;
        }

        Ok(move |engine: &mut Engine, tick: &Tick| {
            let scene = engine.scene_mut();
            scene.set_global(wind, vec3(0.2, 0.0, 0.1) * (1.0 + 0.3 * tick.seconds.sin()))?;
            scene.set_appearance(ghost, inked.opacity(0.5 + 0.5 * (tick.seconds * 1.5).cos()))?;
            Ok(())
        })
    })
}
