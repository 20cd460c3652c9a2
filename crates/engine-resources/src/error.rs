use std::fmt::Display;

use engine_compat::{Rule, Violation};
use engine_device::BackendError;
use engine_shader::ShaderError;

/// Why the resource layer refused a call.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The call breaks a [`Rule`], so it would not work on a weaker device.
    #[error(transparent)]
    Violation(#[from] Violation),
    /// The shader does not compile.
    #[error(transparent)]
    Shader(ShaderError),
    /// The call is invalid on every device.
    #[error("{subject} {problem}")]
    Invalid {
        /// The resource or the pass, by its label.
        subject: String,
        /// What is wrong with the subject.
        problem: String,
    },
    /// A pipeline is still compiling. Only calls that may be deferred, such as those of a warm-up, get this
    /// error, and they are retried later.
    #[error("a pipeline is still being compiled")]
    Compiling,
    /// wgpu or the driver reported an error.
    #[error(transparent)]
    Backend(#[from] BackendError),
}

pub(crate) type Result<T, E = GpuError> = std::result::Result<T, E>;

impl GpuError {
    /// The rule that was broken, if that is what went wrong.
    pub fn rule(&self) -> Option<Rule> {
        if let Self::Violation(violation) = self { Some(violation.rule()) } else { None }
    }
}

impl From<ShaderError> for GpuError {
    fn from(error: ShaderError) -> Self {
        match error {
            ShaderError::Violation(violation) => Self::Violation(violation),
            other => Self::Shader(other),
        }
    }
}

pub(crate) fn invalid(subject: impl Display, problem: impl Display) -> GpuError {
    GpuError::Invalid { subject: subject.to_string(), problem: problem.to_string() }
}

/// Returns [`GpuError::Invalid`] unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $subject:expr, $($problem:tt)+) => {
        if !$condition {
            return Err($crate::error::invalid(&$subject, format_args!($($problem)+)));
        }
    };
}

pub(crate) use ensure;
