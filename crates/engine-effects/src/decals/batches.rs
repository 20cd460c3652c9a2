//! Batches the visible decals into as few draws as their textures and overlaps allow.

use bytemuck::{Pod, Zeroable};
use engine_render::{Result, View};
use engine_scene::{Material, NodeId, TextureId};
use glam::{Mat4, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::{
    Decal,
    clipping::Vertex,
    overlaps::Overlaps,
    projection::{DecalMesh, receiving_material},
};
use crate::{
    geometry_store::Geometry,
    textured_pipeline::{SampledTexture, TexturedPipeline},
};

/// `DecalMesh` in `decals.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DecalMeshRecord {
    rows: [Vec4; 3],
    region: Vec4,
    color: Vec4,
    emissive: Vec3,
    roughness: f32,
    are_premultiplied: Vec3,
    metallic: f32,
    has_normals: f32,
    receives_shadow: [f32; 3],
}

/// What the decal meshes of one draw have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BatchKey {
    textures: [Option<TextureId>; 3],
    sorted_order: Option<i8>,
}

/// Decal meshes that share a draw.
pub(super) struct Batch {
    pub(super) maps: [SampledTexture; 3],
    /// The receivers' draw order, if they are drawn in the sorted queue.
    pub(super) sorted_order: Option<i8>,
    /// Indices of geometries and records.
    pub(super) meshes: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Batches<'d> {
    pub(super) geometries: Vec<&'d Geometry<Vertex>>,
    pub(super) records: Vec<DecalMeshRecord>,
    pub(super) batches: Vec<Batch>,
    latest: FxHashMap<BatchKey, usize>,
    overlaps: Overlaps,
}

fn sorted_order(material: &Material) -> Option<i8> {
    let is_sorted = material.draw_order != 0 || material.depth_write == Some(false);
    is_sorted.then_some(material.draw_order)
}

impl<'d> Batches<'d> {
    pub(super) fn of(all: &[(NodeId, &'d Decal)], pipeline: &TexturedPipeline, view: &View) -> Result<Self> {
        let (mut batches, frustum) = (Self::default(), view.frustum());
        for (_, decal) in all.iter().filter(|(node, _)| view.placement(*node).is_some()) {
            let Some(projection) = &decal.projection else { continue };
            if projection.is_truncated {
                view.gpu().warn_once("a decal is cut short, because it can cover 20,000 triangles");
            }
            for mesh in &projection.meshes {
                let Some(placement) = view.placement(mesh.node).map(|node| node * mesh.to_node) else {
                    continue;
                };
                let axes = placement.matrix3;
                let radius = (axes.x_axis.length() + axes.y_axis.length() + axes.z_axis.length()) / 2.0;
                if frustum.distance_if_seen(placement.translation.extend(radius)).is_some() {
                    batches.add(decal, mesh, placement.into(), pipeline, view)?;
                }
            }
        }
        Ok(batches)
    }

    /// Adds a mesh, unless its surface is not drawn or its textures have not arrived.
    fn add(
        &mut self,
        decal: &Decal,
        mesh: &'d DecalMesh,
        placement: Mat4,
        pipeline: &TexturedPipeline,
        view: &View,
    ) -> Result<()> {
        let appearance = view.scene().appearance(mesh.node)?;
        let material = receiving_material(view.scene(), mesh.node).filter(|_| !appearance.is_shadow_only);
        let [image, normals, metallic_roughness] = decal.maps().map(|id| pipeline.sampled_texture(view, id));
        let (Some(material), Some(image), Some(normals), Some(metallic_roughness)) =
            (material, image?, normals?, metallic_roughness?)
        else {
            return Ok(());
        };
        let maps = [image, normals, metallic_roughness];
        self.records.push(DecalMeshRecord {
            rows: [0, 1, 2].map(|row| placement.row(row)),
            region: decal.region,
            color: decal.color.with_w(decal.color.w * appearance.opacity),
            emissive: decal.emissive,
            roughness: decal.roughness,
            are_premultiplied: maps.each_ref().map(|sampled| sampled.is_premultiplied).into(),
            metallic: decal.metallic,
            has_normals: decal.normal_texture.is_some().into(),
            receives_shadow: [appearance.receives_shadow.into(); 3],
        });
        // The mesh joins the latest batch like it, unless a later batch holds a decal that it overlaps.
        let key = BatchKey { textures: decal.maps(), sorted_order: sorted_order(material) };
        let sphere = placement.w_axis.with_w((placement.x_axis + placement.y_axis).length() / 2.0);
        let same = self.latest.get(&key).copied();
        let same =
            same.filter(|&same| same + 1 == self.batches.len() || !self.overlaps.has_later(sphere, same));
        let index = same.unwrap_or_else(|| {
            self.latest.insert(key, self.batches.len());
            self.batches.push(Batch { maps, sorted_order: key.sorted_order, meshes: Vec::new() });
            self.batches.len() - 1
        });
        self.batches[index].meshes.push(self.geometries.len());
        self.geometries.push(&mesh.geometry);
        // The first batch is later than no other, so it need not be tracked.
        if index > 0 {
            self.overlaps.add(sphere, index);
        }
        Ok(())
    }
}
