//! Each spark is a node with a billboard material. All of them are one draw.

use anyhow::Result;
use engine_core::{
    prelude::*,
    scene::{AlphaMode, MaterialId, MeshId},
};

const COUNT: u8 = 60;
const SECONDS: f32 = 1.6;
const GRAVITY: Vec3 = vec3(0.0, -4.0, 0.0);

struct Spark {
    node: NodeId,
    velocity: Vec3,
    age: f32,
}

pub(crate) struct Sparks {
    mesh: MeshId,
    material: MaterialId,
    flying: Vec<Spark>,
}

impl Sparks {
    pub(crate) fn new(scene: &mut Scene) -> Result<Self> {
        let material =
            Material::unlit(Vec3::ONE).alpha_mode(AlphaMode::Additive).custom(custom_material!("spark.wesl"));
        Ok(Self {
            mesh: scene.add_mesh(Mesh::quad(0.5)),
            material: scene.add_material(material)?,
            flying: Vec::new(),
        })
    }

    pub(crate) fn burst(&mut self, scene: &mut Scene, place: Vec3, color: Vec3) -> Result<()> {
        for index in (0..COUNT).map(f32::from) {
            let node = Node::mesh(self.mesh, self.material).at(place);
            let node = scene.add(node.appearance(Appearance::default().values(color.extend(0.0))))?;
            let velocity =
                Quat::from_rotation_y(index * 2.4) * vec3(index.sqrt() / 5.0, 2.5 + index * 0.7 % 1.5, 0.0);
            self.flying.push(Spark { node, velocity, age: 0.0 });
        }
        Ok(())
    }

    pub(crate) fn step(&mut self, scene: &mut Scene, delta: f32) -> Result<()> {
        for spark in &mut self.flying {
            (spark.age, spark.velocity) = (spark.age + delta, spark.velocity + GRAVITY * delta);
            let place = Transform::at(scene.transform(spark.node)?.translation + spark.velocity * delta);
            scene.set_transform(spark.node, place.scaled(Vec3::splat(1.0 - spark.age / SECONDS)))?;
        }
        Ok(self
            .flying
            .extract_if(.., |spark| spark.age >= SECONDS)
            .try_for_each(|spark| scene.remove(spark.node))?)
    }
}
