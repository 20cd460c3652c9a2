//! A renderer's passes, and those of them that one view runs.

use std::{
    any::{Any, TypeId},
    fmt,
    marker::PhantomData,
    ops::RangeInclusive,
    sync::atomic::{AtomicU64, Ordering},
};

use engine_resources::Gpu;

use crate::{Needs, Pass, PassId, RenderError, Result, Stage, View, pass::short_name};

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
    fn name(&self) -> &'static str;
    fn needs(&self) -> Needs;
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

    fn name(&self) -> &'static str {
        short_name::<P>()
    }

    fn needs(&self) -> Needs {
        self.state.as_ref().map_or(Needs::NOTHING, |state| self.pass.needs(state))
    }

    fn plan<'f>(&'f self, view: &mut View<'f>) -> Result<()> {
        self.state()
            .and_then(|state| self.pass.plan(state, view))
            .map_err(|error| error.in_pass(short_name::<P>()))
    }
}

struct Entry {
    id: u64,
    kind: TypeId,
    stage: Stage,
    is_enabled: bool,
    /// Whether a preset, and not the game, last switched it.
    follows_preset: bool,
    pass: Box<dyn AnyPass>,
}

impl Entry {
    fn is_warmed_up(&self) -> bool {
        !matches!(self.stage, Stage::Once | Stage::Hud)
    }

    fn switch(&mut self, is_enabled: bool, follows_preset: bool) {
        (self.is_enabled, self.follows_preset) = (is_enabled, follows_preset);
    }
}

/// A renderer's passes, in the order in which they run.
pub struct Passes {
    gpu: Gpu,
    entries: Vec<Entry>,
}

/// Which passes were switched on, at one moment.
#[derive(Clone, PartialEq, Hash)]
pub(crate) struct Switches {
    enabled: Vec<u64>,
    /// Whether a preset, and not the game, had switched the edge filter off.
    pub(crate) is_unfiltered_by_preset: bool,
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
        // So that no other renderer's handle names it.
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let state = match pass.create(&self.gpu) {
            // It is created on the next device, with all the others.
            Err(_) if self.gpu.device().is_lost() => None,
            created => Some(created.map_err(|error| error.in_pass(short_name::<P>()))?),
        };
        self.entries.insert(
            index,
            Entry {
                id,
                kind: TypeId::of::<P>(),
                stage,
                is_enabled: true,
                follows_preset: false,
                pass: Box::new(Created { pass, state }),
            },
        );
        Ok(PassId(id, PhantomData))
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
        self.index_of(id).map(|index| self.entries[index].switch(is_enabled, false))
    }

    /// Switches every pass of a type on or off, if there is any.
    pub fn switch<P: Pass>(&mut self, is_enabled: bool) {
        let of_type = self.entries.iter_mut().filter(|entry| entry.kind == TypeId::of::<P>());
        of_type.for_each(|entry| entry.switch(is_enabled, false));
    }

    pub(crate) fn switch_by_preset(&mut self, is_enabled: impl Fn(TypeId) -> Option<bool>) {
        for entry in &mut self.entries {
            is_enabled(entry.kind).into_iter().for_each(|is_enabled| entry.switch(is_enabled, true));
        }
    }

    /// `filter` is the type of the edge filter.
    pub(crate) fn switches(&self, filter: TypeId) -> Switches {
        let enabled = self
            .entries
            .iter()
            .filter(|entry| entry.is_enabled && entry.is_warmed_up())
            .map(|entry| entry.id);
        let is_unfiltered_by_preset = self
            .entries
            .iter()
            .any(|entry| entry.kind == filter && !entry.is_enabled && entry.follows_preset);
        Switches { enabled: enabled.collect(), is_unfiltered_by_preset }
    }

    /// Whether any has a need, and is switched on now or was so then.
    pub(crate) fn any_needs(&self, then: Option<&Switches>, need: fn(Needs) -> bool) -> bool {
        let runs =
            |entry: &Entry| entry.is_enabled || then.is_some_and(|then| then.enabled.contains(&entry.id));
        self.entries.iter().any(|entry| runs(entry) && need(entry.pass.needs()))
    }

    /// Of those that a warm-up runs.
    pub(crate) fn are_all_declared(&self) -> bool {
        self.entries.iter().all(|entry| !entry.is_warmed_up() || entry.pass.needs().is_declared)
    }

    pub(crate) fn has_all_of(&self, switches: &Switches) -> bool {
        switches.enabled.iter().all(|&id| self.entries.iter().any(|entry| entry.id == id))
    }

    /// Whether any pass of a stage is switched on.
    #[doc(hidden)]
    pub fn has_any(&self, stage: Stage) -> bool {
        self.entries.iter().any(|entry| entry.is_enabled && entry.stage == stage)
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

    /// Those of some stages that were switched on, unless `is_enabled` says otherwise for their type.
    pub(crate) fn lineup(
        &self,
        stages: RangeInclusive<Stage>,
        switches: &Switches,
        is_enabled: impl Fn(TypeId) -> Option<bool>,
    ) -> Lineup<'_> {
        let runs = |entry: &&Entry| {
            let was_on =
                if entry.is_warmed_up() { switches.enabled.contains(&entry.id) } else { entry.is_enabled };
            stages.contains(&entry.stage) && is_enabled(entry.kind).unwrap_or(was_on)
        };
        let with_needs = |entry| (entry, needs_at(entry));
        Lineup(self.entries.iter().filter(runs).map(with_needs).collect())
    }
}

/// What a pass says it needs, as far as its stage can have it.
fn needs_at(entry: &Entry) -> Needs {
    let (needs, is_before_light) = (entry.pass.needs(), entry.stage <= Stage::Lighting);
    Needs {
        hdr_color: needs.hdr_color && entry.stage <= Stage::ToneMap,
        // Before the lighting, only the G-buffer has drawn any depth.
        gbuffer: needs.gbuffer || (needs.depth && is_before_light),
        deferred: needs.deferred && is_before_light && (needs.is_declared || entry.stage >= Stage::GBuffer),
        ..needs
    }
}

/// The passes that one view runs, with their needs.
pub(crate) struct Lineup<'p>(Vec<(&'p Entry, Needs)>);

impl<'p> Lineup<'p> {
    pub(crate) fn needs(&self, stages: RangeInclusive<Stage>) -> Needs {
        self.0.iter().filter(|(entry, _)| stages.contains(&entry.stage)).map(|&(_, needs)| needs).collect()
    }

    /// The name of the first pass with some need.
    pub(crate) fn first_with(&self, need: impl Fn(Needs) -> bool) -> Option<&'static str> {
        self.0.iter().find(|&&(_, needs)| need(needs)).map(|(entry, _)| entry.pass.name())
    }

    /// The passes of a type, with their stages.
    pub(crate) fn all<P: Pass>(&self) -> impl Iterator<Item = (Stage, &'p P)> {
        self.0.iter().filter_map(|&(entry, _)| {
            Some((entry.stage, &(&*entry.pass as &dyn Any).downcast_ref::<Created<P>>()?.pass))
        })
    }

    pub(crate) fn has<P: Pass>(&self) -> bool {
        self.all::<P>().next().is_some()
    }

    pub(crate) fn leave_out<P: Pass>(&mut self) {
        self.0.retain(|(entry, _)| entry.kind != TypeId::of::<P>());
    }

    pub(crate) fn leave_out_those_with(&mut self, need: fn(Needs) -> bool) {
        self.0.retain(|&(_, needs)| !need(needs));
    }

    pub(crate) fn plan<'f>(&self, view: &mut View<'f>, stages: RangeInclusive<Stage>) -> Result<()>
    where
        'p: 'f,
    {
        for (index, &(entry, needs)) in
            self.0.iter().enumerate().filter(|(_, (entry, _))| stages.contains(&entry.stage))
        {
            view.begin_pass(needs, self.0[index + 1..].iter().map(|&(_, later)| later).collect());
            entry.pass.plan(view)?;
        }
        Ok(())
    }
}
