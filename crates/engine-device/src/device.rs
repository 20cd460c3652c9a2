use engine_compat::{DriverFault, Feature, LanguageFeature, Level, Limit, Profile};
use wgpu::WgslLanguageFeatures;

#[cfg(not(target_arch = "wasm32"))]
use crate::pipeline_cache::PipelineCache;
use crate::{
    AdapterSummary, AdapterSupport, Backend, BackendError, Capabilities, ContextGuarded, Report,
    Requirements, Restrictions, Task, UnmetRequirement, error_sink::ErrorSink, grant, platform,
    support::limits_of,
};

/// The wgpu objects behind a [`Device`]. Nothing done through them is checked against the rules.
#[cfg_attr(not(feature = "unchecked-wgpu"), doc(hidden))]
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the types say it")]
pub struct RawDevice {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct LayoutEntry {
    pub group: u32,
    pub binding: u32,
    pub ty: wgpu::BindingType,
}

/// An adapter that may be opened.
pub(crate) struct Candidate {
    pub(crate) instance: wgpu::Instance,
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) context: platform::Context,
    pub(crate) backend: Backend,
}

/// An open GPU device, with the capabilities that it was granted.
#[derive(Debug)]
pub struct Device {
    workers: platform::Workers,
    #[cfg(not(target_arch = "wasm32"))]
    pipeline_cache: Option<PipelineCache>,
    raw: ContextGuarded<RawDevice>,
    capabilities: Capabilities,
    pub(crate) report: Report,
    restrictions: Restrictions,
    errors: ErrorSink,
    pub(crate) context: platform::Context,
}

impl Device {
    pub(crate) async fn open(
        Candidate { instance, adapter, context, .. }: &Candidate,
        summary: &AdapterSummary,
        requirements: &Requirements,
        support: AdapterSupport,
        has_window: bool,
    ) -> Result<Self, Vec<UnmetRequirement>> {
        let mut profile = grant(requirements, &support)?;
        let mut required_limits = wgpu_limits(&profile, &adapter.limits());
        // X11 does not stretch an image to its window, so the surface's texture may exceed the profile's
        // limit.
        if has_window && !cfg!(target_arch = "wasm32") {
            required_limits.max_texture_dimension_2d = adapter.limits().max_texture_dimension_2d;
        }
        let pipeline_folder = requirements.pipeline_folder.as_ref().and_then(Option::as_deref);
        let caching = pipeline_folder
            .map_or(wgpu::Features::empty(), |_| wgpu::Features::PIPELINE_CACHE & adapter.features());
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("engine"),
            required_features: wgpu_features(&profile) | caching,
            required_limits,
            // An upload that is larger than a memory block gets a new allocation in every frame.
            memory_hints: wgpu::MemoryHints::Manual {
                suballocated_device_memory_block_size: 32 << 20..128 << 20,
            },
            ..Default::default()
        };
        let opened = platform::request_device(adapter, &descriptor).await;
        let (device, queue) = opened.map_err(|error| vec![UnmetRequirement::Open(error.to_string())])?;

        // From here on, trust the device and not the adapter. The profile is cut down to what the device
        // reports, and never raised.
        if !device.features().contains(wgpu::Features::CORE_FEATURES_AND_LIMITS) {
            profile.level = profile.level.min(Level::Compat);
        }
        let actual = limits_of(device.limits(), adapter);
        for &limit in Limit::ALL {
            profile.limits[limit] = profile.limits[limit].min(actual[limit]);
        }
        profile.features = &profile.features & &Feature::from_wgpu(device.features());
        if !requirements.restrictions.floor {
            profile.language_features.clear();
            profile.language_features.extend(language_features(instance.wgsl_language_features()));
        }

        Ok(Self {
            workers: platform::Workers::default(),
            #[cfg(not(target_arch = "wasm32"))]
            pipeline_cache: pipeline_folder.and_then(|folder| PipelineCache::open(&device, adapter, folder)),
            report: Report::new(requirements, support, &profile),
            capabilities: Capabilities {
                profile,
                is_software: adapter.get_info().device_type == wgpu::DeviceType::Cpu
                    && !requirements.restrictions.poses_as_hardware,
                adapter: summary.clone(),
            },
            restrictions: requirements.restrictions.clone(),
            errors: ErrorSink::watch(&device),
            context: context.clone(),
            raw: ContextGuarded::new(
                RawDevice { instance: instance.clone(), adapter: adapter.clone(), device, queue },
                context,
            ),
        })
    }

    /// A placeholder device that counts as lost and has no GPU behind it, so that this device can be dropped.
    /// Direct3D 12 opens no new device on an adapter while the removed device is alive.
    #[doc(hidden)]
    #[cfg(not(target_arch = "wasm32"))]
    pub fn lost_placeholder(&self) -> Option<Self> {
        let (raw, context) = (platform::idle_device()?, platform::Context::default());
        let errors = ErrorSink::watch(&raw.device);
        errors.lose("no other has opened yet".to_owned());
        let (capabilities, report) = (self.capabilities.clone(), self.report.clone());
        Some(Self {
            workers: platform::Workers::default(),
            pipeline_cache: None,
            raw: ContextGuarded::new(raw, &context),
            capabilities,
            report,
            restrictions: self.restrictions.clone(),
            errors,
            context,
        })
    }

    /// The cache to make a pipeline with, if pipelines are kept.
    #[doc(hidden)]
    pub fn pipeline_cache(&self) -> Option<wgpu::PipelineCache> {
        #[cfg(not(target_arch = "wasm32"))]
        return self.pipeline_cache.as_ref().map(PipelineCache::for_pipeline);
        #[cfg(target_arch = "wasm32")]
        None
    }

    /// Saves any new pipelines in the background. Dropping the device does so too, but a phone ends an app without that.
    #[doc(hidden)]
    pub fn save_pipelines(&self) {
        #[cfg(not(target_arch = "wasm32"))]
        self.pipeline_cache.iter().for_each(PipelineCache::save);
    }

    /// Wraps a long-lived wgpu object of this device, so that it is safe to drop after a GL context loss.
    #[doc(hidden)]
    pub fn guard<T>(&self, raw: T) -> ContextGuarded<T> {
        ContextGuarded::new(raw, &self.context)
    }

    /// Whether the backend is GLES or WebGL2, which can upload and read back fewer formats than desktop GL.
    #[doc(hidden)]
    pub fn is_gles(&self) -> bool {
        let AdapterSummary { backend, driver, .. } = &self.capabilities.adapter;
        *backend == Backend::Gl && (cfg!(target_arch = "wasm32") || driver.contains("OpenGL ES"))
    }

    /// Whether a pass must store the MSAA samples that it resolves.
    ///
    /// Otherwise wgpu draws straight to the resolve target wherever native GL has `EXT_multisampled_render_to_texture`, as
    /// phones do. That loses the samples of earlier passes, and mixes implicit samples with the depth buffer's explicit ones.
    #[doc(hidden)]
    pub fn must_store_resolved_samples(&self) -> bool {
        self.capabilities.adapter.backend == Backend::Gl && !cfg!(target_arch = "wasm32")
    }

    /// Whether the device is to show a fault that its driver may not have. GL is the remedy for wrong drawing.
    #[doc(hidden)]
    pub fn imitates(&self, fault: DriverFault) -> bool {
        self.restrictions.imitated.contains(&fault)
            && (fault != DriverFault::WrongDrawing || self.capabilities.adapter.backend != Backend::Gl)
    }

    /// Whether the engine works around the faults of the driver.
    #[doc(hidden)]
    pub fn has_remedies(&self) -> bool {
        !self.restrictions.lacks_remedies
    }

    /// What the device can do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// The report of the negotiation that opened this device.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Returns the first error that wgpu has raised since the last call, if there was one.
    pub fn check(&self) -> Result<(), BackendError> {
        self.errors.check()
    }

    /// Whether the device is lost: reset by the driver, or destroyed. A loss may show only once the submitted
    /// work has finished.
    pub fn is_lost(&self) -> bool {
        self.errors.is_lost() || self.poll(wgpu::PollType::Poll).is_err() || self.errors.is_lost()
    }

    /// Registers a waker for device loss. A canvas goes blank when its device is lost, so a sleeping game
    /// must wake to redraw.
    #[doc(hidden)]
    pub fn wake_on_loss(&self, waker: &std::task::Waker) {
        self.errors.sleeper.register(waker);
    }

    fn notice_context_loss(&self) -> Result<(), BackendError> {
        if self.context.is_lost() {
            Err(self.errors.lose("its GL context is gone".to_owned()))
        } else {
            Ok(())
        }
    }

    fn catch_loss<T>(&self, call: impl FnOnce() -> T) -> Result<T, BackendError> {
        self.errors.unless_lost(call, || _ = self.notice_context_loss())
    }

    /// Makes a wgpu call that reaches the driver. On native GL that would panic once the context is lost, which may be in
    /// the middle of a frame.
    #[doc(hidden)]
    pub fn unless_lost<T>(&self, call: impl FnOnce() -> T) -> Result<T, BackendError> {
        if cfg!(target_arch = "wasm32") {
            return Ok(call());
        }
        self.notice_context_loss()?;
        self.catch_loss(call)
    }

    #[doc(hidden)]
    pub fn poll(&self, how: wgpu::PollType) -> Result<(), BackendError> {
        self.notice_context_loss()?;
        let polled = self.catch_loss(|| self.raw.device.poll(how))?;
        polled.map(drop).map_err(|error| BackendError::Lost(error.to_string()))
    }

    /// Blocks until the GPU has finished all submitted work. In a browser this returns at once.
    pub fn finish(&self) {
        if !cfg!(target_arch = "wasm32") {
            _ = self.poll(wgpu::PollType::wait_indefinitely());
        }
    }

    /// Blocks until the GPU has finished all submitted work or, in a browser, yields to the page's event loop
    /// once.
    #[doc(hidden)]
    pub async fn wait_or_yield(&self) -> Result<(), BackendError> {
        platform::wait_or_yield(|how| self.poll(how)).await
    }

    /// Whether the backend can render to a format. WebGPU guarantees 32-bit float targets, but GL may lack
    /// them. Such a texture can still be sampled.
    #[doc(hidden)]
    pub fn can_draw_to(&self, format: wgpu::TextureFormat) -> bool {
        let allowed = || self.raw.adapter.get_texture_format_features(format).allowed_usages;
        self.capabilities.adapter.backend != Backend::Gl
            || allowed().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
    }

    /// Creates a texture. Its `textureBindingViewDimension` takes effect in a browser too.
    #[doc(hidden)]
    pub fn texture(&self, desc: &wgpu::TextureDescriptor) -> wgpu::Texture {
        let mut desc = desc.clone();
        if !self.can_draw_to(desc.format) {
            desc.usage -= wgpu::TextureUsages::RENDER_ATTACHMENT;
        }
        platform::create_texture(&self.raw.device, &desc)
    }

    /// Destroys the device, to test how a game recovers from device loss.
    pub fn destroy(&self) {
        self.raw.device.destroy();
        self.finish();
    }

    /// Creates a render pipeline. `layout` lists the pipeline layout's entries, ordered by group and then by
    /// binding.
    #[doc(hidden)]
    #[allow(unused_variables, reason = "only desktop GL needs the layout")]
    pub fn render_pipeline(
        &self,
        desc: &wgpu::RenderPipelineDescriptor,
        layout: &[LayoutEntry],
    ) -> wgpu::RenderPipeline {
        let create = || self.raw.device.create_render_pipeline(desc);
        #[cfg(any(target_os = "linux", windows))]
        if self.report.support.level == Level::Fallback
            && self.raw.adapter.limits().max_compute_workgroups_per_dimension > 0
        {
            return crate::gl_slots::link_and_assign(&self.raw.device, layout, create);
        }
        create()
    }

    fn for_workers(&self) -> Option<wgpu::Device> {
        (self.capabilities.adapter.backend != Backend::Gl).then(|| self.raw.device.clone())
    }

    /// Starts `work` on a worker thread, or returns `None` if there are no threads. `work` gets the wgpu
    /// device if the backend allows its use from another thread.
    #[doc(hidden)]
    pub fn begin<T: wgpu::WasmNotSendSync + 'static>(
        &self,
        work: impl FnOnce(Option<&wgpu::Device>) -> Option<T> + wgpu::WasmNotSend + 'static,
    ) -> Option<Task<T>> {
        self.workers.begin(self.for_workers(), work)
    }

    /// Starts compiling a pipeline in the background, or returns `None` if the backend cannot do that.
    #[doc(hidden)]
    pub fn begin_pipeline(
        &self,
        create: impl Fn(&wgpu::Device) -> wgpu::RenderPipeline + wgpu::WasmNotSend + 'static,
    ) -> Option<Task<wgpu::RenderPipeline>> {
        #[cfg(target_arch = "wasm32")]
        return self.workers.begin_pipeline(&self.raw.device, &self.context, create);
        #[cfg(not(target_arch = "wasm32"))]
        self.workers.begin_pipeline(self.for_workers(), create)
    }

    /// Blocks until all background tasks have finished. In a browser this returns at once.
    #[doc(hidden)]
    pub fn wait_for_tasks(&self) {
        self.workers.wait();
    }

    /// Works around stale vertex arrays on GLES. Call this before submitting an indirect draw.
    #[doc(hidden)]
    pub fn prepare_indirect_draws(&self) {
        #[cfg(any(target_os = "linux", target_os = "android", windows))]
        crate::gl_context::disable_vertex_arrays(&self.raw.adapter);
    }

    #[doc(hidden)]
    pub fn raw(&self) -> &RawDevice {
        &self.raw
    }

    /// The underlying wgpu objects. Their use is not checked against the rules.
    #[cfg(feature = "unchecked-wgpu")]
    pub fn unchecked_wgpu(&self) -> &RawDevice {
        &self.raw
    }
}

/// Destroys a WebGPU device, whose memory the browser would otherwise keep until garbage collection.
#[cfg(target_arch = "wasm32")]
impl Drop for Device {
    fn drop(&mut self) {
        platform::raw_device(&self.raw.device).into_iter().for_each(|_| self.raw.device.destroy());
    }
}

fn wgpu_features(profile: &Profile) -> wgpu::Features {
    let mut features = profile.wgpu_features();
    features.set(wgpu::Features::CORE_FEATURES_AND_LIMITS, profile.level == Level::Core);
    features
}

fn wgpu_limits(profile: &Profile, adapter: &wgpu::Limits) -> wgpu::Limits {
    let mut limits = wgpu::Limits::downlevel_webgl2_defaults();
    profile.limits.write_wgpu(&mut limits);
    // wgpu's own limits and the alignments, which the profile does not model.
    limits.max_buffers_and_acceleration_structures_per_shader_stage =
        adapter.max_buffers_and_acceleration_structures_per_shader_stage;
    limits.max_bind_groups_plus_vertex_buffers = adapter.max_bind_groups_plus_vertex_buffers;
    limits.max_dynamic_uniform_buffers_per_pipeline_layout = 0;
    limits
}

fn language_features(flags: WgslLanguageFeatures) -> impl Iterator<Item = LanguageFeature> {
    use {LanguageFeature as Ours, WgslLanguageFeatures as Wgpu};
    [
        (Wgpu::ReadOnlyAndReadWriteStorageTextures, Ours::ReadWriteStorageTextures),
        (Wgpu::Packed4x8IntegerDotProduct, Ours::Packed4x8IntegerDotProduct),
        (Wgpu::UnrestrictedPointerParameters, Ours::UnrestrictedPointerParameters),
        (Wgpu::PointerCompositeAccess, Ours::PointerCompositeAccess),
        (Wgpu::TextureAndSamplerLet, Ours::TextureAndSamplerLet),
    ]
    .into_iter()
    .filter_map(move |(flag, feature)| flags.contains(flag).then_some(feature))
}
