//! Checks each entry point, with the functions and variables that it uses, against a profile.

mod agreement;
mod aliasing;
mod attributes;
mod behaviors;
mod bindings;
mod constants;
mod directives;
mod expressions;
mod folding;
mod grammar;
mod interface;
mod language_features;
mod module;
mod naga_errors;
mod pairs;
mod sizes;
mod uniformity;
mod validity;
mod workgroup;
mod writes;

use std::{borrow::Cow, fmt::Display, ops::Deref};

pub(crate) use directives::directives;
use engine_compat::{Limit, Profile, Rule, Violation};
pub(crate) use module::Module;
use module::start_of;
use naga::{GlobalVariable, Handle, back::pipeline_constants::process_overrides};

use crate::{
    Binding, EntryPoint, ShaderError, ShaderStage, VariantOptions, gl, link::Linked, lower::Lowered,
    program::Program, syntax::Tokens,
};

/// A variant to check. `module` and `bindings` are of the lowered text.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'j> {
    pub(crate) profile: &'j Profile,
    pub(crate) options: &'j VariantOptions,
    pub(crate) linked: &'j Linked<'j>,
    pub(crate) lowered: &'j Lowered,
    pub(crate) module: &'j Module,
    pub(crate) bindings: &'j [Binding],
}

/// Collects the violations of an entry point, or of a pipeline's entry points together.
struct Checker<'j> {
    variant: Subject<'j>,
    program: &'j Program<'j>,
    tokens: &'j Tokens<'j>,
    /// What messages call that which is being checked.
    subject: String,
    /// Where that is declared, for a violation that has no better place.
    subject_at: Option<usize>,
    violations: Vec<Violation>,
}

impl<'j> Deref for Checker<'j> {
    type Target = Subject<'j>;

    fn deref(&self) -> &Subject<'j> {
        &self.variant
    }
}

/// Returns the rules that some entry points break, and counts their index built-ins.
pub(crate) fn entry_points(
    variant: Subject,
    entry_points: &mut [EntryPoint],
) -> Result<Vec<Violation>, ShaderError> {
    let (program, all) = (Program::new(&variant.lowered.text), &variant.module.ir.entry_points);
    let mut checker = Checker {
        variant,
        program: &program,
        tokens: &program.tokens,
        subject: String::new(),
        subject_at: None,
        violations: Vec::new(),
    };
    checker.buffer_sizes()?;
    let mut entries = Vec::new();
    for EntryPoint { name, stage, index_builtins, workgroup_size } in entry_points {
        let Some((entry, ir)) = all.iter().enumerate().find(|(_, ir)| ir.name == *name) else { continue };
        checker.subject = format!("{} entry point `{}`", stage.name(), ir.name);
        checker.subject_at = checker.word_in(&ir.name, &ir.name);
        *index_builtins = checker.interface(ir);
        let resolved = checker.with_overrides(ir)?;
        if *stage == ShaderStage::Compute {
            checker.workgroup(entry, *workgroup_size, &resolved)?;
        }
        checker.expressions(entry);
        checker.indexed_writes(entry);
        checker.stage_bindings(entry);
        if !variant.options.is_one_pipeline() {
            checker.pipeline_bindings(&[entry]);
        }
        checker.constants(&resolved, name);
        checker.behaviors(entry);
        checker.uniformity(entry);
        checker.aliasing(entry);
        checker.validity(entry);
        checker.sizes(entry);
        checker.language_features(entry);
        checker.declarations(name);
        entries.push(entry);
    }
    if variant.options.is_one_pipeline() {
        checker.subject = "the pipeline".to_owned();
        checker.pipeline_bindings(&entries);
        let of_stage =
            |stage| entries.iter().map(|&entry| &all[entry]).find(|ir| ShaderStage::of(ir) == stage);
        if let Some((vertex, fragment)) = of_stage(ShaderStage::Vertex).zip(of_stage(ShaderStage::Fragment)) {
            checker.stages_agree(vertex, fragment);
        }
    }
    Ok(checker.violations)
}

impl<'j> Checker<'j> {
    /// The module with the pipeline's constants in place of its overrides.
    fn with_overrides(&self, entry: &naga::EntryPoint) -> Result<Cow<'j, naga::Module>, ShaderError> {
        let Subject { module, options, .. } = self.variant;
        let has_values = options.is_one_pipeline() || entry.stage == naga::ShaderStage::Compute;
        if module.ir.overrides.is_empty() || !has_values {
            return Ok(Cow::Borrowed(&module.ir));
        }
        let mut constants: naga::back::PipelineConstants =
            options.constants().map(|(name, value)| (name.to_owned(), value)).collect();
        if !options.is_one_pipeline() {
            // With no pipeline to give it a value, an override with no default is checked as 1, the smallest size.
            for (_, constant) in module.ir.overrides.iter().filter(|(_, constant)| constant.init.is_none()) {
                let key = constant.id.map(|id| id.to_string()).or_else(|| constant.name.clone());
                constants.entry(key.unwrap_or_default()).or_insert(1.0);
            }
        }
        let only = Some((entry.stage, entry.name.as_str()));
        process_overrides(&module.ir, &module.info, only, &constants).map(|(resolved, _)| resolved).map_err(
            |error| ShaderError::EntryPoint {
                file: self.linked.file.to_owned(),
                message: format!("`{}`: {}", entry.name, naga_errors::with_causes(&error)),
            },
        )
    }

    /// Checks the text of the declarations that an entry point reaches.
    fn declarations(&mut self, entry: &str) {
        let reached = self.program.reached_by(self.program.named(entry));
        for &global in &reached {
            self.grammar(global);
            self.attributes(global);
        }
        if let Err(problem) = gl::check_layouts(self.program, &reached) {
            self.forbid(Rule::GlLayout, Some(problem.offset), problem.message);
        }
    }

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

    fn forbid_token(&mut self, rule: Rule, token: usize, problem: impl Display) {
        self.forbid(rule, Some(self.tokens.span(token).start), problem);
    }

    /// The word at a byte offset, such as the name of the function that a span calls.
    fn word_at(&self, at: Option<usize>) -> &'j str {
        at.map_or("", |at| self.tokens.get(self.tokens.at(at)))
    }

    fn within(&mut self, limit: Limit, at: Option<usize>, what: impl Display, value: impl Into<u64>) {
        self.report(at, self.profile.within(limit, &self.subject, what, value));
    }

    /// The byte offset of a word's first occurrence in a top-level declaration.
    fn word_in(&self, declaration: &str, word: &str) -> Option<usize> {
        let tokens = self.program[self.program.named(declaration)?].tokens.clone();
        Some(self.tokens.span(self.tokens.find(tokens.clone(), word).unwrap_or(tokens.start)).start)
    }

    fn name_as_written(&self, global: Handle<GlobalVariable>) -> &'j str {
        self.variant.lowered.name_as_written(self.variant.module.name_of(global))
    }

    fn place_of(&self, global: Handle<GlobalVariable>) -> Option<usize> {
        let name = self.name_as_written(global);
        self.word_in(name, name).or_else(|| start_of(self.module.ir.global_variables.get_span(global)))
    }
}
