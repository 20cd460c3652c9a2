//! A full-screen effect: a vignette that pulses. Edit `vignette.wesl` while it runs.

use engine_core::prelude::*;

fn main() -> anyhow::Result<()> {
    run(Config::default().title("post_effect"), async |engine| {
        let scene = engine.scene_mut();
        let mesh = scene.add_mesh(Mesh::cuboid(Vec3::ONE));
        let paint = scene.add_material(Material::dielectric(vec3(0.8, 0.2, 0.05), 0.4))?;
        let cube = scene.add(Node::mesh(mesh, paint))?;
        (scene.ambient, scene.background) = (Vec3::splat(0.3), Background::Color(vec3(0.4, 0.6, 0.9)));
        scene.add(Node::sun(vec3(-1.0, -2.0, -1.5), 4.0))?;
        let bounds = scene.bounds();
        scene.add(Node::camera_framing(bounds))?;

        let vignette = engine.add_pass(Stage::HdrPost, Effect::new(shader!("vignette.wesl"), 0.0_f32))?;
        engine.watch_shaders(concat!(env!("CARGO_MANIFEST_DIR"), "/post_effect"))?;

        Ok(move |engine: &mut Engine, tick: &Tick| {
            engine.pass_mut(vignette)?.settings = tick.seconds.sin().abs();
            Ok(engine.scene_mut().set_rotation(cube, Quat::from_rotation_y(tick.seconds))?)
        })
    })
}
