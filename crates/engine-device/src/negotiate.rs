use std::sync::Arc;

use engine_compat::Level;
use wgpu::{DeviceType, InstanceFlags};

use crate::{
    AdapterSummary, AdapterSupport, Backend, Device, DeviceError, Rejection, Requirements, Restrictions,
    Surface, UnmetRequirement, WindowHandle, device::Candidate, platform, probe, setting,
};

/// Opens a headless device, which draws only to textures.
///
/// Adapters are tried in this order, until one meets the requirements and opens: hardware before software;
/// then WebGPU, Vulkan, Metal and Direct3D 12 before GL; then discrete before integrated, or the reverse
/// under `WGPU_POWER_PREF=low`. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the list. In a browser WebGPU
/// always comes before WebGL2, since a canvas keeps the first kind of context that it is asked for.
pub async fn negotiate(requirements: &Requirements) -> Result<Device, DeviceError> {
    Ok(search(requirements, None).await?.0)
}

/// Opens a device that can present to a window, trying adapters as [`negotiate`] does.
#[doc(hidden)]
pub async fn negotiate_for_window(
    requirements: &Requirements,
    window: Arc<dyn WindowHandle>,
) -> Result<(Device, Surface), DeviceError> {
    let (device, raw) = search(requirements, Some(&window)).await?;
    let surface = Surface::with_raw(&device, window, raw)?;
    Ok((device, surface))
}

type Opened = (Device, Option<wgpu::Surface<'static>>);

async fn search(
    requirements: &Requirements,
    window: Option<&Arc<dyn WindowHandle>>,
) -> Result<Opened, DeviceError> {
    let requirements =
        requirements.clone().restrict(Restrictions::from_env().map_err(DeviceError::Restrictions)?);
    let allowed = requirements
        .backend
        .map(Backend::to_wgpu)
        .or_else(|| setting("WGPU_BACKEND").map(|list| wgpu::Backends::from_comma_list(&list)));
    let allowed = allowed.unwrap_or(wgpu::Backends::all());
    let available = wgpu::Instance::enabled_backend_features();
    let backends =
        Backend::ALL.into_iter().filter(|backend| (allowed & available).contains(backend.to_wgpu()));

    let mut rejected = Vec::new();
    let mut software = Vec::new();
    // A backend is loaded only once the earlier backends have failed: starting a GL driver is slow.
    for backend in backends {
        for candidate in candidates(backend, window).await {
            if candidate.adapter.get_info().device_type == DeviceType::Cpu && backend != Backend::WebGpu {
                software.push(candidate);
            } else if let Some(opened) = candidate.try_open(&requirements, window, &mut rejected).await {
                return Ok(opened);
            }
        }
    }
    for candidate in software {
        if let Some(opened) = candidate.try_open(&requirements, window, &mut rejected).await {
            return Ok(opened);
        }
    }
    if !rejected.is_empty() {
        return Err(DeviceError::Unmet(rejected));
    }
    let tried = Backend::ALL.into_iter().filter(|backend| (allowed & available).contains(backend.to_wgpu()));
    Err(DeviceError::NoAdapter { tried: tried.map(Backend::name).collect::<Vec<_>>().join(", ") })
}

async fn candidates(backend: Backend, window: Option<&Arc<dyn WindowHandle>>) -> Vec<Candidate> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends = backend.to_wgpu();
    // Strict compliance hides GL adapters. Indirect validation needs compute, which GL may only claim to
    // have.
    descriptor.flags.remove(InstanceFlags::STRICT_WEBGPU_COMPLIANCE);
    if backend == Backend::Gl {
        descriptor.flags.remove(InstanceFlags::VALIDATION_INDIRECT_CALL);
    }
    let (instance, context, adapters) = platform::adapters(descriptor, backend, window).await;
    let candidate =
        |adapter| Candidate { instance: instance.clone(), adapter, context: context.clone(), backend };
    adapters.into_iter().map(candidate).collect()
}

impl Candidate {
    async fn try_open(
        &self,
        requirements: &Requirements,
        window: Option<&Arc<dyn WindowHandle>>,
        rejected: &mut Vec<Rejection>,
    ) -> Option<Opened> {
        let info = self.adapter.get_info();
        let driver = format!("{} {}", info.driver, info.driver_info).trim().to_owned();
        let adapter = AdapterSummary { name: info.name, driver, backend: self.backend };
        match self.open(&adapter, requirements, window).await {
            Ok((mut device, surface)) => {
                device.report.rejected = std::mem::take(rejected);
                Some((device, surface))
            }
            Err(unmet) => {
                rejected.push(Rejection { adapter, unmet });
                None
            }
        }
    }

    async fn open(
        &self,
        summary: &AdapterSummary,
        requirements: &Requirements,
        window: Option<&Arc<dyn WindowHandle>>,
    ) -> Result<Opened, Vec<UnmetRequirement>> {
        if let Some(wanted) = setting("WGPU_ADAPTER_NAME")
            && !summary.name.to_ascii_lowercase().contains(&wanted.to_ascii_lowercase())
        {
            return Err(vec![UnmetRequirement::Name(wanted)]);
        }
        if requirements.faulty_backends.contains(&self.backend) {
            return Err(vec![UnmetRequirement::WrongDrawing]);
        }
        let surface =
            || window.map(|window| self.surface(window).ok_or(vec![UnmetRequirement::Window])).transpose();
        // A canvas must stay free for WebGL2 until a WebGPU device has drawn rightly.
        let surface = if self.backend == Backend::WebGpu { None } else { surface()? };
        let mut support = AdapterSupport::of(&self.adapter).ok_or(vec![UnmetRequirement::HdrTarget])?;
        let mut device = Device::open(self, summary, requirements, support.clone(), window.is_some()).await?;
        if !probe::compiles_reported_features(&device) {
            log::info!("{summary} cannot compile the compute shaders that it reports; it counts as fallback");
            drop(device);
            support.level = Level::Fallback;
            device = Device::open(self, summary, requirements, support, window.is_some()).await?;
        }
        Ok((device, surface))
    }

    fn surface(&self, window: &Arc<dyn WindowHandle>) -> Option<wgpu::Surface<'static>> {
        let surface = platform::create_surface(&self.instance, window).ok()?;
        self.adapter.is_surface_supported(&surface).then_some(surface)
    }
}
