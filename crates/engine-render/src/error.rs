use engine_resources::{GpuError, Rule, Violation};
use engine_scene::SceneError;

/// Why a frame was not drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum RenderError {
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error("in pass {pass:?}: {error}")]
    InPass { pass: String, error: Box<RenderError> },
    #[error("it reads {0}, which no earlier step has written")]
    Unwritten(String),
    #[error(
        "no earlier pass has published {0:?}; a pass asks for the engine's own textures in `Pass::needs`"
    )]
    Unpublished(String),
    #[error("it uses a slot of another view or frame")]
    ForeignSlot,
    #[error("the sorted queue is taken already; add the pass to a stage before `Forward`")]
    AfterBlending,
    #[error("it draws or dispatches before it sets a pipeline")]
    NoPipeline,
    #[error("the pass was removed, or never added")]
    StalePass,
    #[error("its state went with the last device, and was not created on another")]
    NoState,
    #[error(
        "an effect defines `fn effect(color: vec4f, uv: vec2f) -> vec4f`, and may bind only `@group(1) @binding(0) var<uniform> settings`"
    )]
    NotAnEffect,
    #[error("a material and its plugins have different modules that are both named `package::{0}`")]
    ModuleClash(String),
    #[error(
        "the code of material {material:?} and of its plugins has {count} textures and arrays; it may have 8"
    )]
    TooManyTextures { material: String, count: usize },
    /// A game's own error, from one of its passes.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

/// What passes return.
pub type Result<T, E = RenderError> = std::result::Result<T, E>;

impl RenderError {
    /// The rule that was broken, if that is what went wrong.
    pub fn rule(&self) -> Option<Rule> {
        match self {
            Self::Gpu(error) => error.rule(),
            Self::InPass { error, .. } => error.rule(),
            _ => None,
        }
    }

    pub(crate) fn is_compiling(&self) -> bool {
        match self {
            Self::InPass { error, .. } => error.is_compiling(),
            other => matches!(other, Self::Gpu(GpuError::Compiling)),
        }
    }

    /// Says in which pass or shader the error arose. The innermost name is the most exact, so it stays.
    pub fn in_pass(self, pass: &str) -> Self {
        match self {
            named @ Self::InPass { .. } => named,
            error => Self::InPass { pass: pass.to_owned(), error: Box::new(error) },
        }
    }
}

impl From<Violation> for RenderError {
    fn from(violation: Violation) -> Self {
        Self::Gpu(violation.into())
    }
}

/// Lets a warm-up go on past what is still compiling, so that it asks for all of its pipelines at once.
#[derive(Default)]
pub(crate) struct StillCompiling(bool);

impl StillCompiling {
    pub(crate) fn tolerate(&mut self, outcome: Result<()>) -> Result<()> {
        let is_compiling = outcome.as_ref().is_err_and(RenderError::is_compiling);
        self.0 |= is_compiling;
        if is_compiling { Ok(()) } else { outcome }
    }

    pub(crate) fn outcome(self) -> Result<()> {
        if self.0 { Err(GpuError::Compiling.into()) } else { Ok(()) }
    }
}
