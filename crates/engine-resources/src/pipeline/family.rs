//! Lets a renderer keep the pipelines that it derives from one description, and find them again without describing them.

use super::PipelineDesc;
use crate::{Gpu, id::Id};

/// Stands for a description. After a shader is edited, every description has a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct PipelineFamily(Id);

impl Gpu {
    /// The family of a description. Nothing is compiled.
    #[doc(hidden)]
    pub fn pipeline_family(&self, desc: &PipelineDesc) -> PipelineFamily {
        let families = &mut self.0.pipelines.borrow_mut().families;
        let known = families.get(desc).copied();
        known.unwrap_or_else(|| *families.entry(desc.clone()).or_insert(PipelineFamily(Id::new())))
    }
}
