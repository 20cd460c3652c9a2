use std::sync::Arc;

/// The name and extras that a file gives one of its parts. The engine does nothing with them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// The part's name.
    pub name: Option<Arc<str>>,
    /// glTF's `extras`, as JSON text.
    pub extras: Option<Arc<str>>,
}
