//! The decals in view, in as few draws as their textures and their overlaps allow.

use bytemuck::{Pod, Zeroable};
use engine_render::{Result, Stage, View};
use engine_resources::{
    BlendState, BufferUsages, CompareFunction, DepthState, Gpu, IndexFormat, VertexFormat, VertexLayout,
};
use engine_scene::{NodeId, Scene, TextureId};
use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::{Decal, clipping::Piece, overlaps::Overlaps};
use crate::{
    attached::Drawn,
    ensure,
    picture::{Painter, Picture},
};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vec3,
    normal: [i16; 4],
    piece: u32,
}

/// `Piece` in `decals.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PieceRecord {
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

/// What shares a draw.
struct Batch {
    textures: [Option<TextureId>; 3],
    pictures: [Picture; 3],
    indices: Vec<u32>,
}

#[derive(Default)]
struct Gathered {
    vertices: Vec<Vertex>,
    records: Vec<PieceRecord>,
    batches: Vec<Batch>,
    overlaps: Overlaps,
}

impl Gathered {
    fn add(
        &mut self,
        decal: &Decal,
        pictures: &[Picture; 3],
        piece: &Piece,
        placement: Affine3A,
        sphere: (Vec3, f32),
    ) {
        let (first, number, textures) = (self.vertices.len() as u32, self.records.len() as u32, decal.maps());
        self.vertices.extend(piece.corners.iter().map(|&(position, normal)| Vertex {
            position,
            normal: (normal * f32::from(i16::MAX)).extend(0.0).to_array().map(|number| number as i16),
            piece: number,
        }));
        self.records.push(PieceRecord {
            rows: [0, 1, 2].map(|row| Mat4::from(placement).row(row)),
            region: decal.region,
            color: decal.color,
            emissive: decal.emissive,
            roughness: decal.roughness,
            are_premultiplied: pictures.each_ref().map(|picture| picture.is_premultiplied).into(),
            metallic: decal.metallic,
            has_normals: decal.normal_texture.is_some().into(),
            receives_shadow: [piece.receives_shadow.into(); 3],
        });
        // It joins the latest batch of its textures, unless something under it has come since.
        let same = self.batches.iter().rposition(|batch| batch.textures == textures);
        let same =
            same.filter(|&same| same + 1 == self.batches.len() || !self.overlaps.has_later(sphere, same));
        let place = same.unwrap_or(self.batches.len());
        if same.is_none() {
            self.batches.push(Batch { textures, pictures: pictures.clone(), indices: Vec::new() });
        }
        self.batches[place].indices.extend(piece.indices.iter().map(|index| first + index));
        // Nothing comes before the first.
        if place > 0 {
            self.overlaps.add(sphere, place);
        }
    }
}

impl Decal {
    fn maps(&self) -> [Option<TextureId>; 3] {
        [self.texture, self.normal_texture, self.roughness_texture]
    }
}

impl Drawn for Decal {
    type State = Painter;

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

    fn follow(&mut self, node: NodeId, scene: &mut Scene) -> Result<()> {
        self.throw(node, scene)
    }

    fn create(gpu: &Gpu) -> Result<Painter> {
        let vertex = VertexLayout::per_vertex()
            .attribute(0, VertexFormat::Float32x3)
            .attribute(1, VertexFormat::Snorm16x4)
            .attribute(2, VertexFormat::Uint32);
        let mut painter = Painter::new(gpu, embedded!("decals"))?;
        painter.desc = (painter.desc.vertex_buffer(vertex))
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            .depth(DepthState::test(CompareFunction::GreaterEqual).bias(8, 1.0));
        Ok(painter)
    }

    fn plan<'f>(all: &[(NodeId, &Self)], painter: &'f Painter, view: &mut View<'f>) -> Result<()> {
        let Gathered { mut vertices, mut records, batches, .. } = gather(all, painter, view)?;
        if batches.is_empty() && !view.is_warm_up() {
            return Ok(());
        }
        vertices.push(Zeroable::zeroed());
        records.push(Zeroable::zeroed());
        let indices = Vec::from_iter(batches.iter().flat_map(|batch| &batch.indices).copied().chain([0]));
        let (vertices, indices) =
            (view.buffer(BufferUsages::VERTEX, &vertices)?, view.buffer(BufferUsages::INDEX, &indices)?);
        let (records, color, depth) = (view.data(&records)?, view.color(), view.depth());
        let desc = view.with_lighting(view.with_output(painter.desc.clone()));

        view.render("decals").read_lighting().read("pieces", records).target(color).depth(depth).record(
            move |draw| {
                if !draw.try_pipeline(&desc)? {
                    return Ok(());
                }
                draw.pass().set_vertex_buffer(0, &vertices)?;
                draw.pass().set_index_buffer(&indices, IndexFormat::Uint32)?;
                let mut start = 0;
                for Batch { pictures, indices, .. } in &batches {
                    ["image", "normals", "finish"]
                        .into_iter()
                        .zip(pictures)
                        .for_each(|(name, picture)| draw.bind(name, &picture.texture));
                    draw.bound()?.draw_indexed(start..start + indices.len() as u32, 0, 0..1)?;
                    start += indices.len() as u32;
                }
                Ok(())
            },
        )
    }
}

fn gather(all: &[(NodeId, &Decal)], painter: &Painter, view: &View) -> Result<Gathered> {
    let (mut gathered, frustum) = (Gathered::default(), view.frustum());
    for (_, decal) in all.iter().filter(|(node, _)| view.placement(*node).is_some()) {
        if decal.is_cut_short {
            view.gpu().warn_once("a decal is cut short, because it can cover 20,000 triangles");
        }
        let [image, normals, finish] = decal.maps().map(|id| painter.picture(view, id));
        let (Some(image), Some(normals), Some(finish)) = (image?, normals?, finish?) else { continue };
        let pictures = [image, normals, finish];
        for piece in &decal.pieces {
            let Some(placement) = view.placement(piece.node).map(|node| node * piece.to_node) else {
                continue;
            };
            let (center, axes) = (Vec3::from(placement.translation), placement.matrix3);
            let radius = (axes.x_axis.length() + axes.y_axis.length() + axes.z_axis.length()) / 2.0;
            if frustum.distance_if_seen(center.extend(radius)).is_some() {
                gathered.add(
                    decal,
                    &pictures,
                    piece,
                    placement,
                    (center, (axes.x_axis + axes.y_axis).length() / 2.0),
                );
            }
        }
    }
    Ok(gathered)
}
