//! Mesh decals: thin copies of the receiving surfaces. They cost nothing at any other pixel, and read no depth.

mod clipping;
mod drawing;
mod overlaps;

use clipping::DecalMesh;
use engine_render::Result;
use engine_scene::{AlphaMode, Layers, NodeId, Patch, Scene, TextureId};
use glam::{Affine3A, Vec3, Vec4};

/// A decal that covers more triangles than this is truncated.
const MAX_TRIANGLES: usize = 20_000;

/// A texture that is projected along its node's -Z, onto the opaque surfaces within a box around the node. The decal
/// sticks to those surfaces, and is projected again when its node moves. Later decals lie on top.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decal {
    /// The projection box's width, height and depth.
    pub size: Vec3,
    /// The layers that receive the decal.
    pub onto: Layers,
    /// The base colour and alpha.
    pub color: Vec4,
    /// A texture that multiplies the base colour and alpha.
    pub texture: Option<TextureId>,
    /// A tangent-space normal map, in glTF's convention.
    pub normal_texture: Option<TextureId>,
    /// A metallic-roughness texture: green multiplies the roughness, and blue the metalness.
    pub roughness_texture: Option<TextureId>,
    /// The UV rectangle of the textures that is shown: left, top, right and bottom, from 0 to 1.
    pub region: Vec4,
    /// The roughness, as in a material.
    pub roughness: f32,
    /// The metalness, as in a material.
    pub metallic: f32,
    /// The emitted radiance, which `texture` multiplies too.
    pub emissive: Vec3,
    meshes: Vec<DecalMesh>,
    is_truncated: bool,
    /// The world transform, size and layers that `meshes` were projected with.
    projected_with: Option<(Affine3A, Vec3, Layers)>,
}

setters!(Decal: onto: Layers, color: Vec4, texture: TextureId, normal_texture: TextureId, roughness_texture: TextureId,
    region: Vec4, roughness: f32, metallic: f32, emissive: Vec3);

impl Decal {
    /// A white, matt decal that every layer receives.
    pub fn new(size: Vec3) -> Self {
        Self {
            size,
            onto: Layers::ALL,
            color: Vec4::ONE,
            texture: None,
            normal_texture: None,
            roughness_texture: None,
            region: Vec4::new(0.0, 0.0, 1.0, 1.0),
            roughness: 1.0,
            metallic: 0.0,
            emissive: Vec3::ZERO,
            meshes: Vec::new(),
            is_truncated: false,
            projected_with: None,
        }
    }

    /// Projects the decal again in the next frame, as is needed after surfaces were added or reshaped.
    pub fn throw_again(&mut self) {
        self.projected_with = None;
    }

    /// Whether every receiving node has moved along with the decal.
    fn moves_with_receivers(&self, scene: &Scene, to_world: Affine3A) -> bool {
        let (own, tolerance) = (to_world * Affine3A::from_scale(self.size), self.size.min_element() * 1e-3);
        let has_kept_up = |mesh: &DecalMesh| {
            scene.world_transform(mesh.node).is_ok_and(|its| (its * mesh.to_node).abs_diff_eq(own, tolerance))
        };
        !self.meshes.is_empty() && self.meshes.iter().all(has_kept_up)
    }

    fn project(&mut self, node: NodeId, scene: &mut Scene) -> Result<()> {
        let now = (scene.world_transform(node)?, self.size, self.onto);
        if self.projected_with.replace(now).is_some_and(|before| {
            before == now || (before.2 == now.2 && self.moves_with_receivers(scene, now.0))
        }) {
            return Ok(());
        }
        let (patches, mut budget) = (scene.patches_around(node, self.size, self.onto)?, MAX_TRIANGLES);
        self.meshes.clear();
        for patch in patches.iter().filter(|patch| receives_decals(scene, patch)) {
            let receives_shadow = scene.appearance(patch.node)?.receives_shadow;
            self.meshes.extend(DecalMesh::of(patch, receives_shadow, self.size, &mut budget));
        }
        self.is_truncated = budget == 0;
        Ok(())
    }
}

/// Whether a surface can receive decals. A decal would float in a cut-out's holes, and beside a surface that a shader
/// displaces.
fn receives_decals(scene: &Scene, patch: &Patch) -> bool {
    let material =
        scene.renderable(patch.node).ok().flatten().and_then(|drawn| scene.material(drawn.material).ok());
    material.is_some_and(|material| {
        material.alpha_mode == AlphaMode::Opaque
            && material.transmission == 0.0
            && material.custom.iter().chain(scene.plugins_of(patch.node)).all(|code| code.reach == 0.0)
    })
}
