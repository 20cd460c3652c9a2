use std::{
    any::{Any, TypeId},
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    ops::RangeInclusive,
};

use engine_resources::Gpu;

use crate::{RenderError, Result, View};

/// When a pass runs. Within a stage, passes run in the order in which they were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Once a frame, with the first view: simulation.
    Once,
    /// Shadow maps are drawn, and anything else is added that lighting needs.
    Shadows,
    /// Opaque surfaces are written to the G-buffer and to depth.
    GBuffer,
    /// Ambient occlusion is found.
    Occlusion,
    /// Opaque surfaces are lit, into HDR colour.
    Lighting,
    /// The background is filled in.
    Sky,
    /// Blended surfaces are drawn.
    Forward,
    /// Effects on linear, exposed HDR colour.
    HdrPost,
    /// Colour becomes what the display shows, in the target's format.
    ToneMap,
    /// Effects on display colour.
    DisplayPost,
    /// Anything that is drawn over the picture, at full size whatever the render scale.
    Overlay,
    /// Once a frame, over the whole of the last view's target.
    Hud,
}

/// A part of the frame. The value holds a game's settings, and lasts until it is removed.
pub trait Pass: 'static {
    /// What it keeps on the GPU. That of a built-in pass may change in any release.
    type State: 'static;

    /// Builds its GPU state. It is called again after a device loss, and after a shader is reloaded.
    fn create(&self, gpu: &Gpu) -> Result<Self::State>;

    /// Adds its steps to a view. It is called for each view of each frame.
    fn plan<'f>(&'f self, state: &'f Self::State, view: &mut View<'f>) -> Result<()>;
}

/// A pass that was added to a renderer.
pub struct PassId<P>(u64, PhantomData<fn() -> P>);

impl<P> Clone for PassId<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for PassId<P> {}

impl<P> PartialEq for PassId<P> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<P> Eq for PassId<P> {}

impl<P> Hash for PassId<P> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<P> fmt::Debug for PassId<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", short_name::<P>(), self.0)
    }
}

struct Created<P: Pass> {
    pass: P,
    /// `None` between a device and the next.
    state: Option<P::State>,
}

impl<P: Pass> Created<P> {
    fn state(&self) -> Result<&P::State> {
        self.state.as_ref().ok_or(RenderError::NoState)
    }
}

trait AnyPass: Any {
    fn release(&mut self);
    fn rebuild(&mut self, gpu: &Gpu) -> Result<()>;
    fn plan<'f>(&'f self, view: &mut View<'f>) -> Result<()>;
}

impl<P: Pass> AnyPass for Created<P> {
    fn release(&mut self) {
        self.state = None;
    }

    fn rebuild(&mut self, gpu: &Gpu) -> Result<()> {
        self.state = Some(self.pass.create(gpu).map_err(|error| error.in_pass(short_name::<P>()))?);
        Ok(())
    }

    fn plan<'f>(&'f self, view: &mut View<'f>) -> Result<()> {
        self.state()
            .and_then(|state| self.pass.plan(state, view))
            .map_err(|error| error.in_pass(short_name::<P>()))
    }
}

fn short_name<P>() -> &'static str {
    let path = std::any::type_name::<P>().split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}

struct Entry {
    id: u64,
    kind: TypeId,
    stage: Stage,
    is_enabled: bool,
    pass: Box<dyn AnyPass>,
}

/// A renderer's passes, in the order in which they run.
pub struct Passes {
    gpu: Gpu,
    entries: Vec<Entry>,
    next_id: u64,
}

impl fmt::Debug for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Passes").finish_non_exhaustive()
    }
}

impl Passes {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, entries: Vec::new(), next_id: 0 }
    }

    /// Adds a pass at the end of a stage.
    pub fn add<P: Pass>(&mut self, stage: Stage, pass: P) -> Result<PassId<P>> {
        self.insert(self.entries.partition_point(|earlier| earlier.stage <= stage), stage, pass)
    }

    /// Adds a pass just before another.
    pub fn add_before<P: Pass, Q>(&mut self, other: PassId<Q>, pass: P) -> Result<PassId<P>> {
        let index = self.index_of(other)?;
        self.insert(index, self.entries[index].stage, pass)
    }

    /// Puts a pass in the place of another.
    pub fn replace<P: Pass, Q>(&mut self, other: PassId<Q>, pass: P) -> Result<PassId<P>> {
        let id = self.add_before(other, pass)?;
        self.remove(other).map(|()| id)
    }

    fn insert<P: Pass>(&mut self, index: usize, stage: Stage, pass: P) -> Result<PassId<P>> {
        let state = pass.create(&self.gpu).map_err(|error| error.in_pass(short_name::<P>()))?;
        self.next_id += 1;
        self.entries.insert(
            index,
            Entry {
                id: self.next_id,
                kind: TypeId::of::<P>(),
                stage,
                is_enabled: true,
                pass: Box::new(Created { pass, state: Some(state) }),
            },
        );
        Ok(PassId(self.next_id, PhantomData))
    }

    /// The first pass of a type. This is how to reach a built-in one.
    pub fn find<P: Pass>(&self) -> Result<PassId<P>> {
        let entry = self.entries.iter().find(|entry| entry.kind == TypeId::of::<P>());
        entry.map(|entry| PassId(entry.id, PhantomData)).ok_or(RenderError::StalePass)
    }

    /// A pass's settings.
    pub fn get_mut<P: Pass>(&mut self, id: PassId<P>) -> Result<&mut P> {
        let index = self.index_of(id)?;
        let created = (&mut *self.entries[index].pass as &mut dyn Any).downcast_mut::<Created<P>>();
        created.map(|created| &mut created.pass).ok_or(RenderError::StalePass)
    }

    /// A pass's GPU state, such as buffers to read back.
    pub fn state<P: Pass>(&self, id: PassId<P>) -> Result<&P::State> {
        let created = (&*self.entries[self.index_of(id)?].pass as &dyn Any).downcast_ref::<Created<P>>();
        created.ok_or(RenderError::StalePass)?.state()
    }

    /// Switches a pass on or off. It keeps its settings and its state.
    pub fn set_enabled<P>(&mut self, id: PassId<P>, is_enabled: bool) -> Result<()> {
        self.index_of(id).map(|index| self.entries[index].is_enabled = is_enabled)
    }

    /// Switches every pass of a type on or off, if there is any.
    pub fn switch<P: Pass>(&mut self, is_enabled: bool) {
        let of_type = self.entries.iter_mut().filter(|entry| entry.kind == TypeId::of::<P>());
        of_type.for_each(|entry| entry.is_enabled = is_enabled);
    }

    /// Whether a pass is switched on.
    pub fn is_enabled<P>(&self, id: PassId<P>) -> Result<bool> {
        self.index_of(id).map(|index| self.entries[index].is_enabled)
    }

    /// Removes a pass.
    pub fn remove<P>(&mut self, id: PassId<P>) -> Result<()> {
        self.index_of(id).map(|index| drop(self.entries.remove(index)))
    }

    fn index_of<P>(&self, id: PassId<P>) -> Result<usize> {
        self.entries.iter().position(|entry| entry.id == id.0).ok_or(RenderError::StalePass)
    }

    pub(crate) fn release(&mut self, gpu: &Gpu) {
        self.gpu = gpu.clone();
        self.entries.iter_mut().for_each(|entry| entry.pass.release());
    }

    /// One pass that fails leaves the others whole.
    pub(crate) fn rebuild(&mut self) -> Result<()> {
        let outcomes: Vec<_> = self.entries.iter_mut().map(|entry| entry.pass.rebuild(&self.gpu)).collect();
        outcomes.into_iter().collect()
    }

    /// The types of the passes that are switched on in some stages.
    pub(crate) fn running(&self, stages: RangeInclusive<Stage>) -> impl Iterator<Item = TypeId> {
        let runs = move |entry: &&Entry| entry.is_enabled && stages.contains(&entry.stage);
        self.entries.iter().filter(runs).map(|entry| entry.kind)
    }

    pub(crate) fn plan<'f>(&'f self, view: &mut View<'f>, stages: RangeInclusive<Stage>) -> Result<()> {
        let runs = |entry: &&Entry| entry.is_enabled && stages.contains(&entry.stage);
        self.entries.iter().filter(runs).try_for_each(|entry| entry.pass.plan(view))
    }
}
