//! How a step draws the scene's objects.

use std::rc::Rc;

use engine_resources::PipelineDesc;

use crate::{
    Draw, DrawList, Result,
    cache::{Batch, Detail, Drawing, Part},
    draw_list::Run,
};

impl Draw<'_, '_, '_> {
    /// Draws objects with a shader that uses `engine::geometry`. Each mesh and material adds its own vertex
    /// buffers, flags and textures to `desc`, and its culling unless `desc` has its own.
    pub fn scene(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(list, desc, Detail::Surface)
    }

    /// As [`scene`](Self::scene), for a shader that needs no layers, such as a clear coat. Fewer pipelines are compiled.
    pub fn base_layers(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(list, desc, Detail::Base)
    }

    /// As [`scene`](Self::scene), for a multisampled target whose alpha is 1. A cut-out's `Surface::alpha` is the share
    /// of the pixel that it covers, and the shader must return that as its alpha.
    pub fn covering_scene(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(list, desc, Detail::Coverage)
    }

    /// As [`scene`](Self::scene), but each material also sets the blending and the depth test.
    pub fn blended_scene(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(list, desc, Detail::Blending)
    }

    /// As [`scene`](Self::scene), for a shader that needs `engine::material` only under the flag `masked`. Far
    /// fewer pipelines are compiled.
    pub fn shapes(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(list, desc, Detail::Shape)
    }

    /// As [`shapes`](Self::shapes), with the vertices of the [outlined](DrawList::outlined) objects moved out to their hulls.
    pub fn hulls(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(&list.outlined(), desc, Detail::Hull)
    }

    /// As [`shapes`](Self::shapes), for a shader that needs only positions. Other attributes are not even fetched.
    pub fn depths(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(list, desc, Detail::Depth)
    }

    /// As [`depths`](Self::depths), for the view's own camera: a material's depth bias counts, and its code may discard.
    /// Lines and points are left out, since a pipeline cannot bias them.
    pub fn prepass(&mut self, list: &DrawList, desc: &PipelineDesc) -> Result<()> {
        self.objects(&list.only(|run| !run.batch.is_thin()), desc, Detail::Prepass)
    }

    fn objects(&mut self, list: &DrawList, desc: &PipelineDesc, detail: Detail) -> Result<()> {
        if list.is_empty() {
            return Ok(());
        }
        let flags = self.material_flags.iter().filter(|_| detail > Detail::Shape);
        let desc = flags.fold(desc.clone(), |desc, &flag| desc.flag(flag, true));
        let (family, mut slots) = (self.gpu().pipeline_family(&desc), None);
        let mut previous: Option<(&Batch, Part)> = None;
        // Under a pipeline's own culling, the two parts of a shell would be the same faces twice.
        let runs = list.runs().filter(|run| run.part != Part::Back || desc.own_culling().is_none());
        for Run { batch, part, indices, instances, .. } in runs {
            if previous
                .is_none_or(|(previous, its_part)| its_part != *part || !batch.shares_pipeline_with(previous))
            {
                let drawing = Drawing { family, detail, part: *part, blocks_sun: list.blocks_sun };
                match batch
                    .pipeline(self.gpu(), &desc, drawing)
                    .and_then(|pipeline| self.set_pipeline(&pipeline))
                {
                    Err(error) if error.is_compiling() => {
                        batch.is_blocked.set(true);
                        continue;
                    }
                    other => other?,
                }
            }
            if previous.is_none_or(|(previous, _)| !Rc::ptr_eq(&previous.shading, &batch.shading)) {
                self.bind_all(&batch.shading.bindings);
            }
            let buffers = &batch.mesh.buffers;
            if previous.is_none_or(|(previous, _)| !Rc::ptr_eq(&previous.mesh.buffers, buffers)) {
                if previous.is_none_or(|(previous, _)| previous.mesh.buffers.streams != buffers.streams) {
                    let hulls = buffers.hulls.get().filter(|_| detail == Detail::Hull);
                    (1..)
                        .zip(buffers.streams.iter().chain(hulls))
                        .try_for_each(|(slot, stream)| self.pass().set_vertex_buffer(slot, stream))?;
                }
                let own = if batch.mesh.attributes.is_bundled() {
                    buffers.owners.get()
                } else {
                    list.instances.as_ref()
                };
                if std::mem::replace(&mut slots, own) != own {
                    own.into_iter().try_for_each(|own| self.pass().set_vertex_buffer(0, own))?;
                }
                self.pass().set_index_buffer(&buffers.indices, buffers.index_format)?;
            }
            self.bound()?.draw_indexed(indices.clone(), 0, instances.clone())?;
            previous = Some((batch, *part));
        }
        Ok(())
    }
}
