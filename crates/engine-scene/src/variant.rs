use crate::{MaterialId, NodeId};

/// A material variant: a named choice of materials for a model's nodes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Variant {
    /// The variant's name.
    pub name: String,
    /// The nodes that the variant changes, each with its material.
    pub materials: Vec<(NodeId, MaterialId)>,
}

impl Variant {
    /// A variant that changes no node yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), materials: Vec::new() }
    }
}
