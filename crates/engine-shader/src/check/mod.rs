//! Checks each entry point, with the functions and variables that it uses, against a profile.

mod agreement;
mod bindings;
mod directives;
mod expressions;
mod interface;
mod module;
mod workgroup;
mod writes;

use std::fmt::Display;

pub(crate) use agreement::buffer_sizes;
pub(crate) use directives::directives;
use engine_compat::{Limit, Profile, Rule, Violation};
pub(crate) use module::Module;
use module::start_of;
use naga::{GlobalVariable, Handle};

use crate::{
    EntryPoint, ShaderError, ShaderStage, VariantOptions, link::Linked, lower::Lowered, syntax::Tokens,
};

/// Collects the violations of one subject: an entry point, or a pipeline's entry points together.
struct Checker<'j> {
    profile: &'j Profile,
    linked: &'j Linked<'j>,
    lowered: &'j Lowered,
    module: &'j Module,
    tokens: Tokens<'j>,
    subject: String,
    /// Where the subject is declared, for a violation that has no better place.
    subject_at: Option<usize>,
    violations: Vec<Violation>,
}

/// Returns the rules that some entry points break, and counts their index built-ins. `module` is of the lowered text.
pub(crate) fn entry_points(
    linked: &Linked,
    lowered: &Lowered,
    module: &Module,
    entry_points: &mut [EntryPoint],
    profile: &Profile,
    options: &VariantOptions,
) -> Result<Vec<Violation>, ShaderError> {
    let tokens = Tokens::new(&lowered.text);
    let mut checker = Checker {
        profile,
        linked,
        lowered,
        module,
        tokens,
        subject: String::new(),
        subject_at: None,
        violations: Vec::new(),
    };
    let mut entries = Vec::new();
    for EntryPoint { name, stage, index_builtins, workgroup_size } in entry_points {
        let Some((entry, ir)) = module.ir.entry_points.iter().enumerate().find(|(_, ir)| ir.name == *name)
        else {
            continue;
        };
        checker.subject = format!("{} entry point `{}`", stage.name(), ir.name);
        checker.subject_at = checker.word_in(&ir.name, &ir.name);
        *index_builtins = checker.interface(ir);
        if *stage == ShaderStage::Compute {
            checker.workgroup(entry, *workgroup_size, options)?;
        }
        checker.expressions(entry);
        checker.indexed_writes(entry);
        checker.stage_bindings(entry);
        if !options.is_one_pipeline() {
            checker.pipeline_bindings(&[entry]);
        }
        entries.push(entry);
    }
    if options.is_one_pipeline() {
        checker.subject = "the pipeline".to_owned();
        checker.pipeline_bindings(&entries);
    }
    Ok(checker.violations)
}

impl<'j> Checker<'j> {
    /// Records a violation, if `result` is one. `at` is a byte offset in the lowered text.
    fn report(&mut self, at: Option<usize>, result: Result<(), Violation>) {
        if let Err(violation) = result {
            let written =
                [at, self.subject_at].into_iter().flatten().find_map(|at| self.lowered.offset_as_written(at));
            let violation = violation.at(written.and_then(|at| self.linked.locate(at)));
            if !self.violations.contains(&violation) {
                self.violations.push(violation);
            }
        }
    }

    fn forbid(&mut self, rule: Rule, at: Option<usize>, problem: impl Display) {
        self.report(at, self.profile.forbid(rule, &self.subject, problem));
    }

    fn within(&mut self, limit: Limit, at: Option<usize>, what: impl Display, value: impl Into<u64>) {
        self.report(at, self.profile.within(limit, &self.subject, what, value));
    }

    /// The byte offset of a word's first occurrence in a top-level declaration.
    fn word_in(&self, declaration: &str, word: &str) -> Option<usize> {
        let tokens = self.tokens.declaration(declaration)?.tokens;
        Some(self.tokens.span(self.tokens.find(tokens.clone(), word).unwrap_or(tokens.start)).start)
    }

    fn name_as_written(&self, global: Handle<GlobalVariable>) -> &'j str {
        self.lowered.name_as_written(self.module.name_of(global))
    }

    fn place_of(&self, global: Handle<GlobalVariable>) -> Option<usize> {
        let name = self.name_as_written(global);
        self.word_in(name, name).or_else(|| start_of(self.module.ir.global_variables.get_span(global)))
    }
}
