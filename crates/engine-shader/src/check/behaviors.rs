//! WGSL's behaviour analysis: the ways in which control can leave a statement.

use engine_compat::Rule;
use naga::{Block, Statement};

use super::{Checker, module::start_of};
use crate::ir::for_each_statement;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Behavior {
    pub(super) goes_on: bool,
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Behavior {
    pub(super) const NEXT: Self = Self { goes_on: true, breaks: false, continues: false, returns: false };

    fn or(self, other: Self) -> Self {
        Self {
            goes_on: self.goes_on || other.goes_on,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns: self.returns || other.returns,
        }
    }

    fn of_block(block: &Block) -> Self {
        block.iter().fold(Self::NEXT, |so_far, statement| {
            if so_far.goes_on { Self { goes_on: false, ..so_far }.or(Self::of(statement)) } else { so_far }
        })
    }

    pub(super) fn of(statement: &Statement) -> Self {
        match statement {
            Statement::Break => Self { breaks: true, ..Self::default() },
            Statement::Continue => Self { continues: true, ..Self::default() },
            Statement::Return { .. } => Self { returns: true, ..Self::default() },
            Statement::Block(inner) => Self::of_block(inner),
            Statement::If { accept, reject, .. } => Self::of_block(accept).or(Self::of_block(reject)),
            Statement::Switch { cases, .. } => {
                let bodies =
                    cases.iter().filter(|case| !case.fall_through).map(|case| Self::of_block(&case.body));
                let any = bodies.fold(Self::default(), Self::or);
                Self { goes_on: any.goes_on || any.breaks, breaks: false, ..any }
            }
            Statement::Loop { body, break_if, .. } => {
                let body = Self::of_block(body);
                let ends_in_continuing = break_if.is_some() && (body.goes_on || body.continues);
                Self { goes_on: body.breaks || ends_in_continuing, returns: body.returns, ..Self::default() }
            }
            // `discard` too: the invocation goes on as a helper.
            _ => Self::NEXT,
        }
    }
}

impl Checker<'_> {
    pub(super) fn behaviors(&mut self, entry: usize) {
        for (function, _) in self.variant.module.reached_by(entry) {
            for_each_statement(&function.body, &mut |statement, span| {
                if matches!(statement, Statement::Loop { .. })
                    && Behavior::of(statement) == Behavior::default()
                {
                    self.forbid(Rule::ControlFlow, start_of(span), "has a loop that never ends");
                }
            });
            if function.result.is_some() && Behavior::of_block(&function.body).goes_on {
                let name = function.name.as_deref().unwrap_or_default();
                let problem = format!(
                    "can reach the end of `{name}` with no `return`, which `discard` does not replace"
                );
                self.forbid(Rule::ControlFlow, self.word_in(name, name), problem);
            }
        }
    }
}
