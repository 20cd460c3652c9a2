//! Decals as thin copies of the surfaces that they fall on. They cost nothing at any other pixel, and read no depth.

mod clipping;
mod drawing;
mod overlaps;

use clipping::Piece;
use engine_render::Result;
use engine_scene::{AlphaMode, Layers, NodeId, Patch, Scene, TextureId};
use glam::{Affine3A, Vec3, Vec4};

/// A decal over more is cut short.
const MOST_TRIANGLES: usize = 20_000;

/// Paint that is thrown along its node's -Z, onto the opaque surfaces within a box around the node. It sticks to what it has
/// met, and is thrown again when its node moves. Later ones lie on top.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decal {
    /// Its width, its height, and the depth over which it finds surfaces.
    pub size: Vec3,
    /// The layers that it sticks to.
    pub onto: Layers,
    /// Its base colour and alpha.
    pub color: Vec4,
    /// Multiplies those.
    pub texture: Option<TextureId>,
    /// A normal map, as glTF has them.
    pub normal_texture: Option<TextureId>,
    /// Its green multiplies the roughness, and its blue the metalness.
    pub roughness_texture: Option<TextureId>,
    /// The part of the textures that shows: its left, top, right and bottom, from 0 to 1.
    pub region: Vec4,
    /// As a material's.
    pub roughness: f32,
    /// As a material's.
    pub metallic: f32,
    /// Radiance, which the texture multiplies too.
    pub emissive: Vec3,
    pieces: Vec<Piece>,
    is_cut_short: bool,
    /// What `pieces` were made for.
    thrown: Option<(Affine3A, Vec3, Layers)>,
}

setters!(Decal: onto: Layers, color: Vec4, texture: TextureId, normal_texture: TextureId, roughness_texture: TextureId,
    region: Vec4, roughness: f32, metallic: f32, emissive: Vec3);

impl Decal {
    /// White and matt, on every layer.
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
            pieces: Vec::new(),
            is_cut_short: false,
            thrown: None,
        }
    }

    /// Has it find its surfaces anew in the next frame, as after some were added or reshaped.
    pub fn throw_again(&mut self) {
        self.thrown = None;
    }

    /// Whether all that it has met has moved along with it.
    fn is_carried(&self, scene: &Scene, place: Affine3A) -> bool {
        let (own, tolerance) = (place * Affine3A::from_scale(self.size), self.size.min_element() * 1e-3);
        let has_kept_up = |piece: &Piece| {
            scene
                .world_transform(piece.node)
                .is_ok_and(|its| (its * piece.to_node).abs_diff_eq(own, tolerance))
        };
        !self.pieces.is_empty() && self.pieces.iter().all(has_kept_up)
    }

    fn throw(&mut self, node: NodeId, scene: &mut Scene) -> Result<()> {
        let now = (scene.world_transform(node)?, self.size, self.onto);
        if self
            .thrown
            .replace(now)
            .is_some_and(|before| before == now || (before.2 == now.2 && self.is_carried(scene, now.0)))
        {
            return Ok(());
        }
        let (patches, mut room) = (scene.patches_around(node, self.size, self.onto)?, MOST_TRIANGLES);
        self.pieces.clear();
        for patch in patches.iter().filter(|patch| is_solid(scene, patch)) {
            let receives_shadow = scene.appearance(patch.node)?.receives_shadow;
            self.pieces.extend(Piece::of(patch, receives_shadow, self.size, &mut room));
        }
        self.is_cut_short = room == 0;
        Ok(())
    }
}

/// Paint would hang in the holes of a cut-out, and beside what a shader displaces.
fn is_solid(scene: &Scene, patch: &Patch) -> bool {
    let material =
        scene.renderable(patch.node).ok().flatten().and_then(|drawn| scene.material(drawn.material).ok());
    material.is_some_and(|material| {
        material.alpha_mode == AlphaMode::Opaque
            && material.transmission == 0.0
            && material.custom.as_ref().is_none_or(|custom| custom.reach == 0.0)
    })
}
