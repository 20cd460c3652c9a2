use std::{
    cell::{Cell, OnceCell, RefCell},
    ops::Sub,
    rc::Rc,
};

use engine_compat::{DriverFault, Profile, Violation};
use engine_device::{Capabilities, ContextGuarded, Device, RawDevice};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Memory, Sampler, SamplerDesc,
    bind_group::BindGroupCache,
    encoder::StaleMip,
    error::Result,
    memory::Tally,
    pipeline::{CompileBudget, PipelineCache},
};

/// Running totals of the work given to a [`Gpu`]. Subtract two to measure a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub struct Counters {
    pub passes: u64,
    pub draws: u64,
    /// The triangles of direct draws. Indirect draws are not counted, since the CPU does not know their size.
    pub triangles: u64,
    /// The bytes that passes store to their attachments, which a tile-based GPU must write to memory.
    pub attachment_bytes: u64,
    pub buffer_writes: u64,
    /// The bytes uploaded to buffers and textures, including the copies that keep data textures up to date.
    pub bytes_uploaded: u64,
    pub textures_created: u64,
    pub buffers_created: u64,
    pub bind_groups_created: u64,
    pub pipelines_created: u64,
    /// The number of shader and pipeline compilations that blocked the calling thread.
    pub compilations_waited_for: u64,
}

impl Sub for Counters {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            passes: self.passes.saturating_sub(earlier.passes),
            draws: self.draws.saturating_sub(earlier.draws),
            triangles: self.triangles.saturating_sub(earlier.triangles),
            attachment_bytes: self.attachment_bytes.saturating_sub(earlier.attachment_bytes),
            buffer_writes: self.buffer_writes.saturating_sub(earlier.buffer_writes),
            bytes_uploaded: self.bytes_uploaded.saturating_sub(earlier.bytes_uploaded),
            textures_created: self.textures_created.saturating_sub(earlier.textures_created),
            buffers_created: self.buffers_created.saturating_sub(earlier.buffers_created),
            bind_groups_created: self.bind_groups_created.saturating_sub(earlier.bind_groups_created),
            pipelines_created: self.pipelines_created.saturating_sub(earlier.pipelines_created),
            compilations_waited_for: self
                .compilations_waited_for
                .saturating_sub(earlier.compilations_waited_for),
        }
    }
}

/// A GPU device whose every call is validated against its profile. Clones share the device.
#[derive(Clone)]
pub struct Gpu(pub(crate) Rc<Shared>);

pub(crate) struct Shared {
    pub(crate) profile: Rc<Profile>,
    samplers: RefCell<FxHashMap<SamplerDesc, Sampler>>,
    pub(crate) pipelines: RefCell<PipelineCache>,
    pub(crate) compile_budget: CompileBudget,
    pub(crate) bind_groups: RefCell<BindGroupCache>,
    pub(crate) textures: Tally,
    pub(crate) buffers: Tally,
    pub(crate) driver_faults: OnceCell<Vec<DriverFault>>,
    pub(crate) stale_mip: StaleMip,
    counters: Cell<Counters>,
    warnings: RefCell<FxHashSet<String>>,
    device: Device,
}

impl Gpu {
    /// Takes over a negotiated device.
    pub fn new(device: Device) -> Self {
        Self(Rc::new(Shared {
            profile: Rc::new(device.capabilities().profile.clone()),
            samplers: RefCell::default(),
            pipelines: RefCell::default(),
            compile_budget: CompileBudget::default(),
            bind_groups: RefCell::default(),
            textures: Tally::default(),
            buffers: Tally::default(),
            driver_faults: OnceCell::new(),
            stale_mip: StaleMip::default(),
            counters: Cell::default(),
            warnings: RefCell::default(),
            device,
        }))
    }

    /// The level, limits and features that calls are checked against.
    pub fn profile(&self) -> &Profile {
        &self.0.profile
    }

    /// What the device can do.
    pub fn capabilities(&self) -> &Capabilities {
        self.0.device.capabilities()
    }

    /// The negotiated device, which has the negotiation's report and access to the underlying wgpu objects.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The faults that the engine has found in the driver, or `None` until its probe has ended. In a window that takes
    /// a few frames.
    pub fn driver_faults(&self) -> Option<&[DriverFault]> {
        self.0.driver_faults.get().map(Vec::as_slice)
    }

    /// Whether a pass should take its way around a driver's fault.
    pub fn needs_remedy(&self, fault: DriverFault) -> bool {
        self.device().has_remedies() && self.driver_faults().is_some_and(|found| found.contains(&fault))
    }

    /// The running totals of the work so far.
    pub fn counters(&self) -> Counters {
        Counters { compilations_waited_for: self.0.compile_budget.waits.get(), ..self.0.counters.get() }
    }

    /// The number of live resources, and the memory that they use.
    pub fn memory(&self) -> Memory {
        let [(textures, texture_bytes), (buffers, buffer_bytes)] =
            [&self.0.textures, &self.0.buffers].map(Tally::count_and_bytes);
        let (bind_groups, pipelines) = (self.0.bind_groups.borrow().len(), self.0.pipelines.borrow().len());
        Memory { textures, buffers, bind_groups, pipelines, bytes: texture_bytes + buffer_bytes }
    }

    /// Returns the sampler for a description. Samplers are cached.
    pub fn sampler(&self, desc: SamplerDesc) -> Result<Sampler> {
        if let Some(sampler) = self.0.samplers.borrow().get(&desc) {
            return Ok(sampler.clone());
        }
        let is_faulty = self.device().imitates(DriverFault::ComparisonSamplers);
        let compare =
            desc.compare.map(|function| if is_faulty { wgpu::CompareFunction::Never } else { function });
        let sampler = Sampler::new(
            self.create(|device| device.create_sampler(&SamplerDesc { compare, ..desc }.raw()))?,
        );
        self.0.samplers.borrow_mut().insert(desc, sampler.clone());
        Ok(sampler)
    }

    /// Sets for how long compilations may block this thread within [`with_deferred_compilation`](Self::with_deferred_compilation),
    /// when they cannot run in the background. One always may, and calls beyond that are deferred. With `None`, every call
    /// blocks. Returns how many calls were deferred since this method was last called.
    #[doc(hidden)]
    pub fn set_compile_budget(&self, most: Option<std::time::Duration>) -> usize {
        self.0.compile_budget.blocking_time.set(most);
        self.0.compile_budget.first_block.set(None);
        self.0.compile_budget.deferred.take()
    }

    /// Runs `work` with deferred compilation: a call that needs a new pipeline may start compiling it and
    /// return [`GpuError::Compiling`](crate::GpuError).
    #[doc(hidden)]
    pub fn with_deferred_compilation<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.0.compile_budget.may_defer.replace(true);
        let outcome = work();
        self.0.compile_budget.may_defer.set(before);
        outcome
    }

    pub(crate) fn raw(&self) -> &RawDevice {
        self.0.device.raw()
    }

    pub(crate) fn count(&self, add: impl FnOnce(&mut Counters)) {
        let mut counters = self.counters();
        add(&mut counters);
        self.0.counters.set(counters);
    }

    /// Logs a warning, unless this device has logged the same one before.
    pub fn warn_once(&self, message: impl std::fmt::Display) {
        if self.0.warnings.borrow_mut().insert(message.to_string()) {
            log::warn!("{message}");
        }
    }

    /// Logs the violation of an advisory rule as a warning, once.
    pub(crate) fn advise(&self, checked: Result<(), Violation>) {
        checked.unwrap_or_else(|violation| self.warn_once(violation));
    }

    /// As [`call`](Self::call), for a long-lived object, which is wrapped in [`ContextGuarded`].
    pub(crate) fn create<T>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<ContextGuarded<T>> {
        self.call(|| self.0.device.guard(create(&self.raw().device)))
    }

    /// Makes a wgpu call that reaches the driver, and returns its result or the error that it raised.
    pub(crate) fn call<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        self.checked(self.0.device.unless_lost(call)?)
    }

    /// Returns an object that wgpu just created, or the error that wgpu raised in creating it.
    pub(crate) fn checked<T>(&self, made: T) -> Result<T> {
        self.0.device.check()?;
        Ok(made)
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Gpu").field(self.capabilities()).finish()
    }
}
