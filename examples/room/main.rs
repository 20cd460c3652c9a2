//! A room that is lit only through its window, with indirect light, reflections and exposure that adapts. Drag to look around.

use engine_core::{
    effects::{AutoExposure, IndirectLight, Reflections},
    prelude::*,
};

fn main() -> anyhow::Result<()> {
    run(Config::default().title("room"), async |engine| {
        engine.add_built_in(IndirectLight::default())?;
        engine.add_built_in(Reflections::default())?;
        engine.add_built_in(AutoExposure::default())?;

        let scene = engine.scene_mut();
        let [white, red] =
            [Vec3::splat(0.8), vec3(0.8, 0.1, 0.05)].map(|color| Material::dielectric(color, 0.9));
        let slabs = [
            (Material::dielectric(Vec3::splat(0.5), 0.15), vec3(-2.1, -0.1, -2.1), vec3(2.1, 0.0, 2.1)),
            (white.clone(), vec3(-2.1, 2.5, -2.1), vec3(2.1, 2.6, 2.1)),
            (white.clone(), vec3(-2.1, 0.0, -2.1), vec3(2.1, 2.5, -2.0)),
            (white.clone(), vec3(-2.1, 0.0, 2.0), vec3(2.1, 2.5, 2.1)),
            (red, vec3(-2.1, 0.0, -2.0), vec3(-2.0, 2.5, 2.0)),
            (white.clone(), vec3(2.0, 0.0, -2.0), vec3(2.1, 1.0, 2.0)),
            (white, vec3(2.0, 2.1, -2.0), vec3(2.1, 2.5, 2.0)),
        ];
        for (material, low, high) in slabs {
            let slab = Node::mesh(scene.add_mesh(Mesh::cuboid(high - low)), scene.add_material(material)?);
            scene.add(slab.at(low.midpoint(high)))?;
        }
        let ball = Node::mesh(
            scene.add_mesh(Mesh::sphere(0.4, 32, 16)),
            scene.add_material(Material::metal(Vec3::ONE, 0.4))?,
        );
        scene.add(ball.at(vec3(-0.4, 0.4, -0.8)))?;
        (scene.ambient, scene.background) = (vec3(0.3, 0.4, 0.6), Background::Color(vec3(0.3, 0.4, 0.6)));
        scene.add(
            Node::light(Light::directional(8.0).size(0.02))
                .at(Transform::IDENTITY.looking_along(vec3(-1.0, -0.4, -0.2))),
        )?;
        let camera = scene.add(Node::camera(Camera::perspective(1.1, 0.05)))?;
        let mut orbit = Orbit::new(vec3(0.6, 1.3, 1.7), Vec3::Y * 0.9);

        Ok(move |engine: &mut Engine, tick: &Tick| {
            orbit.update(&tick.input);
            Ok(engine.scene_mut().set_transform(camera, orbit.transform())?)
        })
    })
}
