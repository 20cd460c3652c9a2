use crate::{Backend, Device};

/// Whether a device can compile a shader that uses the compute and storage support that it reports. Only on
/// GL does wgpu infer that support, from extensions that its shader translator may not be able to use.
pub(crate) fn compiles_reported_features(device: &Device) -> bool {
    let capabilities = device.capabilities();
    let storage_buffers = capabilities.profile.limit(engine_compat::Limit::StorageBuffersPerShaderStage);
    if capabilities.adapter.backend != Backend::Gl || storage_buffers == 0 {
        return true;
    }
    let raw = &device.raw().device;
    let source = wgpu::ShaderSource::Wgsl(engine_shaders::DEVICE_PROBE.into());
    let _pipeline = raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("probe"),
        layout: None,
        module: &raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("probe"), source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    device.check().is_ok()
}
