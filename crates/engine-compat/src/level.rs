use std::{fmt, str::FromStr};

use crate::UnknownName;

/// A feature level: how much of WebGPU a device offers. Each level includes the levels before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Compatibility mode without compute and storage: GL 3.3, GLES 3.0 and WebGL2.
    Fallback,
    /// Compatibility mode: GLES 3.1 and Direct3D 11.
    #[default]
    Compat,
    /// All of WebGPU. No compatibility rule applies.
    Core,
}

impl Level {
    /// Every level, weakest first.
    pub const ALL: [Self; 3] = [Self::Fallback, Self::Compat, Self::Core];

    /// The name used on command lines and in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fallback => "fallback",
            Self::Compat => "compat",
            Self::Core => "core",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Level {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("level", name, &Self::ALL, Self::name)
    }
}
