//! Two custom materials: jelly that wobbles and melts, with the shadows to match, and a ring with lighting of its own.

use engine_core::{
    prelude::*,
    scene::{AlphaMode, Sides},
};

fn main() -> anyhow::Result<()> {
    run(examples::config("custom_material"), async |engine| {
        engine.watch_shaders(concat!(env!("CARGO_MANIFEST_DIR"), "/custom_material"))?;
        let scene = engine.scene_mut();
        examples::stage(scene, vec3(0.0, 2.2, 4.5))?;

        let code = custom_material!("jelly.wesl")
            .parameter("wobble", 0.06)
            .parameter("ember", vec3(6.0, 1.5, 0.2))
            .reach(0.06);
        let jelly = Material::dielectric(Vec3::ONE, 0.25).alpha_mode(AlphaMode::Mask(0.5)).sides(Sides::Both);
        let (jelly, ball) =
            (scene.add_material(jelly.custom(code))?, scene.add_mesh(Mesh::sphere(0.5, 48, 48)));
        // Tints and values do not break instancing: these are one draw.
        for (x, tint, melted) in [
            (-2.0, vec3(0.8, 0.03, 0.05), 0.0),
            (-0.7, vec3(0.03, 0.7, 0.05), 0.3),
            (0.6, vec3(0.03, 0.1, 0.9), 0.55),
        ] {
            let appearance = Appearance::default().tint(tint.extend(1.0)).values(Vec4::X * melted);
            scene.add(Node::mesh(ball, jelly).at(vec3(x, 0.6, 0.0)).appearance(appearance))?;
        }

        let toon = Material::dielectric(vec3(0.9, 0.7, 0.05), 1.0).custom(custom_material!("toon.wesl"));
        let ring = examples::add(scene, Mesh::torus(0.45, 0.2, 48, 24), toon, vec3(2.0, 0.8, 0.0))?;
        Ok(move |engine: &mut Engine, tick: &Tick| {
            Ok(engine.scene_mut().set_rotation(ring, Quat::from_rotation_x(tick.seconds))?)
        })
    })
}
