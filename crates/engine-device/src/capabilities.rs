use std::fmt;

use engine_compat::{Feature, Level, Profile};

use crate::Backend;

/// A family of compressed texture formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// BCn, supported by desktop GPUs.
    Bc,
    /// ASTC, supported by newer phones.
    Astc,
    /// ETC2, supported by every GLES 3 phone.
    Etc2,
}

/// A description of the adapter that a device came from. Use it only for display: browsers may leave the name
/// empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterSummary {
    /// The GPU's name.
    pub name: String,
    /// The driver and its version.
    pub driver: String,
    /// The graphics API.
    pub backend: Backend,
}

impl fmt::Display for AdapterSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.backend.name())
    }
}

/// What a device can do. The capabilities are computed once, when the device opens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// The level, limits, features and WGSL language features that the engine enforces.
    pub profile: Profile,
    /// Whether the adapter runs on the CPU.
    pub is_software: bool,
    /// The adapter's name, driver and graphics API.
    pub adapter: AdapterSummary,
}

impl Capabilities {
    /// The granted level.
    pub fn level(&self) -> Level {
        self.profile.level
    }

    /// Whether passes can be timed on the GPU.
    pub fn has_timestamps(&self) -> bool {
        self.profile.has(Feature::TimestampQuery)
    }

    /// Whether shaders can use `f16`.
    pub fn has_f16(&self) -> bool {
        self.profile.has(Feature::ShaderF16)
    }

    /// Whether 32-bit float textures can be filtered.
    pub fn has_filterable_float32(&self) -> bool {
        self.profile.has(Feature::Float32Filterable)
    }

    /// The best granted family of compressed formats.
    pub fn compression(&self) -> Option<Compression> {
        let families = [
            (Feature::TextureCompressionBc, Compression::Bc),
            (Feature::TextureCompressionAstc, Compression::Astc),
            (Feature::TextureCompressionEtc2, Compression::Etc2),
        ];
        families.into_iter().find(|&(feature, _)| self.profile.has(feature)).map(|(_, family)| family)
    }
}
