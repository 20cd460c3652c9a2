//! A step declares what it reads and writes. The declarations drive binding, memory, merging, loads and stores.

use engine_resources::{Buffer, BufferSlice, DataArray, Resource, Sampler, Texture, TextureView};

use super::{Dispatch, Draw, Slot};
use crate::Result;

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

input_from!(Resource, &DataArray, &Buffer, BufferSlice, &Texture, TextureView, &Sampler, Sampler);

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
    /// Multisampled targets, and where each is resolved to.
    pub(super) resolves: Vec<[Slot; 2]>,
    pub(super) always_runs: bool,
    pub(super) clears: bool,
    /// Whether the step may share a render pass with its neighbours.
    pub(super) may_merge: bool,
    /// How many bindings the graph had when the step was added.
    pub(super) shared_bindings: usize,
}

impl Declared<'_> {
    pub(super) fn outputs(&self) -> impl Iterator<Item = Slot> {
        self.written.iter().copied().chain(self.depth).chain(self.resolves.iter().map(|&[_, to]| to))
    }

    pub(super) fn bound_slots(&self) -> impl Iterator<Item = Slot> {
        self.inputs
            .iter()
            .filter_map(|(_, input)| if let Input::Slot(slot) = input { Some(*slot) } else { None })
    }
}

pub(super) struct Step<'f> {
    pub(super) declared: Declared<'f>,
    pub(super) work: Work<'f>,
}
