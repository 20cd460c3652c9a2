//! Meshes, materials and textures.

use std::{collections::HashSet, sync::Arc};

use super::{MaterialId, MeshId, Revision, Scene, TextureId};
use crate::{
    HandleKind, Material, Mesh, SceneError, Texture,
    error::{Result, ensure},
};

const STALE_MESH: SceneError = SceneError::Stale(HandleKind::Mesh);
const STALE_MATERIAL: SceneError = SceneError::Stale(HandleKind::Material);
const STALE_TEXTURE: SceneError = SceneError::Stale(HandleKind::Texture);

impl Scene {
    fn stamp_assets(&mut self) -> Revision {
        self.assets_changed = self.now;
        self.now
    }

    /// When a mesh, a material or a texture was last added, changed or removed.
    #[doc(hidden)]
    pub fn assets_changed(&self) -> Revision {
        self.assets_changed
    }

    /// Adds a mesh, which any number of nodes can draw.
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> MeshId {
        let now = self.stamp_assets();
        self.meshes.insert((mesh.into(), now))
    }

    /// Replaces a mesh, for every node that draws it. It may be called in every frame.
    pub fn set_mesh(&mut self, id: MeshId, mesh: impl Into<Arc<Mesh>>) -> Result<()> {
        let now = self.stamp_assets();
        *self.meshes.get_mut(id).ok_or(STALE_MESH)? = (mesh.into(), now);
        Ok(())
    }

    /// A mesh.
    #[inline]
    pub fn mesh(&self, id: MeshId) -> Result<&Mesh> {
        let Some((mesh, _)) = self.meshes.get(id) else { return Err(STALE_MESH) };
        Ok(mesh)
    }

    /// Every mesh, and when it last changed.
    #[doc(hidden)]
    pub fn meshes_with_revisions(&self) -> impl Iterator<Item = (MeshId, &Mesh, Revision)> {
        self.meshes.iter().map(|(id, (mesh, changed))| (id, &**mesh, *changed))
    }

    /// Removes a mesh that no node draws.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        ensure(self.renderables().all(|drawn| drawn.mesh != id), SceneError::InUse(HandleKind::Mesh))?;
        self.stamp_assets();
        self.meshes.remove(id).map(drop).ok_or(STALE_MESH)
    }

    /// Adds a material, which any number of nodes can use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.check_material(&material)?;
        let now = self.stamp_assets();
        Ok(self.materials.insert((material, now)))
    }

    /// A material.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        Ok(&self.materials.get(id).ok_or(STALE_MATERIAL)?.0)
    }

    /// Replaces a material, for every node that uses it.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        self.check_material(&material)?;
        let now = self.stamp_assets();
        *self.materials.get_mut(id).ok_or(STALE_MATERIAL)? = (material, now);
        Ok(())
    }

    /// Every material, and when it last changed.
    #[doc(hidden)]
    pub fn materials_with_revisions(&self) -> impl Iterator<Item = (MaterialId, &Material, Revision)> {
        self.materials.iter().map(|(id, (material, changed))| (id, material, *changed))
    }

    /// Removes a material that no node uses.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        ensure(
            self.renderables().all(|drawn| drawn.material != id),
            SceneError::InUse(HandleKind::Material),
        )?;
        self.stamp_assets();
        self.materials.remove(id).map(drop).ok_or(STALE_MATERIAL)
    }

    fn check_material(&self, material: &Material) -> Result<()> {
        material.slots().try_for_each(|slot| self.texture(slot.texture).map(drop))?;
        material.check()
    }

    /// Adds a texture, which any number of materials can use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        let now = self.stamp_assets();
        self.textures.insert((texture, now))
    }

    /// A texture.
    pub fn texture(&self, id: TextureId) -> Result<&Texture> {
        Ok(&self.textures.get(id).ok_or(STALE_TEXTURE)?.0)
    }

    /// Replaces a texture, for every material that uses it.
    pub fn set_texture(&mut self, id: TextureId, texture: Texture) -> Result<()> {
        let now = self.stamp_assets();
        *self.textures.get_mut(id).ok_or(STALE_TEXTURE)? = (texture, now);
        Ok(())
    }

    /// Every texture, and when it last changed.
    #[doc(hidden)]
    pub fn textures_with_revisions(&self) -> impl Iterator<Item = (TextureId, &Texture, Revision)> {
        self.textures.iter().map(|(id, (texture, changed))| (id, texture, *changed))
    }

    /// Removes every mesh, material and texture that no node uses, which frees their GPU memory. A model whose
    /// copies were all removed can still be spawned again.
    pub fn remove_unused(&mut self) {
        let (meshes, mut materials): (HashSet<_>, HashSet<_>) =
            self.renderables().map(|drawn| (drawn.mesh, drawn.material)).unzip();
        materials.extend(
            self.variants
                .values()
                .flatten()
                .flat_map(|variant| &variant.materials)
                .map(|&(_, material)| material),
        );
        self.meshes.retain(|id, _| meshes.contains(&id));
        self.materials.retain(|id, _| materials.contains(&id));
        let textures: HashSet<_> = self
            .materials
            .values()
            .flat_map(|(material, _)| material.slots())
            .map(|slot| slot.texture)
            .collect();
        self.textures.retain(|id, _| textures.contains(&id));
        self.spawned.retain(|_, copies| copies.meshes.values().any(|copy| meshes.contains(copy)));
        self.stamp_assets();
    }

    /// Removes a texture that no material uses.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        let mut slots = self.materials.values().flat_map(|(material, _)| material.slots());
        ensure(slots.all(|slot| slot.texture != id), SceneError::InUse(HandleKind::Texture))?;
        drop(slots);
        self.stamp_assets();
        self.textures.remove(id).map(drop).ok_or(STALE_TEXTURE)
    }
}
