//! Meshes, materials and textures.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{AssetCount, MaterialId, MeshId, Scene, Table, TextureId};
use crate::{
    HandleKind, Material, Mesh, SceneError, Texture,
    error::{Result, ensure},
    uses_custom_code,
};

const STALE_MESH: SceneError = SceneError::Stale(HandleKind::Mesh);
const STALE_MATERIAL: SceneError = SceneError::Stale(HandleKind::Material);
const STALE_TEXTURE: SceneError = SceneError::Stale(HandleKind::Texture);

impl Scene {
    #[doc(hidden)]
    pub fn mesh_table(&self) -> &Table<MeshId, Arc<Mesh>> {
        &self.meshes
    }

    #[doc(hidden)]
    pub fn material_table(&self) -> &Table<MaterialId, Material> {
        &self.materials
    }

    #[doc(hidden)]
    pub fn texture_table(&self) -> &Table<TextureId, Texture> {
        &self.textures
    }

    #[doc(hidden)]
    pub fn asset_count(&self) -> &AssetCount {
        &self.asset_count
    }

    /// Adds a mesh, which any number of nodes can draw.
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>) -> MeshId {
        self.asset_count.add_one();
        self.meshes.add(mesh.into(), self.now)
    }

    /// Replaces a mesh, for every node that draws it. This may be called in every frame.
    pub fn set_mesh(&mut self, id: MeshId, mesh: impl Into<Arc<Mesh>>) -> Result<()> {
        let mesh = mesh.into();
        if !Arc::ptr_eq(self.meshes.get(id).ok_or(STALE_MESH)?, &mesh) {
            self.meshes.replace(id, mesh, self.now);
            self.surface_edits += 1;
        }
        Ok(())
    }

    /// The mesh that a handle refers to.
    #[inline]
    pub fn mesh(&self, id: MeshId) -> Result<&Mesh> {
        let Some(mesh) = self.meshes.get(id) else { return Err(STALE_MESH) };
        Ok(mesh)
    }

    /// Removes a mesh that no node draws.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        ensure(!self.meshes.is_used(id), SceneError::InUse(HandleKind::Mesh))?;
        self.meshes.remove(id, self.now).map(drop).ok_or(STALE_MESH)
    }

    /// Adds a material, which any number of nodes can use.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        self.check_material(&material)?;
        self.asset_count.add_one();
        let id = self.materials.add(material, self.now);
        self.set_texture_user(id, true).map(|()| id)
    }

    /// The material that a handle refers to.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        self.materials.get(id).ok_or(STALE_MATERIAL)
    }

    /// Replaces a material, for every node that uses it.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        if *self.material(id)? == material {
            return Ok(());
        }
        self.check_material(&material)?;
        self.set_texture_user(id, false)?;
        self.materials.replace(id, material, self.now);
        self.surface_edits += 1;
        self.set_texture_user(id, true)
    }

    /// Removes a material that no node uses.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        ensure(!self.materials.is_used(id), SceneError::InUse(HandleKind::Material))?;
        self.set_texture_user(id, false)?;
        self.materials.remove(id, self.now);
        Ok(())
    }

    fn set_texture_user(&mut self, id: MaterialId, is_user: bool) -> Result<()> {
        let slots = self.materials.get(id).ok_or(STALE_MATERIAL)?.slots();
        slots.for_each(|slot| self.textures.set_user(slot.texture, id.slot(), is_user));
        Ok(())
    }

    fn check_material(&self, material: &Material) -> Result<()> {
        material.slots().try_for_each(|slot| self.texture(slot.texture).map(drop))?;
        material.custom.iter().filter(|_| uses_custom_code()).try_for_each(|code| self.check_code(code))?;
        material.check()
    }

    /// Adds a texture, which any number of materials can use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        self.asset_count.add_one();
        self.textures.add(texture, self.now)
    }

    /// The texture that a handle refers to.
    pub fn texture(&self, id: TextureId) -> Result<&Texture> {
        self.textures.get(id).ok_or(STALE_TEXTURE)
    }

    /// Replaces a texture, for every material that uses it.
    pub fn set_texture(&mut self, id: TextureId, texture: Texture) -> Result<()> {
        self.textures.replace(id, texture, self.now).map(drop).ok_or(STALE_TEXTURE)
    }

    /// Removes a texture that no material, plugin, pane or [extension](super::Extension) uses.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        self.remove_texture_unless_held(id, &self.held_textures())
    }

    /// The textures that plugins and extensions use.
    fn held_textures(&self) -> FxHashSet<TextureId> {
        let slots = self.plugin_table().iter().flat_map(|(_, plugin)| plugin.code.textures.values());
        let mut held = Vec::from_iter(slots.map(|slot| slot.texture));
        self.extensions.iter().for_each(|extension| extension.list_textures(self, &mut held));
        held.into_iter().collect()
    }

    fn remove_texture_unless_held(&mut self, id: TextureId, held: &FxHashSet<TextureId>) -> Result<()> {
        self.texture(id)?;
        ensure(!self.textures.is_used(id) && !held.contains(&id), SceneError::InUse(HandleKind::Texture))?;
        self.textures.remove(id, self.now);
        Ok(())
    }

    /// Removes every mesh, material and texture that no node uses, which frees their GPU memory. A model whose
    /// copies were all removed can still be spawned again. To free one model alone, [`unload`](Self::unload) it.
    pub fn remove_unused(&mut self) {
        let variants = self.variants.values().flatten().flat_map(|variant| &variant.materials);
        let of_variants: FxHashSet<_> = variants.map(|&(_, material)| material).collect();
        let materials =
            self.materials.iter().map(|(id, _)| id).filter(|id| !of_variants.contains(id)).collect();
        let meshes = self.meshes.iter().map(|(id, _)| id).collect();
        self.remove_if_unused(meshes, materials, self.textures.iter().map(|(id, _)| id).collect());
        self.spawned.retain(|_, copies| copies.meshes.values().any(|&copy| self.meshes.get(copy).is_some()));
    }

    pub(super) fn remove_if_unused(
        &mut self,
        meshes: Vec<MeshId>,
        materials: Vec<MaterialId>,
        textures: Vec<TextureId>,
    ) {
        meshes.into_iter().for_each(|id| _ = self.remove_mesh(id));
        materials.into_iter().for_each(|id| _ = self.remove_material(id));
        if !textures.is_empty() {
            let held = self.held_textures();
            textures.into_iter().for_each(|id| _ = self.remove_texture_unless_held(id, &held));
        }
    }
}
