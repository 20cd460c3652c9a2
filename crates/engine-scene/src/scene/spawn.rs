//! Copies a model into a scene.

use slotmap::SecondaryMap;

use super::{MaterialId, MeshId, NodeId, Scene, TextureId};
use crate::{Model, Node, Renderable, error::Result};

/// From a model's handles to their copies, which all of its spawns share.
#[derive(Debug, Default)]
pub(super) struct Copies {
    meshes: SecondaryMap<MeshId, MeshId>,
    materials: SecondaryMap<MaterialId, MaterialId>,
    textures: SecondaryMap<TextureId, TextureId>,
}

impl Scene {
    /// Adds a model's nodes under a new root, and returns the root. Every spawn of one model shares its meshes,
    /// materials and textures, and so its draw calls.
    pub fn spawn(&mut self, model: &Model) -> Result<NodeId> {
        let source = model.scene();
        let mut copies = self.spawned.remove(&source.id).unwrap_or_default();
        self.copy_assets(source, &mut copies)?;

        let root = self.add(Node::default())?;
        let mut nodes = SecondaryMap::new();
        let roots = source.nodes.iter().filter(|(_, node)| node.parent.is_none());
        for id in roots.flat_map(|(root, _)| source.descendants(root)) {
            let node = &source.nodes[id];
            let copy = self.add(Node {
                name: node.name.clone(),
                parent: Some(node.parent.map_or(root, |parent| nodes[parent])),
                transform: node.transform,
                renderable: node.renderable.map(|drawn| Renderable {
                    mesh: copies.meshes[drawn.mesh],
                    material: copies.materials[drawn.material],
                }),
                light: source.lights.get(&id).copied(),
                camera: source.cameras.get(&id).copied(),
            })?;
            self.set_visible(copy, node.is_visible)?;
            nodes.insert(id, copy);
        }
        self.spawned.insert(source.id, copies);
        Ok(root)
    }

    /// Copies what has no copy yet, or whose copy was removed.
    fn copy_assets(&mut self, source: &Scene, copies: &mut Copies) -> Result<()> {
        for (id, mesh) in &source.meshes {
            if copies.meshes.get(id).is_none_or(|&copy| self.mesh(copy).is_err()) {
                copies.meshes.insert(id, self.add_mesh(mesh.clone()));
            }
        }
        for (id, texture, _) in source.textures() {
            if copies.textures.get(id).is_none_or(|&copy| self.texture(copy).is_err()) {
                copies.textures.insert(id, self.add_texture(texture.clone()));
            }
        }
        for (id, material, _) in source.materials() {
            if copies.materials.get(id).is_none_or(|&copy| self.material(copy).is_err()) {
                let mut material = material.clone();
                material.textures_mut().for_each(|slot| slot.texture = copies.textures[slot.texture]);
                copies.materials.insert(id, self.add_material(material)?);
            }
        }
        Ok(())
    }
}
