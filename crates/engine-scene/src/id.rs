use std::fmt;

slotmap::new_key_type! {
    /// A node of a [`Scene`](crate::Scene).
    pub struct NodeId;
    /// A mesh of a [`Scene`](crate::Scene).
    pub struct MeshId;
    /// A material of a [`Scene`](crate::Scene).
    pub struct MaterialId;
    /// A texture of a [`Scene`](crate::Scene).
    pub struct TextureId;
    /// A data array of a [`Scene`](crate::Scene).
    pub struct ArrayId;
    /// A material plugin of a [`Scene`](crate::Scene).
    pub struct PluginId;
    /// A [`Global`](crate::Global) without its type.
    pub struct GlobalId;
}

macro_rules! slots {
    ($($handle:ty),*) => {$(
        impl $handle {
            /// The handle's index in dense arrays.
            #[inline]
            #[doc(hidden)]
            pub fn slot(self) -> usize {
                slot_of(self)
            }
        }
    )*};
}

slots!(NodeId, MeshId, MaterialId, TextureId, ArrayId, PluginId);

/// The kind of thing that a handle refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum HandleKind {
    Node,
    Mesh,
    Material,
    Texture,
    Array,
    Plugin,
    Global,
}

impl fmt::Display for HandleKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_ascii_lowercase())
    }
}

/// A handle's slot: its index in dense arrays. A removed handle's slot is reused for a later handle.
#[inline]
pub(crate) fn slot_of(key: impl slotmap::Key) -> usize {
    key.data().as_ffi() as u32 as usize
}
