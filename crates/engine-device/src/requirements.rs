use std::{collections::BTreeMap, path::PathBuf};

use engine_compat::{Feature, Features, Level, Limit};

use crate::Restrictions;

/// The level that a game asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelRequest {
    /// Compat on any GPU, and fallback where the adapter offers no more.
    #[default]
    Portable,
    /// The strongest level that the adapter has.
    Auto,
    /// Exactly this level. An adapter below the level is rejected.
    Exactly(Level),
}

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Backend {
    /// A browser's WebGPU.
    WebGpu,
    /// Vulkan.
    Vulkan,
    /// Metal.
    Metal,
    /// Direct3D 12.
    Dx12,
    /// OpenGL, OpenGL ES or WebGL2.
    Gl,
}

impl Backend {
    pub(crate) const ALL: [Self; 5] = [Self::WebGpu, Self::Vulkan, Self::Metal, Self::Dx12, Self::Gl];

    /// The name used on command lines and in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::WebGpu => "webgpu",
            Self::Vulkan => "vulkan",
            Self::Metal => "metal",
            Self::Dx12 => "dx12",
            Self::Gl => "gl",
        }
    }

    pub(crate) fn to_wgpu(self) -> wgpu::Backends {
        match self {
            Self::WebGpu => wgpu::Backends::BROWSER_WEBGPU,
            Self::Vulkan => wgpu::Backends::VULKAN,
            Self::Metal => wgpu::Backends::METAL,
            Self::Dx12 => wgpu::Backends::DX12,
            Self::Gl => wgpu::Backends::GL,
        }
    }
}

/// The level, features and limits that a game needs from a device. Start-up fails if a *required* one is
/// missing; a *preferred* one is granted if the adapter has it. Nothing else is requested.
#[derive(Clone, Debug)]
pub struct Requirements {
    pub(crate) level: LevelRequest,
    pub(crate) backend: Option<Backend>,
    /// The backends that have failed the driver probe.
    pub(crate) faulty_backends: Vec<Backend>,
    pub(crate) required_features: Features,
    pub(crate) preferred_features: Features,
    pub(crate) required_limits: BTreeMap<Limit, u64>,
    pub(crate) preferred_limits: BTreeMap<Limit, u64>,
    pub(crate) restrictions: Restrictions,
    /// `None` until the game has chosen.
    pub(crate) pipeline_folder: Option<Option<PathBuf>>,
}

impl Default for Requirements {
    /// The engine's own preferences: texture compression, timestamps, and compat's texture size at fallback.
    fn default() -> Self {
        Self::none()
            .prefer_feature(Feature::TextureCompressionBc)
            .prefer_feature(Feature::TextureCompressionAstc)
            .prefer_feature(Feature::TextureCompressionEtc2)
            .prefer_feature(Feature::TimestampQuery)
            .prefer_limit(Limit::TextureDimension2d, Limit::TextureDimension2d.floor(Level::Compat))
    }
}

impl Requirements {
    /// Asks for nothing, not even the engine's own preferences.
    pub fn none() -> Self {
        Self {
            level: LevelRequest::default(),
            backend: None,
            faulty_backends: Vec::new(),
            required_features: Features::new(),
            preferred_features: Features::new(),
            required_limits: BTreeMap::new(),
            preferred_limits: BTreeMap::new(),
            restrictions: Restrictions::default(),
            pipeline_folder: None,
        }
    }

    /// Sets the folder that keeps compiled pipelines for the next start, where the backend has a pipeline cache. By
    /// default only a window of `run` keeps them, in the user's cache folder.
    pub fn keep_pipelines_in(self, folder: Option<PathBuf>) -> Self {
        Self { pipeline_folder: Some(folder), ..self }
    }

    /// As [`keep_pipelines_in`](Self::keep_pipelines_in), unless the game has chosen.
    #[doc(hidden)]
    pub fn or_keep_pipelines_in(self, folder: Option<PathBuf>) -> Self {
        Self { pipeline_folder: self.pipeline_folder.or(Some(folder)), ..self }
    }

    /// Chooses the level.
    pub fn level(mut self, level: LevelRequest) -> Self {
        self.level = level;
        self
    }

    /// Tries only one graphics API. This overrides `WGPU_BACKEND`.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }

    /// Refuses a backend that draws wrongly.
    #[doc(hidden)]
    pub fn without_faulty(mut self, backend: Backend) -> Self {
        self.faulty_backends.push(backend);
        self
    }

    /// Requires a feature and its prerequisite: an adapter without them is rejected.
    pub fn require_feature(mut self, feature: Feature) -> Self {
        self.required_features.extend(feature.prerequisite().into_iter().chain([feature]));
        self
    }

    /// Requests a feature and its prerequisite, if the adapter has them.
    pub fn prefer_feature(mut self, feature: Feature) -> Self {
        self.preferred_features.extend(feature.prerequisite().into_iter().chain([feature]));
        self
    }

    /// Requires a limit of at least `value`: an adapter with less is rejected.
    pub fn require_limit(mut self, limit: Limit, value: u64) -> Self {
        self.required_limits.insert(limit, value);
        self
    }

    /// Raises the limit towards `value`, as far as the adapter allows.
    pub fn prefer_limit(mut self, limit: Limit, value: u64) -> Self {
        self.preferred_limits.insert(limit, value);
        self
    }

    /// Makes every adapter look weaker than it is. The restrictions in `ENGINE_DEVICE` apply as well.
    pub fn restrict(mut self, restrictions: Restrictions) -> Self {
        self.restrictions = self.restrictions.and(restrictions);
        self
    }
}
