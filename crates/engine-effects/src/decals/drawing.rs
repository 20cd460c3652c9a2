//! Draws decals: over the opaque surfaces or, on a surface of the sorted queue, in that queue.

use std::{cell::RefCell, ops::Range};

use bytemuck::Zeroable;
use engine_render::{Blended, Result, Stage, View};
use engine_resources::{
    BlendState, Buffer, BufferUsages, CompareFunction, DepthState, Gpu, IndexFormat, Resource,
};
use engine_scene::{NodeId, Scene, TextureId};
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::{
    Decal,
    batches::{Batch, Batches},
};
use crate::{attached::Drawable, ensure, geometry_store::GeometryStore, textured_pipeline::TexturedPipeline};

const MAP_NAMES: [&str; 3] = ["image", "normals", "metallic_roughness"];

/// An index buffer, and the ranges of stored vertices that it lists.
struct Indices {
    ranges: Vec<Range<u32>>,
    buffer: Buffer,
}

#[allow(unreachable_pub, reason = "it is part of a sealed trait")]
pub struct State {
    pipeline: TexturedPipeline,
    store: RefCell<GeometryStore>,
    /// By pane. Views of no pane share one.
    indices: RefCell<FxHashMap<Option<usize>, Indices>>,
}

impl State {
    /// The view's index buffer, which is made again only when other decals are in view.
    fn indices(&self, view: &View, ranges: Vec<Range<u32>>) -> Result<Buffer> {
        let (mut all, pane) = (self.indices.borrow_mut(), view.kind().pane());
        if let Some(known) = all.get(&pane).filter(|known| known.ranges == ranges) {
            return Ok(known.buffer.clone());
        }
        let indices = Vec::from_iter(ranges.iter().cloned().flatten().chain([0]));
        let buffer =
            view.gpu().buffer("decal indices", BufferUsages::INDEX, size_of_val(&*indices) as u64)?;
        view.gpu().write_buffer(&buffer, 0, &indices)?;
        all.insert(pane, Indices { ranges, buffer: buffer.clone() });
        Ok(buffer)
    }

    fn plan_opaque<'f>(
        &self,
        view: &mut View<'f>,
        batches: Vec<(Batch, Vec<Range<u32>>)>,
        inputs: [(&'f str, Resource); 3],
    ) -> Result<()> {
        let indices = self.indices(view, batches.iter().flat_map(|(_, ranges)| ranges.clone()).collect())?;
        let desc = (self.pipeline.desc.clone())
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)
            .depth(DepthState::test(CompareFunction::GreaterEqual).bias(8, 1.0));
        let (desc, color, depth) = (view.with_lighting(view.with_output(desc)), view.color(), view.depth());
        let step = view.render("decals").read_lighting().target(color).depth(depth);
        inputs.into_iter().fold(step, |step, (name, input)| step.read(name, input)).record(move |draw| {
            if !draw.try_pipeline(&desc)? {
                return Ok(());
            }
            draw.pass().set_index_buffer(&indices, IndexFormat::Uint32)?;
            let mut start = 0;
            for (batch, ranges) in &batches {
                MAP_NAMES.into_iter().zip(&batch.maps).for_each(|(name, map)| draw.bind(name, &map.texture));
                let end = start + ranges.iter().map(|range| range.len() as u32).sum::<u32>();
                draw.bound()?.draw_indexed(std::mem::replace(&mut start, end)..end, 0, 0..1)?;
            }
            Ok(())
        })
    }
}

impl Decal {
    pub(super) fn maps(&self) -> [Option<TextureId>; 3] {
        [self.texture, self.normal_texture, self.roughness_texture]
    }
}

impl Drawable for Decal {
    type State = State;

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
        self.project(node, scene);
        Ok(())
    }

    fn create(gpu: &Gpu) -> Result<State> {
        let pipeline = TexturedPipeline::new(gpu, embedded!("decals"))?;
        Ok(State { pipeline, store: RefCell::default(), indices: RefCell::default() })
    }

    fn plan<'f>(all: &[(NodeId, &Self)], state: &'f State, view: &mut View<'f>) -> Result<()> {
        let Batches { geometries, mut records, batches, .. } = Batches::of(all, &state.pipeline, view)?;
        if batches.is_empty() && !view.is_warm_up() {
            state.store.borrow_mut().free_if_idle(view);
            state.indices.borrow_mut().remove(&view.kind().pane());
            return Ok(());
        }
        let stored =
            state.store.borrow_mut().store(view, if view.is_warm_up() { &[] } else { &geometries })?;
        records.push(Zeroable::zeroed());
        let inputs = [
            ("vertices", stored.vertices),
            ("decal_mesh_numbers", stored.record_numbers),
            ("decal_meshes", view.data(&records)?),
        ];
        let vertices_of = |&mesh: &usize| {
            stored
                .first_vertices
                .get(mesh)
                .map(|&first| first..first + geometries[mesh].vertices.len() as u32)
        };
        let mut on_opaque = Vec::new();
        for batch in batches {
            let ranges = Vec::from_iter(batch.meshes.iter().filter_map(vertices_of));
            let Some(order) = batch.sorted_order else {
                on_opaque.push((batch, ranges));
                continue;
            };
            let desc = state.pipeline.desc.clone().flag("instance_per_triangle", true);
            let maps = MAP_NAMES.into_iter().zip(batch.maps.map(|map| Resource::from(&map.texture)));
            let draw = Blended::new("decals", desc, 3).after_draw_order(order);
            let mut draw = inputs
                .clone()
                .into_iter()
                .chain(maps)
                .fold(draw, |draw, (name, input)| draw.read(name, input));
            // The meshes are culled already, and keep their order if each fills the view.
            ranges
                .into_iter()
                .for_each(|range| draw.push(Vec3::ZERO, f32::MAX, range.start / 3..range.end / 3));
            view.draw_blended(draw)?;
        }
        state.plan_opaque(view, on_opaque, inputs)
    }
}
