use std::{fmt, str::FromStr};

use crate::UnknownName;

/// A fault that some drivers have in breach of their API. The engine probes for each, and takes a way around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DriverFault {
    /// A fragment shader keeps 16 bits of a struct's members, as on Adreno 6xx under GL.
    NarrowStructs,
    /// Comparison samplers give wrong results, as on some Adrenos under WebGPU.
    ComparisonSamplers,
    /// A pass to an MSAA target or a window draws nothing if it follows a pass to a later mip, as under NVIDIA's GL.
    StaleMipLevel,
    /// A plain instanced draw gives wrong pixels, so the backend is of no use.
    WrongDrawing,
}

impl DriverFault {
    /// Every fault.
    pub const ALL: [Self; 4] =
        [Self::NarrowStructs, Self::ComparisonSamplers, Self::StaleMipLevel, Self::WrongDrawing];

    /// The name used in `ENGINE_DEVICE` and in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::NarrowStructs => "narrow-structs",
            Self::ComparisonSamplers => "comparison-samplers",
            Self::StaleMipLevel => "stale-mip-level",
            Self::WrongDrawing => "wrong-drawing",
        }
    }
}

impl fmt::Display for DriverFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DriverFault {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("driver fault", name, &Self::ALL, Self::name)
    }
}
