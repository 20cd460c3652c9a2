//! Finds the language features that an entry point uses. WGSL does not make a shader name them with `requires`.

use engine_compat::{LanguageFeature, Rule, Violation};
use naga::{Barrier, Expression, ImageClass, MathFunction, Statement, StorageAccess, TypeInner};

use super::{Checker, module::start_of};
use crate::{
    Lowering,
    ir::{Value, for_each_statement},
    program::{Global, Holder},
    syntax::{Kind, Mention, Scope},
};

fn is_packed_4x8(function: MathFunction) -> bool {
    use MathFunction::*;
    matches!(
        function,
        Dot4I8Packed
            | Dot4U8Packed
            | Pack4xI8
            | Pack4xU8
            | Pack4xI8Clamp
            | Pack4xU8Clamp
            | Unpack4xI8
            | Unpack4xU8
    )
}

impl Checker<'_> {
    pub(super) fn language_features(&mut self, entry: usize) {
        let (module, program, tokens) = (self.variant.module, self.program, self.tokens);
        if self.profile.language_features.len() == LanguageFeature::ALL.len() {
            return;
        }
        for (function, info) in module.reached_by(entry) {
            let type_of = |value: Value| info[value].ty.inner_with(&module.ir.types);
            for (value, expression) in function.expressions.iter() {
                let feature = match (expression, type_of(value)) {
                    (&Expression::Math { fun, .. }, _) if is_packed_4x8(fun) => {
                        LanguageFeature::Packed4x8IntegerDotProduct
                    }
                    (_, TypeInner::Image { class: ImageClass::Storage { access, .. }, .. })
                        if access.contains(StorageAccess::LOAD) =>
                    {
                        LanguageFeature::ReadWriteStorageTextures
                    }
                    _ => continue,
                };
                self.uses(feature, start_of(function.expressions.get_span(value)));
            }
            for_each_statement(&function.body, &mut |statement, span| match statement {
                Statement::ControlBarrier(barrier) if barrier.contains(Barrier::TEXTURE) => {
                    self.uses(LanguageFeature::ReadWriteStorageTextures, start_of(span));
                }
                Statement::Call { arguments, .. } => {
                    let is_part = |&argument| {
                        type_of(argument).pointer_space().is_some()
                            && !function.expressions[argument].needs_pre_emit()
                    };
                    arguments
                        .iter()
                        .any(is_part)
                        .then(|| self.uses(LanguageFeature::UnrestrictedPointerParameters, start_of(span)));
                }
                _ => {}
            });
        }
        let reached = program.reached_by(program.named(&module.ir.entry_points[entry].name));
        for function in reached.into_iter().filter(|&global| program[global].kind == Kind::Function) {
            for mention in program.mentions_in(function) {
                let (token, at) = (mention.tokens.start, Some(tokens.span(mention.tokens.start).start));
                let is_accessed = |after: usize| matches!(tokens.mark(after), b'.' | b'[');
                let is_address_accessed = [2, 1].map(|distance| tokens.before(token, distance)) == ["(", "&"]
                    && !tokens.is_name(token - 3)
                    && tokens.closing(token - 2).is_some_and(|close| is_accessed(close + 1));
                if is_address_accessed || (is_accessed(token + 1) && self.is_pointer(function, mention)) {
                    self.uses(LanguageFeature::PointerCompositeAccess, at);
                }
                if self.options.lowering == Lowering::Off
                    && program.copying_let(token).and(program.handle_at(function, token)).is_some()
                {
                    self.uses(LanguageFeature::TextureAndSamplerLet, at);
                }
            }
        }
    }

    fn is_pointer(&self, function: Global, mention: &Mention) -> bool {
        let (program, tokens, token) = (self.program, self.tokens, mention.tokens.start);
        match mention.scope {
            Scope::Parameter(position) => program.handle_type(Holder::Parameter(function, position)) == "ptr",
            Scope::Copy(source) => {
                let copied = program.mentions_in(function).iter().find(|other| other.tokens.start == source);
                copied.is_some_and(|copied| self.is_pointer(function, copied))
            }
            Scope::Local => self
                .declaration_before(program[function].tokens.start..token, tokens.get(token))
                .and_then(|keyword| tokens.find_outer(keyword, b"=;"))
                .is_some_and(|equals| [0, 1].map(|ahead| tokens.get(equals + ahead)) == ["=", "&"]),
            Scope::Outer => false,
        }
    }

    fn uses(&mut self, feature: LanguageFeature, at: Option<usize>) {
        if !self.profile.language_features.contains(&feature) {
            let problem = format!("uses the language feature `{}`, which this device lacks", feature.name());
            let violation = Violation::new(Rule::LanguageFeature, &self.subject, problem);
            let help = match feature {
                LanguageFeature::PointerCompositeAccess => "write `(*pointer).member`",
                LanguageFeature::UnrestrictedPointerParameters => "pass a pointer to a whole variable",
                _ => Rule::LanguageFeature.remedy(),
            };
            self.report(at, Err(violation.with_help(help)));
        }
    }
}
