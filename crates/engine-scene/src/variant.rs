use crate::{MaterialId, NodeId};

/// A named choice of materials.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Variant {
    /// Its name.
    pub name: String,
    /// The nodes that it changes.
    pub materials: Vec<(NodeId, MaterialId)>,
}

impl Variant {
    /// One that changes nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), materials: Vec::new() }
    }
}
