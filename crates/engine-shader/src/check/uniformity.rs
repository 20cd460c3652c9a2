//! WGSL's uniformity analysis, which naga leaves out.
//!
//! It runs each function on whether values can differ between invocations, once for each way in which that is called.

use engine_compat::Rule;
use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, FunctionArgument, Handle, ImageClass, Span,
    Statement, StorageAccess, TypeInner,
    diagnostic_filter::{FilterableTriggeringRule, Severity},
    valid::FunctionInfo,
};
use rustc_hash::FxHashMap;

use super::{Checker, Module, behaviors::Behavior, module::start_of};
use crate::{
    emit,
    ir::{Value, operands_of, root_of},
};

/// What can differ between invocations, at a place in a function.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Varies {
    /// Whether they are at this place.
    control: bool,
    /// What each parameter points to, and then each local variable.
    memory: Vec<bool>,
}

/// What holds at a place that either of two ways leads to. `None` is no way.
fn either(first: Option<Varies>, second: Option<Varies>) -> Option<Varies> {
    let (Some(first), Some(second)) = (&first, &second) else { return first.or(second) };
    let memory = first.memory.iter().zip(&second.memory).map(|(a, b)| *a || *b).collect();
    Some(Varies { control: first.control || second.control, memory })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Call {
    function: Handle<Function>,
    arguments: Vec<bool>,
    start: Varies,
}

#[derive(Clone, Default)]
struct Outcome {
    result: bool,
    end: Option<Varies>,
}

/// A call that needs all invocations, where not all may be.
#[derive(PartialEq)]
enum Finding {
    Barrier(Span),
    /// With the severity that the author chose, if any.
    Derivative(Span, Option<Severity>),
}

struct Analysis<'m> {
    module: &'m Module,
    known: FxHashMap<Call, Outcome>,
    findings: Vec<Finding>,
}

/// One run of a function.
struct Run<'a, 'm> {
    analysis: &'a mut Analysis<'m>,
    function: &'m Function,
    info: &'m FunctionInfo,
    values: Vec<bool>,
    outcome: Outcome,
    at_breaks: Option<Varies>,
    at_continues: Option<Varies>,
}

impl<'m> Analysis<'m> {
    fn run(
        &mut self,
        function: &'m Function,
        info: &'m FunctionInfo,
        arguments: &[bool],
        mut start: Varies,
    ) -> Outcome {
        start.memory.resize(arguments.len() + function.local_variables.len(), false);
        let is_varying = |(_, expression): (_, &Expression)| match *expression {
            Expression::FunctionArgument(position) => arguments[position as usize],
            _ => false,
        };
        let values = function.expressions.iter().map(is_varying).collect();
        let (outcome, at_breaks, at_continues) = Default::default();
        let mut run = Run { analysis: self, function, info, values, outcome, at_breaks, at_continues };
        let end = run.block(&function.body, Some(start));
        Outcome { end: either(run.outcome.end, end), ..run.outcome }
    }

    fn call(&mut self, call: Call) -> Outcome {
        if let Some(outcome) = self.known.get(&call) {
            return outcome.clone();
        }
        let (function, info) = (&self.module.ir.functions[call.function], &self.module.info[call.function]);
        let outcome = self.run(function, info, &call.arguments, call.start.clone());
        self.known.insert(call, outcome.clone());
        outcome
    }
}

impl Run<'_, '_> {
    fn varies(&self, value: Value, here: &Varies) -> bool {
        here.control || self.values[value.index()]
    }

    /// The index in [`Varies::memory`] of what a pointer points into. A module's variable has none.
    fn cell_of(&self, pointer: Value) -> Option<usize> {
        match *root_of(self.function, pointer) {
            Expression::FunctionArgument(position) => Some(position as usize),
            Expression::LocalVariable(local) => Some(self.function.arguments.len() + local.index()),
            _ => None,
        }
    }

    fn type_of(&self, value: Value) -> &TypeInner {
        self.info[value].ty.inner_with(&self.analysis.module.ir.types)
    }

    fn holds_varying(&self, pointer: Value, here: &Varies) -> bool {
        match self.type_of(pointer).pointer_space() {
            Some(AddressSpace::Function) => self.cell_of(pointer).is_some_and(|cell| here.memory[cell]),
            Some(AddressSpace::Storage { access }) => access.contains(StorageAccess::STORE),
            Some(AddressSpace::Uniform) | None => false,
            Some(_) => true,
        }
    }

    fn find(&mut self, finding: Finding) {
        if !self.analysis.findings.contains(&finding) {
            self.analysis.findings.push(finding);
        }
    }

    fn chosen_severity(&self) -> Option<Severity> {
        let filters = &self.analysis.module.ir.diagnostic_filters;
        std::iter::successors(self.function.diagnostic_filter_leaf, |&node| filters[node].parent)
            .map(|node| &filters[node].inner)
            .find(|filter| matches!(filter.triggering_rule, FilterableTriggeringRule::Standard(_)))
            .map(|filter| filter.new_severity)
    }

    fn evaluate(&mut self, value: Value, here: &Varies) {
        let expression = &self.function.expressions[value];
        let takes_derivative = match expression {
            Expression::ImageSample { level, .. } => level.implicit_derivatives(),
            _ => matches!(expression, Expression::Derivative { .. }),
        };
        if takes_derivative && here.control {
            self.find(Finding::Derivative(self.function.expressions.get_span(value), self.chosen_severity()));
        }
        let is_source = match *expression {
            Expression::Load { pointer } => self.holds_varying(pointer, here),
            Expression::ImageLoad { image, .. } => matches!(
                self.type_of(image),
                TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } if access.contains(StorageAccess::STORE)
            ),
            _ => takes_derivative,
        };
        self.values[value.index()] = is_source
            || here.control
            || operands_of(expression).into_iter().any(|operand| self.varies(operand, here));
    }

    fn block(&mut self, block: &Block, start: Option<Varies>) -> Option<Varies> {
        block.span_iter().try_fold(start?, |here, (statement, &span)| self.statement(statement, span, here))
    }

    /// Returns what holds after a statement, if control can get there.
    fn statement(&mut self, statement: &Statement, span: Span, mut here: Varies) -> Option<Varies> {
        let control = here.control;
        // Invocations meet again after a statement that none can jump out of.
        let meet = |end: Option<Varies>| {
            end.map(|end| {
                if end.control != control && Behavior::of(statement) == Behavior::NEXT {
                    Varies { control, ..end }
                } else {
                    end
                }
            })
        };
        match *statement {
            Statement::Emit(ref values) => values.clone().for_each(|value| self.evaluate(value, &here)),
            Statement::Block(ref inner) => return self.block(inner, Some(here)),
            Statement::If { condition, ref accept, ref reject } => {
                here.control = self.varies(condition, &here);
                return meet(either(self.block(accept, Some(here.clone())), self.block(reject, Some(here))));
            }
            Statement::Switch { selector, ref cases } => {
                here.control = self.varies(selector, &here);
                let outer = self.at_breaks.take();
                let bodies = cases.iter().filter(|case| !case.fall_through);
                let end =
                    bodies.fold(None, |end, case| either(end, self.block(&case.body, Some(here.clone()))));
                return meet(either(end, std::mem::replace(&mut self.at_breaks, outer)));
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return meet(self.repeat(body, continuing, break_if, here));
            }
            Statement::Break => self.at_breaks = either(self.at_breaks.take(), Some(here.clone())),
            Statement::Continue => self.at_continues = either(self.at_continues.take(), Some(here.clone())),
            Statement::Return { value } => {
                self.outcome.result |= value.is_some_and(|value| self.varies(value, &here));
                self.outcome.end = either(self.outcome.end.take(), Some(here.clone()));
            }
            Statement::Store { pointer, value } => {
                if let Some(cell) = self.cell_of(pointer) {
                    let is_part = !self.function.expressions[pointer].needs_pre_emit();
                    here.memory[cell] = self.varies(value, &here)
                        || self.varies(pointer, &here)
                        || (is_part && here.memory[cell]);
                }
            }
            Statement::Atomic { result: Some(result), .. } => self.values[result.index()] = true,
            Statement::ControlBarrier(_) if control => self.find(Finding::Barrier(span)),
            Statement::WorkGroupUniformLoad { pointer, .. } if self.varies(pointer, &here) => {
                self.find(Finding::Barrier(span))
            }
            Statement::Call { function, ref arguments, result } => {
                self.call(function, arguments, result, &mut here)
            }
            _ => {}
        }
        Some(here).filter(|_| {
            !matches!(statement, Statement::Break | Statement::Continue | Statement::Return { .. })
        })
    }

    /// Runs a loop until nothing more can differ at its start.
    fn repeat(
        &mut self,
        body: &Block,
        continuing: &Block,
        break_if: Option<Value>,
        mut start: Varies,
    ) -> Option<Varies> {
        let outer = (self.at_breaks.take(), self.at_continues.take());
        loop {
            let body_end = either(self.block(body, Some(start.clone())), self.at_continues.take());
            let mut end = self.block(continuing, body_end);
            if let Some((condition, end)) = break_if.zip(end.as_mut()) {
                end.control = self.varies(condition, end);
                self.at_breaks = either(self.at_breaks.take(), Some(end.clone()));
            }
            match either(Some(start.clone()), end) {
                Some(next) if next != start => start = next,
                _ => break,
            }
        }
        let at_breaks = self.at_breaks.take();
        (self.at_breaks, self.at_continues) = outer;
        at_breaks.map(|end| Varies { control: end.control || start.control, ..end })
    }

    fn call(
        &mut self,
        function: Handle<Function>,
        arguments: &[Value],
        result: Option<Value>,
        here: &mut Varies,
    ) {
        let memory = arguments.iter().map(|&argument| self.holds_varying(argument, here)).collect();
        let outcome = self.analysis.call(Call {
            function,
            arguments: arguments.iter().map(|&argument| self.varies(argument, here)).collect(),
            start: Varies { control: here.control, memory },
        });
        result.into_iter().for_each(|result| self.values[result.index()] = outcome.result);
        for (&argument, holds_varying) in
            arguments.iter().zip(outcome.end.into_iter().flat_map(|end| end.memory))
        {
            if let Some(cell) =
                self.cell_of(argument).filter(|_| self.type_of(argument).pointer_space().is_some())
            {
                let is_part = !self.function.expressions[argument].needs_pre_emit();
                // WGSL counts a call as a store through each pointer, even if the function makes none.
                here.memory[cell] =
                    holds_varying || self.varies(argument, here) || (is_part && here.memory[cell]);
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn uniformity(&mut self, entry: usize) {
        let module = self.variant.module;
        let naga::EntryPoint { function, stage, .. } = &module.ir.entry_points[entry];
        if *stage == naga::ShaderStage::Vertex {
            return;
        }
        let is_uniform = |binding: &Option<Binding>| {
            matches!(binding, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)))
        };
        let varies = |argument: &FunctionArgument| match &module.ir.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => !members.iter().all(|member| is_uniform(&member.binding)),
            _ => !is_uniform(&argument.binding),
        };
        let mut analysis = Analysis { module, known: FxHashMap::default(), findings: Vec::new() };
        let (arguments, start) = (
            Vec::from_iter(function.arguments.iter().map(varies)),
            Varies { control: false, memory: Vec::new() },
        );
        analysis.run(function, module.info.get_entry_point(entry), &arguments, start);
        for finding in analysis.findings {
            let (rule, span) = match finding {
                Finding::Derivative(span, None) if emit::allows_derivatives(self.program, self.options) => {
                    (Rule::DerivativeUniformity, span)
                }
                Finding::Barrier(span) | Finding::Derivative(span, None | Some(Severity::Error)) => {
                    (Rule::Uniformity, span)
                }
                Finding::Derivative(..) => continue,
            };
            let name = self.word_at(start_of(span));
            self.forbid(
                rule,
                start_of(span),
                format_args!("calls `{name}` where its invocations may differ"),
            );
        }
    }
}
