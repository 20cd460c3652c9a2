//! Mesh decals: thin copies of the receiving surfaces. They cost nothing at any other pixel, and read no depth.

mod batches;
mod clipping;
mod drawing;
mod overlaps;
mod projection;

use engine_scene::{Layers, NodeId, Scene, TextureId};
use glam::{Vec3, Vec4};
use projection::{Projection, Projector};

use crate::attached::{exact_transform, is_shown};

/// A texture that is projected along its node's -Z, onto the opaque surfaces within a box around the node. The decal
/// sticks to those surfaces, and is projected again when its node moves or one of their meshes is replaced. Later decals lie on top.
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
    projection: Option<Projection>,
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
            projection: None,
        }
    }

    /// Projects the decal again in the next frame, so that surfaces that have come into its box since receive it too.
    pub fn throw_again(&mut self) {
        self.projection = None;
    }

    fn project(&mut self, node: NodeId, scene: &mut Scene) {
        // The surfaces of a hidden decal are most often hidden with it, and could not be found.
        if is_shown(scene, node) {
            let projector =
                Projector { to_world: exact_transform(scene, node), size: self.size, onto: self.onto };
            self.projection.take_if(|projection| !projection.follow(scene, projector));
            self.projection.get_or_insert_with(|| Projection::new(scene, projector));
        }
    }
}
