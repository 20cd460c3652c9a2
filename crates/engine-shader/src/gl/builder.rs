//! Copies a module, function by function, and lets a [`Rewrite`] change what it meets.
//!
//! naga's IR cannot be edited in place, since an expression must come after its operands.

use naga::{
    Block, EntryPoint, Expression, Function, Handle, LocalVariable, Module, Span, Statement, SwitchCase,
    Type, TypeInner, front::Typifier, proc::ResolveContext,
};

use crate::ir::{Value, for_each_input, for_each_operand, operands_of, result_of};

/// Which function is being rebuilt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Function(Handle<Function>),
    EntryPoint(naga::ShaderStage),
}

/// Each method gives `None` if it meets what a valid module cannot have.
pub(super) trait Rewrite {
    /// May change the new function's parameters, result and variables, which start as the old ones.
    fn begin(&mut self, _builder: &mut Builder) -> Option<()> {
        Some(())
    }

    /// Returns the new values that stand for an old one.
    fn expression(&mut self, builder: &mut Builder, old: Value) -> Option<Vec<Value>>;

    /// Returns whether it has written a statement, which is otherwise copied.
    fn statement(&mut self, _builder: &mut Builder, _old: &Statement) -> Option<bool> {
        Some(false)
    }

    /// Sets the new variables' initial values.
    fn end(&mut self, builder: &mut Builder) -> Option<()> {
        for (local, variable) in builder.old.local_variables.iter() {
            builder.new.local_variables[local].init = variable.init.and_then(|init| builder.only(init));
        }
        Some(())
    }
}

pub(super) struct Builder<'b> {
    pub(super) old_module: &'b Module,
    /// It starts with the old module's types, constants and variables, so their handles hold in both.
    pub(super) module: &'b mut Module,
    pub(super) owner: Owner,
    pub(super) old: &'b Function,
    pub(super) new: Function,
    types: Typifier,
    /// What stands for each old value.
    parts: Vec<Vec<Value>>,
    /// Whether each old value is known before the function runs, and so is made at its start.
    is_static: Vec<bool>,
    block: Block,
    /// How many of the new expressions need no more `Emit`.
    emitted: usize,
}

pub(super) fn rebuild(old: &Module, rewrite: &mut dyn Rewrite) -> Option<Module> {
    let mut module = Module {
        types: old.types.clone(),
        special_types: old.special_types.clone(),
        constants: old.constants.clone(),
        overrides: old.overrides.clone(),
        global_variables: old.global_variables.clone(),
        global_expressions: old.global_expressions.clone(),
        diagnostic_filters: old.diagnostic_filters.clone(),
        diagnostic_filter_leaf: old.diagnostic_filter_leaf,
        ..Module::default()
    };
    for (handle, function) in old.functions.iter() {
        let function = Builder::new(old, &mut module, Owner::Function(handle), function)?.finish(rewrite)?;
        module.functions.append(function, Span::UNDEFINED);
    }
    for entry in &old.entry_points {
        let function = Builder::new(old, &mut module, Owner::EntryPoint(entry.stage), &entry.function)?
            .finish(rewrite)?;
        module.entry_points.push(EntryPoint {
            function,
            name: entry.name.clone(),
            mesh_info: None,
            ..*entry
        });
    }
    Some(module)
}

impl<'b> Builder<'b> {
    fn new(old_module: &'b Module, module: &'b mut Module, owner: Owner, old: &'b Function) -> Option<Self> {
        let (mut types, mut is_static) = (Typifier::new(), Vec::<bool>::new());
        let context = ResolveContext::with_locals(old_module, &old.local_variables, &old.arguments);
        for (value, expression) in old.expressions.iter() {
            types.grow(value, &old.expressions, &context).ok()?;
            is_static.push(match expression {
                Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
                Expression::Derivative { .. } => false,
                _ => {
                    operands_of(expression)
                        .into_iter()
                        .map(|operand| is_static[operand.index()])
                        .reduce(|a, b| a && b)
                        == Some(true)
                }
            });
        }
        let new = Function {
            name: old.name.clone(),
            arguments: old.arguments.clone(),
            result: old.result.clone(),
            local_variables: old.local_variables.clone(),
            diagnostic_filter_leaf: old.diagnostic_filter_leaf,
            ..Function::default()
        };
        let parts = vec![Vec::new(); old.expressions.len()];
        Some(Self {
            old_module,
            module,
            owner,
            old,
            new,
            types,
            parts,
            is_static,
            block: Block::new(),
            emitted: 0,
        })
    }

    fn finish(mut self, rewrite: &mut dyn Rewrite) -> Option<Function> {
        rewrite.begin(&mut self)?;
        for (value, _) in self.old.expressions.iter() {
            if self.is_made_at_start(value) {
                self.parts[value.index()] = rewrite.expression(&mut self, value)?;
            }
        }
        self.statements(rewrite, &self.old.body)?;
        rewrite.end(&mut self)?;
        self.emit();
        Some(Function { body: self.block, ..self.new })
    }

    pub(super) fn is_made_at_start(&self, old: Value) -> bool {
        self.is_static[old.index()] || self.old.expressions[old].needs_pre_emit()
    }

    pub(super) fn type_of(&self, old: Value) -> TypeInner {
        self.types.get(old, &self.old_module.types).clone()
    }

    pub(super) fn type_handle_of(&mut self, old: Value) -> Handle<Type> {
        self.types.register_type(old, &mut self.module.types)
    }

    pub(super) fn add_type(&mut self, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    pub(super) fn add_local(&mut self, name: Option<String>, ty: Handle<Type>) -> Handle<LocalVariable> {
        self.new.local_variables.append(LocalVariable { name, ty, init: None }, Span::UNDEFINED)
    }

    pub(super) fn parts(&self, old: Value) -> Vec<Value> {
        self.parts[old.index()].clone()
    }

    pub(super) fn set_parts(&mut self, old: Value, parts: Vec<Value>) {
        self.parts[old.index()] = parts;
    }

    /// The one new value that stands for an old one.
    pub(super) fn only(&self, old: Value) -> Option<Value> {
        if let [only] = self.parts[old.index()][..] { Some(only) } else { None }
    }

    fn emit(&mut self) {
        if self.emitted < self.new.expressions.len() {
            self.block.push(Statement::Emit(self.new.expressions.range_from(self.emitted)), Span::UNDEFINED);
            self.emitted = self.new.expressions.len();
        }
    }

    /// Adds an expression that no `Emit` may cover.
    fn add_unemitted(&mut self, expression: Expression) -> Value {
        self.emit();
        self.emitted += 1;
        self.new.expressions.append(expression, Span::UNDEFINED)
    }

    pub(super) fn add(&mut self, expression: Expression) -> Value {
        if expression.needs_pre_emit() {
            return self.add_unemitted(expression);
        }
        self.new.expressions.append(expression, Span::UNDEFINED)
    }

    pub(super) fn add_statement(&mut self, statement: Statement) {
        self.emit();
        self.block.push(statement, Span::UNDEFINED);
    }

    /// An old expression, with new operands.
    pub(super) fn translated(&self, old: Value) -> Option<Expression> {
        let (mut expression, mut is_whole) = (self.old.expressions[old].clone(), true);
        for_each_operand(&mut expression, &mut |operand| self.translate(operand, &mut is_whole));
        is_whole.then_some(expression)
    }

    fn translate(&self, value: &mut Value, is_whole: &mut bool) {
        match self.only(*value) {
            Some(new) => *value = new,
            None => *is_whole = false,
        }
    }

    pub(super) fn copy(&mut self, old: Value) -> Option<Value> {
        Some(self.add(self.translated(old)?))
    }

    /// Has GLSL keep a new value in a variable.
    pub(super) fn name(&mut self, new: Value, name: &str) {
        if !self.new.expressions[new].needs_pre_emit() {
            self.new.named_expressions.entry(new).or_insert_with(|| name.to_owned());
        }
    }

    /// The block of what `write` adds.
    pub(super) fn nested(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<Block> {
        self.emit();
        let outer = std::mem::take(&mut self.block);
        write(self)?;
        self.emit();
        Some(std::mem::replace(&mut self.block, outer))
    }

    pub(super) fn statements(&mut self, rewrite: &mut dyn Rewrite, old: &Block) -> Option<()> {
        for statement in old {
            if !rewrite.statement(self, statement)? {
                self.copy_statement(rewrite, statement)?;
            }
        }
        Some(())
    }

    pub(super) fn copy_statement(&mut self, rewrite: &mut dyn Rewrite, old: &Statement) -> Option<()> {
        let mut block =
            |builder: &mut Self, old: &Block| builder.nested(|builder| builder.statements(rewrite, old));
        let mut statement = match *old {
            Statement::Emit(ref values) => {
                return values.clone().try_for_each(|value| self.define(rewrite, value));
            }
            Statement::Block(ref inner) => Statement::Block(block(self, inner)?),
            Statement::If { condition, ref accept, ref reject } => {
                Statement::If { condition, accept: block(self, accept)?, reject: block(self, reject)? }
            }
            Statement::Switch { selector, ref cases } => {
                let case = |case: &SwitchCase| Some(SwitchCase { body: block(self, &case.body)?, ..*case });
                Statement::Switch { selector, cases: cases.iter().map(case).collect::<Option<_>>()? }
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                Statement::Loop { body: block(self, body)?, continuing: block(self, continuing)?, break_if }
            }
            _ => old.clone(),
        };
        let mut is_whole = true;
        for_each_input(&mut statement, &mut |input| self.translate(input, &mut is_whole));
        if let Statement::Call { result: Some(result), .. }
        | Statement::Atomic { result: Some(result), .. }
        | Statement::WorkGroupUniformLoad { result, .. } = &mut statement
        {
            *result = self.add_unemitted(self.old.expressions[*result].clone());
        }
        result_of(old)
            .into_iter()
            .zip(result_of(&statement))
            .for_each(|(old, new)| self.set_parts(old, vec![new]));
        is_whole.then(|| self.add_statement(statement))
    }

    /// Adds a call with new arguments, and returns its result if the new function has one.
    pub(super) fn call(&mut self, function: Handle<Function>, arguments: Vec<Value>) -> Option<Value> {
        let has_result = self.module.functions[function].result.is_some();
        let result = has_result.then(|| self.add_unemitted(Expression::CallResult(function)));
        self.add_statement(Statement::Call { function, arguments, result });
        result
    }

    fn define(&mut self, rewrite: &mut dyn Rewrite, old: Value) -> Option<()> {
        if !self.is_made_at_start(old) {
            let first_new = self.new.expressions.len();
            let parts = rewrite.expression(self, old)?;
            if let Some(name) = self.old.named_expressions.get(&old) {
                parts.iter().filter(|part| part.index() >= first_new).for_each(|&part| self.name(part, name));
            }
            self.set_parts(old, parts);
        }
        Some(())
    }
}
