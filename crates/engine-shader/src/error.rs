use engine_compat::{Location, Violation};

/// An error in generating a shader variant, or in packing a buffer for one.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ShaderError {
    #[error("{}: {message}", location.as_ref().map_or(file.clone(), ToString::to_string))]
    Invalid { file: String, location: Option<Location>, message: String },
    #[error(transparent)]
    Violation(#[from] Violation),
    #[error("{file}: {message}")]
    EntryPoint { file: String, message: String },
    #[error("a buffer of this type takes {expected} numbers, not {given}")]
    ValueCount { expected: String, given: usize },
}
