//! What an attachment has added to the scene, and must take away again.

use engine_render::Result;
use engine_scene::{CustomMaterial, MaterialId, MeshId, NodeId, PluginId, Scene, Scope, Texture, TextureId};

/// The parts of the scene that belong to one attachment.
#[derive(Debug, Default)]
#[allow(unreachable_pub, reason = "a sealed trait names it")]
pub struct Owned {
    pub(crate) node: Option<NodeId>,
    pub(crate) mesh: Option<MeshId>,
    pub(crate) material: Option<MaterialId>,
    pub(crate) texture: Option<TextureId>,
    pub(crate) plugin: Option<(PluginId, Scope)>,
}

impl Owned {
    /// The attachment's render target, which is made or resized if need be.
    pub(crate) fn target(
        &mut self,
        scene: &mut Scene,
        size @ [width, height]: [u32; 2],
    ) -> Result<TextureId> {
        let Some(id) = self.texture.filter(|&id| scene.texture(id).is_ok()) else {
            return Ok(*self.texture.insert(scene.add_texture(Texture::target(width, height)?)));
        };
        if scene.texture(id)?.image.size() != size {
            scene.set_texture(id, Texture::target(width, height)?)?;
        }
        Ok(id)
    }

    /// The attachment's plugin, which is made if need be, and is applied to `scope` alone.
    pub(crate) fn plugin(
        &mut self,
        scene: &mut Scene,
        scope: Scope,
        code: impl FnOnce() -> CustomMaterial,
    ) -> Result<PluginId> {
        if let Scope::Node(root) = scope {
            scene.transform(root)?;
        }
        if let Some((outdated, _)) = self.plugin.take_if(|(_, applied)| *applied != scope) {
            scene.remove_plugin(outdated)?;
        }
        let (id, _) = match self.plugin {
            Some(known) => known,
            None => *self.plugin.insert((scene.add_plugin(code())?, scope)),
        };
        Ok(scene.apply_plugin(id, scope).map(|()| id)?)
    }

    /// Removes all of the parts that are still there. The node goes with its parent, and the rest with `remove_unused`.
    pub(crate) fn release(self, scene: &mut Scene) {
        self.node.into_iter().for_each(|id| _ = scene.remove(id));
        self.plugin.into_iter().for_each(|(id, _)| _ = scene.remove_plugin(id));
        self.material.into_iter().for_each(|id| _ = scene.remove_material(id));
        self.mesh.into_iter().for_each(|id| _ = scene.remove_mesh(id));
        self.texture.into_iter().for_each(|id| _ = scene.remove_texture(id));
    }
}
