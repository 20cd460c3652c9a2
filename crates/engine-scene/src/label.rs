use std::sync::Arc;

/// What a file says about one of its parts. The engine does nothing with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    /// Its name.
    pub name: Option<Arc<str>>,
    /// glTF's `extras`, as JSON text.
    pub extras: Option<Arc<str>>,
}
