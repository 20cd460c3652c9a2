use engine_compat::{Feature, Features, Level, Limit, Limits};
use wgpu::{DownlevelFlags, TextureFormat, TextureUsages};

use crate::platform;

/// The level, limits and features that an adapter supports: the most that it could grant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterSupport {
    /// The adapter's strongest level.
    pub level: Level,
    /// The adapter's highest limits.
    pub limits: Limits,
    /// The adapter's optional features.
    pub features: Features,
}

impl AdapterSupport {
    /// The support of an adapter that has exactly a level's guaranteed minimum.
    #[doc(hidden)]
    pub fn floor(level: Level) -> Self {
        Self { level, limits: Limits::floor(level), features: Features::new() }
    }

    /// Queries an adapter. Returns `None` if the adapter cannot render to rgba16float, which every level
    /// needs.
    pub(crate) fn of(adapter: &wgpu::Adapter) -> Option<Self> {
        let hdr_usages = adapter.get_texture_format_features(TextureFormat::Rgba16Float).allowed_usages;
        if !hdr_usages.contains(TextureUsages::RENDER_ATTACHMENT) {
            return None;
        }
        let abilities = adapter.get_downlevel_capabilities().flags;
        let mut limits = limits_of(adapter.limits(), adapter);
        if !abilities.contains(DownlevelFlags::VERTEX_STORAGE) {
            limits[Limit::StorageBuffersInVertexStage] = 0;
            limits[Limit::StorageTexturesInVertexStage] = 0;
        }
        let compat_abilities = DownlevelFlags::COMPUTE_SHADERS
            | DownlevelFlags::FRAGMENT_STORAGE
            | DownlevelFlags::FRAGMENT_WRITABLE_STORAGE
            | DownlevelFlags::INDIRECT_EXECUTION;
        let info = adapter.get_info();
        let is_gl = info.backend == wgpu::Backend::Gl;
        // A desktop GL 3.3 context, as NVIDIA gives wgpu, may report compute, but GLSL 330 cannot express it.
        let is_gl3 = is_gl && info.driver_info.starts_with("3.");
        let level = if is_gl3 || !abilities.contains(compat_abilities) {
            Level::Fallback
        } else if adapter.features().contains(wgpu::Features::CORE_FEATURES_AND_LIMITS) && !is_gl {
            // The `gl::` rules are only checked below core, so GL never counts as core.
            Level::Core
        } else {
            Level::Compat
        };
        let mut features = Feature::from_wgpu(adapter.features());
        if level == Level::Fallback || platform::lacks_float32_filtering(adapter) {
            features.remove(&Feature::Float32Filterable);
        }
        Some(Self { level, limits, features })
    }
}

/// Converts wgpu's limits. A browser that predates compatibility mode has no vertex-stage or fragment-stage
/// storage limits, which wgpu reads as 0, so the general limits take their place.
pub(crate) fn limits_of(mut limits: wgpu::Limits, adapter: &wgpu::Adapter) -> Limits {
    if adapter.get_info().backend == wgpu::Backend::BrowserWebGpu
        && limits.max_storage_buffers_in_fragment_stage == 0
    {
        limits.max_storage_buffers_in_vertex_stage = limits.max_storage_buffers_per_shader_stage;
        limits.max_storage_buffers_in_fragment_stage = limits.max_storage_buffers_per_shader_stage;
        limits.max_storage_textures_in_vertex_stage = limits.max_storage_textures_per_shader_stage;
        limits.max_storage_textures_in_fragment_stage = limits.max_storage_textures_per_shader_stage;
    }
    Limits::from_wgpu(&limits)
}
