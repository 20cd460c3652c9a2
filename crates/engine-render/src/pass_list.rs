//! A renderer's passes, each with its place in the frame.

use std::{
    any::Any,
    cell::Cell,
    fmt,
    marker::PhantomData,
    sync::atomic::{AtomicU64, Ordering},
};

use engine_resources::Gpu;

use crate::{
    BuiltInPass, Content, Needs, Pass, PassId, Place, RenderError, Result, Role, Stage, ToneMapping, View,
    pass::{PassKey, short_name},
    plan::{PassFacts, Switches},
};

struct WithState<P: Pass> {
    pass: P,
    /// `None` between a device and the next.
    state: Option<P::State>,
}

impl<P: Pass> WithState<P> {
    fn state(&self) -> Result<&P::State> {
        self.state.as_ref().ok_or(RenderError::NoState)
    }
}

trait AnyPass: Any {
    fn release(&mut self);
    fn rebuild(&mut self, gpu: &Gpu) -> Result<()>;
    fn name(&self) -> &'static str;
    fn needs(&self) -> Needs;
    fn content(&self) -> Option<Content>;
    fn tone_mapping(&self) -> Option<ToneMapping>;
    fn plan<'f>(&'f self, view: &mut View<'f>) -> Result<()>;
}

impl<P: Pass> AnyPass for WithState<P> {
    fn release(&mut self) {
        self.state = None;
    }

    fn rebuild(&mut self, gpu: &Gpu) -> Result<()> {
        self.state = Some(self.pass.create(gpu)?);
        Ok(())
    }

    fn name(&self) -> &'static str {
        short_name::<P>()
    }

    fn needs(&self) -> Needs {
        self.state.as_ref().map_or(Needs::NOTHING, |state| self.pass.needs(state))
    }

    fn content(&self) -> Option<Content> {
        self.pass.content()
    }

    fn tone_mapping(&self) -> Option<ToneMapping> {
        self.pass.tone_mapping()
    }

    fn plan<'f>(&'f self, view: &mut View<'f>) -> Result<()> {
        self.pass.plan(self.state()?, view)
    }
}

/// What has happened to a pass's state since it was created.
#[derive(Clone, Copy, PartialEq)]
enum StateUse {
    Fresh,
    /// The pass has planned writes that last, and all were dropped. It may believe that it has filled a texture.
    OnlyDryRuns,
    /// Some of its writes that last have run, and a new state would lose them.
    Drawn,
}

struct Entry {
    key: PassKey,
    place: Place,
    /// The game's switch. A pass in a role starts with none, and follows the settings.
    switch: Option<bool>,
    pass: Box<dyn AnyPass>,
    state_use: Cell<StateUse>,
}

impl Entry {
    fn is<P: Pass>(&self) -> bool {
        (&*self.pass as &dyn Any).is::<WithState<P>>()
    }

    fn is_enabled(&self) -> bool {
        self.switch != Some(false)
    }

    /// Whether warm-ups run the pass. If not, a frame that streams never waits for it.
    fn is_warmed_up(&self) -> bool {
        !matches!(self.place.stage(), Stage::Once | Stage::Hud)
    }

    fn rebuild(&mut self, gpu: &Gpu) -> Result<()> {
        self.state_use.set(StateUse::Fresh);
        self.pass.rebuild(gpu).map_err(|error| error.in_pass(self.pass.name()))
    }
}

/// A renderer's passes.
pub struct Passes {
    gpu: Gpu,
    /// Passes that share a place run in this order.
    entries: Vec<Entry>,
}

impl fmt::Debug for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Passes").finish_non_exhaustive()
    }
}

impl Passes {
    pub(crate) fn new(gpu: Gpu) -> Self {
        Self { gpu, entries: Vec::new() }
    }

    /// Adds a pass at the end of a [`Stage`], or gives it a [`Role`] in place of the pass that had that. No preset
    /// has TAA, so a pass that is added in that role is switched on.
    pub fn add<P: Pass>(&mut self, place: impl Into<Place>, pass: P) -> Result<PassId<P>> {
        let place = place.into();
        let id = self.insert(self.entries.len(), place, pass)?;
        if place == Place::Role(Role::TemporalAntiAliasing) {
            self.set_enabled(id, true)?;
        }
        Ok(id)
    }

    /// Adds one of the engine's passes, at the place that it knows.
    pub fn add_built_in<P: BuiltInPass>(&mut self, pass: P) -> Result<PassId<P>> {
        self.add(pass.place(), pass)
    }

    /// Adds a pass just before another.
    pub fn add_before<P: Pass, Q>(&mut self, other: PassId<Q>, pass: P) -> Result<PassId<P>> {
        let index = self.index_of(other.0)?;
        match self.entries[index].place {
            Place::Role(role) => self.add(Place::Before(role), pass),
            shared => self.insert(index, shared, pass),
        }
    }

    /// Puts a pass in the place of another. It takes any role that the other had.
    pub fn replace<P: Pass, Q>(&mut self, other: PassId<Q>, pass: P) -> Result<PassId<P>> {
        let index = self.index_of(other.0)?;
        let id = self.insert(index, self.entries[index].place, pass)?;
        self.entries.retain(|entry| entry.key != other.0);
        Ok(id)
    }

    fn insert<P: Pass>(&mut self, index: usize, place: Place, pass: P) -> Result<PassId<P>> {
        let key = self.insert_boxed(index, place, Box::new(WithState { pass, state: None }))?;
        Ok(PassId(key, PhantomData))
    }

    fn insert_boxed(&mut self, index: usize, place: Place, pass: Box<dyn AnyPass>) -> Result<PassKey> {
        // Keys are unique in the process, so that no other renderer's handle names a pass of this one.
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        let (key, has_role) = (PassKey(NEXT_KEY.fetch_add(1, Ordering::Relaxed)), place.role().is_some());
        let mut entry = Entry {
            key,
            place,
            switch: (!has_role).then_some(true),
            pass,
            state_use: StateUse::Fresh.into(),
        };
        // After a loss, the pass is created on the next device with all the others.
        entry
            .rebuild(&self.gpu)
            .or_else(|error| if self.gpu.device().is_lost() { Ok(()) } else { Err(error) })?;
        self.entries.insert(index, entry);
        self.entries.retain(|other| !has_role || other.place != place || other.key == key);
        Ok(key)
    }

    /// A pass of a type: the first that the game has added to a stage, or else the one in a role.
    pub fn find<P: Pass>(&self) -> Result<PassId<P>> {
        self.find_key(Entry::is::<P>).map(|key| PassId(key, PhantomData))
    }

    fn find_key(&self, is_wanted: fn(&Entry) -> bool) -> Result<PassKey> {
        let wanted = self.entries.iter().filter(|entry| is_wanted(entry));
        let first = wanted.min_by_key(|entry| entry.place.role().is_some());
        first.map(|entry| entry.key).ok_or(RenderError::StalePass)
    }

    /// A pass's settings.
    pub fn get_mut<P: Pass>(&mut self, id: PassId<P>) -> Result<&mut P> {
        let index = self.index_of(id.0)?;
        let found = (&mut *self.entries[index].pass as &mut dyn Any).downcast_mut::<WithState<P>>();
        found.map(|found| &mut found.pass).ok_or(RenderError::StalePass)
    }

    /// A pass's GPU state, such as buffers to read back.
    pub fn state<P: Pass>(&self, id: PassId<P>) -> Result<&P::State> {
        let found = (&*self.entries[self.index_of(id.0)?].pass as &dyn Any).downcast_ref::<WithState<P>>();
        found.ok_or(RenderError::StalePass)?.state()
    }

    /// Switches a pass on or off. It keeps its settings and its state. The switch holds against any preset and the
    /// governor; for a role that has a [setting](crate::Settings), a pin or a pane's own comes first.
    pub fn set_enabled<P>(&mut self, id: PassId<P>, is_enabled: bool) -> Result<()> {
        self.index_of(id.0).map(|index| self.entries[index].switch = Some(is_enabled))
    }

    /// As [`set_enabled`](Self::set_enabled), for every pass of a type, if there is any.
    pub fn switch<P: Pass>(&mut self, is_enabled: bool) {
        self.entries
            .iter_mut()
            .filter(|entry| entry.is::<P>())
            .for_each(|entry| entry.switch = Some(is_enabled));
    }

    /// Clears the switch of every pass of a type that has a [`Role`], so that presets and the governor decide again.
    pub fn follow_settings<P: Pass>(&mut self) {
        let has_role = |entry: &&mut Entry| entry.is::<P>() && entry.place.role().is_some();
        self.entries.iter_mut().filter(has_role).for_each(|entry| entry.switch = None);
    }

    /// Whether the game has left a pass switched on. [`Renderer::settings`](crate::Renderer::settings) says which
    /// roles the preset and the pins leave on.
    pub fn is_enabled<P>(&self, id: PassId<P>) -> Result<bool> {
        self.index_of(id.0).map(|index| self.entries[index].is_enabled())
    }

    /// Whether any pass of a stage is switched on.
    pub fn has_any(&self, stage: Stage) -> bool {
        self.entries.iter().any(|entry| entry.is_enabled() && entry.place.stage() == stage)
    }

    /// The [`Pass::tone_mapping`] of the pass in [`Role::ToneMap`].
    pub fn tone_mapping(&self) -> Option<ToneMapping> {
        self.entries.iter().find(|entry| entry.place == Place::Role(Role::ToneMap))?.pass.tone_mapping()
    }

    /// Removes a pass.
    pub fn remove<P>(&mut self, id: PassId<P>) -> Result<()> {
        self.index_of(id.0).map(|index| drop(self.entries.remove(index)))
    }

    fn index_of(&self, key: PassKey) -> Result<usize> {
        self.entries.iter().position(|entry| entry.key == key).ok_or(RenderError::StalePass)
    }

    pub(crate) fn release(&mut self, gpu: &Gpu) {
        self.gpu = gpu.clone();
        self.entries.iter_mut().for_each(|entry| entry.pass.release());
    }

    /// One pass that fails leaves the others whole.
    pub(crate) fn rebuild(&mut self) -> Result<()> {
        self.entries.iter_mut().map(|entry| entry.rebuild(&self.gpu)).fold(Ok(()), Result::and)
    }

    /// Creates again the state of each pass that some switches run, and that has seen only dry runs.
    pub(crate) fn undo_dry_runs(&mut self, switches: &Switches) -> Result<()> {
        let is_misled = |entry: &&mut Entry| {
            entry.state_use.get() == StateUse::OnlyDryRuns
                && switches.0.iter().any(|&(key, switch)| key == entry.key && switch != Some(false))
        };
        self.entries.iter_mut().filter(is_misled).try_for_each(|entry| entry.rebuild(&self.gpu))
    }

    /// What the enabled passes bring into other shaders.
    pub(crate) fn contents(&self) -> impl Iterator<Item = Content> {
        self.entries.iter().filter(|entry| entry.is_enabled()).filter_map(|entry| entry.pass.content())
    }

    /// The switches as they are now, of the passes that warm-ups run.
    pub(crate) fn switches(&self) -> Switches {
        let warmed_up = self.entries.iter().filter(|entry| entry.is_warmed_up());
        Switches(warmed_up.map(|entry| (entry.key, entry.switch)).collect())
    }

    /// Whether every pass that some switches may run is still there.
    pub(crate) fn has_all_of(&self, switches: &Switches) -> bool {
        switches.0.iter().all(|&(key, switch)| switch == Some(false) || self.index_of(key).is_ok())
    }

    /// What a plan is made from: the passes that some switches know, and those that no warm-up runs.
    pub(crate) fn facts(&self, switches: &Switches) -> Vec<PassFacts> {
        let facts_of = |entry: &Entry| {
            let earlier = || switches.0.iter().find(|(key, _)| *key == entry.key);
            Some(PassFacts {
                key: entry.key,
                name: entry.pass.name(),
                place: entry.place,
                switch: if entry.is_warmed_up() { earlier()?.1 } else { entry.switch },
                needs: entry.pass.needs(),
                tone_mapping: entry.pass.tone_mapping(),
            })
        };
        self.entries.iter().filter_map(facts_of).collect()
    }

    /// Has one pass add its steps to a view.
    pub(crate) fn plan<'f>(&'f self, key: PassKey, view: &mut View<'f>) -> Result<()> {
        let (Entry { pass, state_use, .. }, first_step) =
            (&self.entries[self.index_of(key)?], view.graph.step_count());
        pass.plan(view).map_err(|error| error.in_pass(pass.name()))?;
        if state_use.get() != StateUse::Drawn && view.graph.has_lasting_writes_from(first_step) {
            state_use.set(if view.is_dry_run() { StateUse::OnlyDryRuns } else { StateUse::Drawn });
        }
        Ok(())
    }
}
