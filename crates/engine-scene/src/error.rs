use crate::HandleKind;

/// Why a scene refused a change. The scene is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SceneError {
    #[error("the {0} was removed, or belongs to another scene")]
    Stale(HandleKind),
    #[error("the {0} cannot be removed while it is in use")]
    InUse(HandleKind),
    #[error("a node cannot be its own ancestor")]
    Cycle,
    #[error("the node has no camera")]
    NoCamera,
    #[error("the node has no animation clips")]
    NoClips,
    #[error("{0} must be finite")]
    NotFinite(&'static str),
    #[error("{0}")]
    OutOfRange(&'static str),
    #[error("the mesh has {vertices} vertices, and {count} {attribute}")]
    AttributeCount { attribute: &'static str, count: usize, vertices: usize },
    #[error("the mesh has {vertices} vertices, and an index of {index}")]
    IndexOutOfRange { index: u32, vertices: usize },
    #[error("the mesh has {count} indices; it needs a multiple of {each}, and more than none")]
    IndexCount { count: usize, each: usize },
    #[error("mip {mip} of a compressed image of {width}x{height} cannot have {bytes} bytes")]
    BlockSize { width: u32, height: u32, mip: usize, bytes: usize },
    #[error("a track of {times} keys cannot have {numbers} numbers")]
    KeyCount { times: usize, numbers: usize },
    #[error("there is no {kind} named {name:?}; there are {known:?}")]
    Unknown { kind: &'static str, name: String, known: Vec<String> },
    #[error("{0:?} cannot name a value, a texture or a module in a shader")]
    ShaderName(String),
    #[error("the parameter {name:?} has the type {declared}, not {given}")]
    ParameterType { name: String, declared: &'static str, given: &'static str },
    #[error("the camera's transform has a scale of zero")]
    DegenerateCamera,
    #[error("an image of {width}x{height} cannot hold {texels} texels")]
    ImageSize { width: u32, height: u32, texels: usize },
    #[error(
        "the faces of a cube must be square, of one size and of one kind; the first is {first:?}, and another {other:?}"
    )]
    CubeFaces { first: [u32; 2], other: [u32; 2] },
    #[error(
        "the model has a clip named {0:?} already; give the new one another name, as `Retarget::clip` does"
    )]
    ClipNameTaken(String),
    #[error(
        "the clips move {moved:?}, and the model has none of those, but {known:?}; pair the names with `Retarget::joint`"
    )]
    NoJointMatches { moved: Vec<String>, known: Vec<String> },
    #[error(
        "only {matched} joints match by name: the clips also move {moved:?}, and the model also has {known:?}; pair the names with `Retarget::joint`"
    )]
    FewJointsMatch { matched: usize, moved: Vec<String>, known: Vec<String> },
}

impl SceneError {
    pub(crate) fn unknown<'n>(kind: &'static str, name: &str, known: impl Iterator<Item = &'n str>) -> Self {
        Self::Unknown { kind, name: name.to_owned(), known: known.map(str::to_owned).collect() }
    }
}

pub(crate) type Result<T> = std::result::Result<T, SceneError>;

pub(crate) fn ensure(condition: bool, error: SceneError) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}
