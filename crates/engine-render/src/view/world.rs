//! All of the scene, in view or not, for passes that follow light around it.

use std::sync::Arc;

use engine_resources::{DataArray, Texture};
use engine_scene::{Appearance, ArrayId, Material, Mesh, NodeId, TextureId};
use glam::Affine3A;

use super::{Purpose, View};
use crate::{
    Result, ViewLight,
    lights::{FAINTEST, for_each_active_light},
};

/// A visible node that draws a mesh.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types say it")]
pub struct SceneObject<'f> {
    pub node: NodeId,
    pub mesh: &'f Arc<Mesh>,
    pub material: &'f Material,
    pub appearance: Appearance,
    /// From the mesh's space to the world's, less [`View::origin`].
    pub to_origin: Affine3A,
}

/// One of the scene's textures, as the GPU holds it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SceneTexture<'f> {
    /// The texture, or the array that it is in.
    pub texture: &'f Texture,
    /// The texture's layer, if `texture` is an array.
    pub layer: Option<u32>,
    /// Whether the colour is premultiplied by alpha, as it is unless something needs the texels as they came.
    pub is_premultiplied: bool,
}

/// A stamp that differs from an earlier frame's if any node's mesh, material, textures, appearance or transform may
/// have changed since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneStamp(u64, u32);

impl<'f> View<'f> {
    /// Every visible node that draws a mesh, whatever its layers.
    pub fn objects(&self) -> impl Iterator<Item = SceneObject<'f>> + use<'f> {
        let scene = self.scene();
        scene.objects().iter().enumerate().filter_map(move |(slot, object)| {
            let drawn = object.drawn()?;
            Some(SceneObject {
                node: scene.node_in(slot)?,
                mesh: scene.mesh_table().at(drawn.mesh.slot())?.1,
                material: scene.material(drawn.material).ok()?,
                appearance: scene.appearance_of(object),
                to_origin: object.world,
            })
        })
    }

    /// The transform from a node's space to the world's, less the camera's position, if the node is visible, in the
    /// camera's layers, and not under anything that is still streaming in. A warm-up gives it for every node.
    pub fn placement(&self, node: NodeId) -> Option<Affine3A> {
        let (scene, camera) = (self.scene(), self.camera());
        let object = scene.object(node).filter(|object| object.world.is_finite())?;
        let is_seen = object.is_visible
            && scene.appearance_of(object).layers.overlaps(camera.camera.layers)
            && !self.setup.cache.objects.is_held_back(scene, node);
        let translation = object.world.translation - (camera.exact_position() - self.origin()).as_vec3a();
        (is_seen || self.is_warm_up()).then_some(Affine3A { translation, ..object.world })
    }

    /// A stamp that tells whether [`objects`](Self::objects) have changed.
    pub fn scene_stamp(&self) -> SceneStamp {
        SceneStamp(self.persistent.uploads_so_far, self.setup.cache.objects.cull_data.last_change)
    }

    /// Every light that shines in the camera's layers, in no order.
    pub fn all_lights(&self) -> Vec<ViewLight> {
        let mut lights = Vec::new();
        for_each_active_light(
            self.gpu(),
            self.scene(),
            &self.camera().shifted(-self.origin()),
            FAINTEST,
            &mut |light| lights.push(light),
        );
        lights
    }

    /// One of the scene's textures as materials sample it, once it is uploaded.
    pub fn material_texture(&self, id: TextureId) -> Option<SceneTexture<'f>> {
        self.setup.cache.material_texture(id)
    }

    /// One of the scene's data arrays, for a step to read or to write.
    pub fn scene_array(&self, id: ArrayId) -> Result<&'f DataArray> {
        self.setup.cache.array(id)
    }

    /// The number of the frame that the view is part of. All views of a frame give the same.
    pub fn frame_number(&self) -> u64 {
        self.persistent.frame_number
    }

    /// A counter that changes when what a pass has drawn in earlier frames is not to be trusted, as after a frame that
    /// failed, or with another scene.
    pub fn epoch(&self) -> u64 {
        self.persistent.epoch
    }

    /// Whether a pass is to do as much as a device can bear of what it would spread over frames, as it is for a screenshot.
    pub fn must_settle(&self) -> bool {
        self.persistent.frame_history.must_settle
    }

    /// Whether a pass is to spread long work over frames, since the renderer [streams](crate::Renderer::streaming) and the
    /// game is being played.
    pub fn must_spread_work(&self) -> bool {
        self.persistent.is_playing && !self.must_settle() && self.setup.purpose != Purpose::WarmUp
    }

    /// Says that later frames will improve on this one, for [`Renderer::is_settled`](crate::Renderer::is_settled).
    pub fn keep_settling(&mut self) {
        self.persistent.frame_history.has_work_left = true;
    }
}
