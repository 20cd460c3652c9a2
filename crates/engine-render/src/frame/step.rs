//! A step declares what it reads and writes. The declarations drive binding, memory, loads and stores.

use engine_resources::{Buffer, BufferSlice, PipelineDesc, Resource, Sampler, Texture, TextureView};

use super::{Dispatch, Draw, Slot, View};
use crate::{RenderError, Result};

/// Something that a step's shaders read.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the types say it")]
#[non_exhaustive]
pub enum Input {
    Slot(Slot),
    Resource(Resource),
}

impl From<Slot> for Input {
    fn from(slot: Slot) -> Self {
        Self::Slot(slot)
    }
}

macro_rules! input_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Input {
            fn from(source: $source) -> Self {
                Self::Resource(source.into())
            }
        }
    )*};
}

input_from!(Resource, &Buffer, BufferSlice, &Texture, TextureView, &Sampler, Sampler);

type RecordDraws<'f> = Box<dyn FnOnce(&mut Draw<'_, '_, 'f>) -> Result<()> + 'f>;
type RecordDispatches<'f> = Box<dyn FnOnce(&mut Dispatch<'_, '_, 'f>) -> Result<()> + 'f>;

pub(super) enum Work<'f> {
    Render(RecordDraws<'f>),
    Compute(RecordDispatches<'f>),
    Mips(Slot),
}

#[derive(Default)]
pub(super) struct Declared<'f> {
    pub(super) label: &'f str,
    pub(super) inputs: Vec<(&'f str, Input)>,
    /// Colour targets, or a compute step's storage textures.
    pub(super) written: Vec<Slot>,
    pub(super) depth: Option<Slot>,
    pub(super) always_runs: bool,
    /// How many of the view's bindings there were when it was added.
    pub(super) shared_bindings: usize,
    unpublished: Option<RenderError>,
}

pub(super) struct Step<'f> {
    pub(super) declared: Declared<'f>,
    pub(super) work: Work<'f>,
}

impl<'f> Declared<'f> {
    pub(super) fn outputs(&self) -> impl Iterator<Item = Slot> {
        self.written.iter().copied().chain(self.depth)
    }

    pub(super) fn bound_slots(&self) -> impl Iterator<Item = Slot> {
        self.inputs
            .iter()
            .filter_map(|(_, input)| if let Input::Slot(slot) = input { Some(*slot) } else { None })
    }

    fn check(&mut self, view: &View, work: &Work) -> Result<()> {
        self.unpublished.take().map_or(Ok(()), Err)?;
        self.outputs().try_for_each(|slot| view.desc(slot).map(drop))?;
        for slot in self.bound_slots() {
            let (desc, is_storage) =
                (view.desc(slot)?, matches!(work, Work::Compute(_)) && self.written.contains(&slot));
            if !view.slots[slot.index].is_written && !is_storage {
                return Err(RenderError::Unwritten(desc.to_string()));
            }
        }
        Ok(())
    }

    fn add_to(mut self, view: &mut View<'f>, work: Work<'f>) -> Result<()> {
        self.check(view, &work)?;
        self.outputs().for_each(|slot| view.slots[slot.index].is_written = true);
        self.shared_bindings = view.bindings.len();
        view.steps.push(Step { declared: self, work });
        Ok(())
    }
}

impl<'f> View<'f> {
    /// Adds a step that fills a slot's later mips from its first.
    pub fn generate_mips(&mut self, slot: Slot) -> Result<()> {
        let declared = Declared {
            label: "mips",
            inputs: vec![("", slot.into())],
            written: vec![slot],
            ..Declared::default()
        };
        declared.add_to(self, Work::Mips(slot))
    }
}

/// Declares a step that draws. It does nothing until [`record`](Self::record) is called.
#[must_use]
pub struct RenderStep<'v, 'f> {
    view: &'v mut View<'f>,
    declared: Declared<'f>,
}

impl<'v, 'f> RenderStep<'v, 'f> {
    pub(super) fn new(view: &'v mut View<'f>, label: &'f str) -> Self {
        Self { view, declared: Declared { label, ..Declared::default() } }
    }

    /// Binds something to the shader variable of a name.
    pub fn read(mut self, name: &'f str, input: impl Into<Input>) -> Self {
        self.declared.inputs.push((name, input.into()));
        self
    }

    /// Binds the slot that an earlier pass has published under a name, to the variable of that name.
    pub fn read_published(mut self, name: &'f str) -> Self {
        match self.view.published(name) {
            Ok(slot) => return self.read(name, slot),
            Err(error) => self.declared.unpublished = Some(error),
        }
        self
    }

    /// Binds what `engine::gbuffer` reads. The forward path draws a G-buffer only if a step reads it.
    pub fn read_gbuffer(self) -> Self {
        self.read_published("gbuffer_color").read_published("gbuffer_packed").read_gbuffer_depth()
    }

    /// Binds only what `gbuffer_depth_at` and `gbuffer_distance_at` read, so that the step can draw to the G-buffer.
    pub fn read_gbuffer_depth(self) -> Self {
        self.read_published("gbuffer_depth")
    }

    /// Binds what `engine::lighting` and `engine::fog` read: shadows, occlusion, probes and the fog.
    pub fn read_lighting(mut self) -> Self {
        self.declared.inputs.extend_from_slice(&self.view.lighting_inputs);
        self
    }

    /// Draws to a slot, at the next `@location`, over what it holds.
    pub fn target(mut self, slot: Slot) -> Self {
        self.declared.written.push(slot);
        self
    }

    /// Tests against a depth slot, and writes it if the pipeline does.
    pub fn depth(mut self, slot: Slot) -> Self {
        self.declared.depth = Some(slot);
        self
    }

    /// Keeps the step even if nothing reads its targets, because its shaders write a storage buffer.
    pub fn always_run(mut self) -> Self {
        self.declared.always_runs = true;
        self
    }

    /// Adds the step. `record` is called after planning, and only if something uses the step's targets.
    pub fn record(self, record: impl FnOnce(&mut Draw<'_, '_, 'f>) -> Result<()> + 'f) -> Result<()> {
        self.declared.add_to(self.view, Work::Render(Box::new(record)))
    }

    /// Adds a step that draws the one triangle of `engine::fullscreen`.
    pub fn fullscreen(self, desc: PipelineDesc) -> Result<()> {
        self.record(move |draw| draw.fullscreen(&draw.gpu().pipeline(&desc)?))
    }
}

/// Declares a step that runs compute shaders. It does nothing until [`record`](Self::record) is called.
#[must_use]
pub struct ComputeStep<'v, 'f> {
    view: &'v mut View<'f>,
    declared: Declared<'f>,
}

impl<'v, 'f> ComputeStep<'v, 'f> {
    pub(super) fn new(view: &'v mut View<'f>, label: &'f str) -> Self {
        Self { view, declared: Declared { label, always_runs: true, ..Declared::default() } }
    }

    /// Binds something to the shader variable of a name. A storage buffer may be written too.
    pub fn read(mut self, name: &'f str, input: impl Into<Input>) -> Self {
        self.declared.inputs.push((name, input.into()));
        self
    }

    /// Binds a slot as a storage texture. The shader must write every texel that is read later.
    pub fn write(mut self, name: &'f str, slot: Slot) -> Self {
        self.declared.written.push(slot);
        self.read(name, slot)
    }

    /// Adds the step. It always runs, since it may write buffers.
    pub fn record(self, record: impl FnOnce(&mut Dispatch<'_, '_, 'f>) -> Result<()> + 'f) -> Result<()> {
        self.declared.add_to(self.view, Work::Compute(Box::new(record)))
    }
}
