//! Batches the visible decals into as few draws as their textures and overlaps allow.

use bytemuck::{Pod, Zeroable};
use engine_render::{Result, Stage, View};
use engine_resources::{
    BlendState, BufferUsages, CompareFunction, DepthState, Gpu, IndexFormat, VertexFormat, VertexLayout,
};
use engine_scene::{NodeId, Scene, TextureId};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::{Decal, clipping::DecalMesh, overlaps::Overlaps};
use crate::{
    attached::Drawable,
    ensure,
    textured_pipeline::{SampledTexture, TexturedPipeline},
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vec3,
    normal: [i16; 4],
    mesh: u32,
}

/// `DecalMesh` in `decals.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DecalMeshRecord {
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

/// Decal meshes that share a draw.
struct Batch {
    textures: [Option<TextureId>; 3],
    maps: [SampledTexture; 3],
    indices: Vec<u32>,
}

#[derive(Default)]
struct DecalBatches {
    vertices: Vec<Vertex>,
    records: Vec<DecalMeshRecord>,
    batches: Vec<Batch>,
    overlaps: Overlaps,
}

impl DecalBatches {
    fn add(
        &mut self,
        decal: &Decal,
        maps: &[SampledTexture; 3],
        mesh: &DecalMesh,
        placement: Affine3A,
        sphere: (Vec3, f32),
        opacity: f32,
    ) {
        let (first, number, textures) = (self.vertices.len() as u32, self.records.len() as u32, decal.maps());
        self.vertices.extend(mesh.vertices.iter().map(|&(position, normal)| Vertex {
            position,
            normal: (normal * f32::from(i16::MAX)).extend(0.0).to_array().map(|number| number as i16),
            mesh: number,
        }));
        self.records.push(DecalMeshRecord {
            rows: [0, 1, 2].map(|row| Mat4::from(placement).row(row)),
            region: decal.region,
            color: decal.color.with_w(decal.color.w * opacity),
            emissive: decal.emissive,
            roughness: decal.roughness,
            are_premultiplied: maps.each_ref().map(|sampled| sampled.is_premultiplied).into(),
            metallic: decal.metallic,
            has_normals: decal.normal_texture.is_some().into(),
            receives_shadow: [mesh.receives_shadow.into(); 3],
        });
        // The mesh joins the latest batch with its textures, unless a later batch holds a decal that it overlaps.
        let same = self.batches.iter().rposition(|batch| batch.textures == textures);
        let same =
            same.filter(|&same| same + 1 == self.batches.len() || !self.overlaps.has_later(sphere, same));
        let batch_index = same.unwrap_or(self.batches.len());
        if same.is_none() {
            self.batches.push(Batch { textures, maps: maps.clone(), indices: Vec::new() });
        }
        self.batches[batch_index].indices.extend(mesh.indices.iter().map(|index| first + index));
        // The first batch is later than no other, so it need not be tracked.
        if batch_index > 0 {
            self.overlaps.add(sphere, batch_index);
        }
    }
}

impl Decal {
    fn maps(&self) -> [Option<TextureId>; 3] {
        [self.texture, self.normal_texture, self.roughness_texture]
    }
}

impl Drawable for Decal {
    type State = TexturedPipeline;

    const STAGE: Stage = Stage::Lighting;

    fn check(&self) -> Result<()> {
        ensure(
            self.size.is_finite() && self.size.min_element() > 0.0,
            "a decal's width, height and depth must be finite, and above 0",
        )?;
        ensure(
            self.color.is_finite()
                && self.region.is_finite()
                && self.emissive.extend(self.roughness + self.metallic).is_finite(),
            "a decal's colours, region, roughness and metalness must be finite",
        )
    }

    fn textures(&self) -> impl Iterator<Item = TextureId> {
        self.maps().into_iter().flatten()
    }

    fn update(&mut self, node: NodeId, scene: &mut Scene) -> Result<()> {
        self.project(node, scene)
    }

    fn create(gpu: &Gpu) -> Result<TexturedPipeline> {
        let vertex = VertexLayout::per_vertex()
            .attribute(0, VertexFormat::Float32x3)
            .attribute(1, VertexFormat::Snorm16x4)
            .attribute(2, VertexFormat::Uint32);
        let mut pipeline = TexturedPipeline::new(gpu, embedded!("decals"))?;
        pipeline.desc = (pipeline.desc.vertex_buffer(vertex))
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            .depth(DepthState::test(CompareFunction::GreaterEqual).bias(8, 1.0));
        Ok(pipeline)
    }

    fn plan<'f>(all: &[(NodeId, &Self)], pipeline: &'f TexturedPipeline, view: &mut View<'f>) -> Result<()> {
        let DecalBatches { mut vertices, mut records, batches, .. } = gather(all, pipeline, view)?;
        if batches.is_empty() && !view.is_warm_up() {
            return Ok(());
        }
        vertices.push(Zeroable::zeroed());
        records.push(Zeroable::zeroed());
        let indices = Vec::from_iter(batches.iter().flat_map(|batch| &batch.indices).copied().chain([0]));
        let (vertices, indices) =
            (view.buffer(BufferUsages::VERTEX, &vertices)?, view.buffer(BufferUsages::INDEX, &indices)?);
        let (records, color, depth) = (view.data(&records)?, view.color(), view.depth());
        let desc = view.with_lighting(view.with_output(pipeline.desc.clone()));

        view.render("decals").read_lighting().read("decal_meshes", records).target(color).depth(depth).record(
            move |draw| {
                if !draw.try_pipeline(&desc)? {
                    return Ok(());
                }
                draw.pass().set_vertex_buffer(0, &vertices)?;
                draw.pass().set_index_buffer(&indices, IndexFormat::Uint32)?;
                let mut start = 0;
                for Batch { maps, indices, .. } in &batches {
                    ["image", "normals", "metallic_roughness"]
                        .into_iter()
                        .zip(maps)
                        .for_each(|(name, sampled)| draw.bind(name, &sampled.texture));
                    draw.bound()?.draw_indexed(start..start + indices.len() as u32, 0, 0..1)?;
                    start += indices.len() as u32;
                }
                Ok(())
            },
        )
    }
}

fn gather(all: &[(NodeId, &Decal)], pipeline: &TexturedPipeline, view: &View) -> Result<DecalBatches> {
    let (mut batched, frustum) = (DecalBatches::default(), view.frustum());
    for (_, decal) in all.iter().filter(|(node, _)| view.placement(*node).is_some()) {
        if decal.is_truncated {
            view.gpu().warn_once("a decal is cut short, because it can cover 20,000 triangles");
        }
        let [image, normals, metallic_roughness] = decal.maps().map(|id| pipeline.sampled_texture(view, id));
        let (Some(image), Some(normals), Some(metallic_roughness)) = (image?, normals?, metallic_roughness?)
        else {
            continue;
        };
        let maps = [image, normals, metallic_roughness];
        for mesh in &decal.meshes {
            let Some(placement) = view.placement(mesh.node).map(|node| node * mesh.to_node) else {
                continue;
            };
            let (center, axes) = (Vec3::from(placement.translation), placement.matrix3);
            let radius = (axes.x_axis.length() + axes.y_axis.length() + axes.z_axis.length()) / 2.0;
            if frustum.distance_if_seen(center.extend(radius)).is_some() {
                batched.add(
                    decal,
                    &maps,
                    mesh,
                    placement,
                    (center, (axes.x_axis + axes.y_axis).length() / 2.0),
                    view.scene().appearance(mesh.node)?.opacity,
                );
            }
        }
    }
    Ok(batched)
}
