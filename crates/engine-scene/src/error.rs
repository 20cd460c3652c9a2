/// Why a scene refused a change. It is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SceneError {
    #[error("the {0} was removed, or belongs to another scene")]
    Stale(&'static str),
    #[error("the {0} cannot be removed while it is in use")]
    InUse(&'static str),
    #[error("a node cannot be its own ancestor")]
    Cycle,
    #[error("{0} must be finite")]
    NotFinite(&'static str),
    #[error("{0}")]
    OutOfRange(&'static str),
    #[error("the mesh has {vertices} vertices, and {count} {attribute}")]
    AttributeCount { attribute: &'static str, count: usize, vertices: usize },
    #[error("the mesh has {vertices} vertices, and an index of {index}")]
    IndexOutOfRange { index: u32, vertices: usize },
    #[error("the mesh has {0} indices; it needs three for each triangle, and at least one triangle")]
    IndexCount(usize),
    #[error("an image of {width}x{height} cannot hold {texels} texels")]
    ImageSize { width: u32, height: u32, texels: usize },
    #[error(
        "the faces of a cube must be square, of one size and of one kind; the first is {first:?}, and another {other:?}"
    )]
    CubeFaces { first: [u32; 2], other: [u32; 2] },
}

pub(crate) type Result<T> = std::result::Result<T, SceneError>;

pub(crate) fn ensure(condition: bool, error: SceneError) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}
