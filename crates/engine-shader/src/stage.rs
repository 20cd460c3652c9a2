use wgpu_types::ShaderStages;

use crate::syntax::{Declaration, Tokens};

/// The part of a pipeline that an entry point runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "WGSL's own names")]
#[non_exhaustive]
pub enum ShaderStage {
    Vertex,
    Fragment,
    Compute,
}

impl ShaderStage {
    /// The stage of a declaration that is an entry point.
    pub(crate) fn declared_by(tokens: &Tokens, declaration: &Declaration) -> Option<Self> {
        let stages = [Self::Vertex, Self::Fragment, Self::Compute];
        stages.into_iter().find(|stage| tokens.attribute(declaration.tokens.start, stage.name()).is_some())
    }

    pub(crate) fn of(entry: &naga::EntryPoint) -> Self {
        match entry.stage {
            naga::ShaderStage::Vertex => Self::Vertex,
            naga::ShaderStage::Fragment => Self::Fragment,
            _ => Self::Compute,
        }
    }

    /// The name of the stage's WGSL attribute, without the `@`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
        }
    }

    pub(crate) fn flag(self) -> ShaderStages {
        match self {
            Self::Vertex => ShaderStages::VERTEX,
            Self::Fragment => ShaderStages::FRAGMENT,
            Self::Compute => ShaderStages::COMPUTE,
        }
    }
}
