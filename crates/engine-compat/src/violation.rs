use std::fmt::{self, Display};

use crate::Rule;

/// A place in a shader's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    /// The file or module, as its author named it.
    pub file: String,
    /// The line number, counted from 1.
    pub line: usize,
    /// The column number, counted from 1, in characters.
    pub column: usize,
}

impl Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A broken [`Rule`]: what broke it, how, and what to do instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    rule: Rule,
    message: String,
    help: Option<String>,
    location: Option<Location>,
}

impl Violation {
    /// Creates a violation. `subject` and `problem` read as one sentence: `texture "sky"`,
    /// `has 5 layers; a cube has 6`.
    #[doc(hidden)]
    pub fn new(rule: Rule, subject: impl Display, problem: impl Display) -> Self {
        Self(Box::new(Details { rule, message: format!("{subject} {problem}"), help: None, location: None }))
    }

    /// Replaces the rule's general remedy.
    #[doc(hidden)]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Sets the violation's location in a shader's source.
    #[doc(hidden)]
    pub fn at(mut self, location: Option<Location>) -> Self {
        self.0.location = location;
        self
    }

    /// The rule that was broken.
    pub fn rule(&self) -> Rule {
        self.0.rule
    }

    /// The description of the violation, which names the resource, the offending value and the limit.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Advice on how to fix the violation.
    pub fn help(&self) -> &str {
        self.0.help.as_deref().unwrap_or(self.0.rule.remedy())
    }

    /// The violation's location, if it is in a shader's source.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] ", self.rule())?;
        if let Some(location) = self.location() {
            write!(f, "{location}: ")?;
        }
        write!(f, "{} (help: {})", self.message(), self.help())
    }
}

impl std::error::Error for Violation {}

/// The error from parsing text that names no level, limit or feature.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no {kind} named {name:?}; the choices are {choices}")]
pub struct UnknownName {
    kind: &'static str,
    name: String,
    choices: String,
}

impl UnknownName {
    pub(crate) fn find<T: Copy>(
        kind: &'static str,
        name: &str,
        all: &[T],
        name_of: fn(T) -> &'static str,
    ) -> Result<T, Self> {
        all.iter().copied().find(|&item| name_of(item).eq_ignore_ascii_case(name)).ok_or_else(|| {
            let choices: Vec<_> = all.iter().map(|&item| name_of(item)).collect();
            Self { kind, name: name.to_owned(), choices: choices.join(", ") }
        })
    }
}
