//! Writes random statements. Each value is folded into `hash`, so that a wrong one shows.

use super::{
    generate::{Variable, Writer},
    types::{Kind, Type},
};

const DEPTH: u32 = 2;

/// What encloses a statement.
#[derive(Clone, Copy)]
pub(super) struct Context<'c> {
    pub(super) nesting: u32,
    pub(super) is_in_loop: bool,
    /// What `return` gives, unless it may not be used.
    pub(super) result: Option<&'c Option<Type>>,
}

/// Folds a value's numbers into `hash`.
pub(super) fn hashed(value: &str, ty: &Type) -> String {
    match *ty {
        Type::Vector(kind, size) => {
            let value = if kind == Kind::F32 {
                format!("{}({value} * 8.0)", Type::Vector(Kind::I32, size))
            } else {
                value.to_owned()
            };
            format!("fold(vec4u({}({value}){}));\n", Type::Vector(Kind::U32, size), ", 0u".repeat(4 - size))
        }
        _ => ty
            .parts()
            .iter()
            .enumerate()
            .map(|(index, part)| hashed(&(value.to_owned() + &ty.accessor(index)), part))
            .collect(),
    }
}

impl Writer {
    fn scalar(&mut self, kind: Kind) -> String {
        self.expression(&Type::Vector(kind, 1), DEPTH)
    }

    pub(super) fn statements(&mut self, count: usize, context: Context) -> String {
        (0..count).map(|_| self.statement(context)).collect()
    }

    fn block(&mut self, context: Context) -> String {
        let (outer, count) = (self.variables.len(), self.random.usize(1..3));
        let text = self.statements(count, Context { nesting: context.nesting + 1, ..context });
        self.variables.truncate(outer);
        text
    }

    pub(super) fn declare(&mut self, keyword: &str, ty: Type) -> String {
        let name = self.name("v");
        let value =
            if keyword == "const" { self.construct(&ty, None) } else { self.expression(&ty, DEPTH + 1) };
        let is_mutable = keyword == "var";
        let text = format!("{keyword} {name}: {ty} = {value};\n{}", hashed(&name, &ty));
        self.variables.push(Variable { name, ty, is_mutable, space: is_mutable.then_some("function") });
        text
    }

    fn assignment(&mut self) -> Option<String> {
        let ty = self.any_type();
        let (place, value) = (self.place(&ty, true)?, self.expression(&ty, DEPTH));
        let operator = match ty {
            Type::Vector(Kind::I32 | Kind::U32, _) => self.pick(&["=", "+=", "*=", "/=", "%=", "^=", "|="]),
            _ => "=",
        };
        Some(format!("{place} {operator} {value};\n"))
    }

    fn statement(&mut self, context: Context) -> String {
        let in_loop = Context { is_in_loop: true, ..context };
        let counter = self.name("n");
        match self.random.u32(..if context.nesting < 2 { 17 } else { 11 }) {
            0..4 => {
                let (keyword, ty) = (self.pick(&["let", "let", "var", "var", "const"]), self.any_type());
                self.declare(keyword, ty)
            }
            4..7 => self.assignment().unwrap_or_default(),
            7 | 8 => self.call(None, 1).map(|call| call + ";\n").unwrap_or_default(),
            9 if self.is_compute && self.random.bool() => {
                self.pick(&["workgroupBarrier();\n", "storageBarrier();\n"]).to_owned()
            }
            9 | 10 => {
                let jump = match context.result {
                    _ if context.is_in_loop && self.random.bool() => {
                        self.pick(&["break", "continue"]).to_owned()
                    }
                    Some(Some(ty)) => format!("return {}", self.expression(ty, 1)),
                    Some(None) => "return".to_owned(),
                    None => return String::new(),
                };
                format!("if {} {{ {jump}; }}\n", self.scalar(Kind::Bool))
            }
            11 | 12 => format!(
                "if {} {{\n{}}} else {{\n{}}}\n",
                self.scalar(Kind::Bool),
                self.block(context),
                self.block(context)
            ),
            13 => {
                let cases = self.pick(&[
                    ["case 0u", "case 1u, 2u", "default"],
                    ["default", "case 3u", "case 1u"],
                    ["case 2u, default", "case 0u", "case 1u"],
                ]);
                format!(
                    "switch {} % 4u {{\n{}}}\n",
                    self.scalar(Kind::U32),
                    cases.map(|case| format!("{case}: {{\n{}}}\n", self.block(context))).concat()
                )
            }
            14 => format!(
                "for (var {counter} = 0u; {counter} < {} % 3u; {counter}++) {{\n{}}}\n",
                self.pick(&["seed", "id", "2u"]),
                self.block(in_loop)
            ),
            15 => format!(
                "var {counter} = 0;\nwhile {counter} < 2 {{\n{counter} += 1;\nswitch id {{ default: {{\n{}}} }}\n}}\n",
                self.block(in_loop)
            ),
            _ => self.loop_with_continuing(&counter, in_loop),
        }
    }

    /// Its `continuing` uses what its body declares. Seldom it never ends, or a `continue` skips a declaration.
    fn loop_with_continuing(&mut self, counter: &str, context: Context) -> String {
        let (outer, ty) = (self.variables.len(), self.any_type());
        let (declaration, body) = (self.declare("let", ty), self.block(context));
        let kept =
            self.variables.last().map(|variable| hashed(&variable.name, &variable.ty)).unwrap_or_default();
        let continuing = self.block(Context { nesting: 2, is_in_loop: false, result: None });
        self.variables.truncate(outer);
        let (body, exit) = match self.random.u32(..40) {
            0 => (format!("if id == 1u {{ continue; }}\n{declaration}"), format!("break if {counter} > 1;")),
            1 => (declaration, String::new()),
            _ => (declaration + &body, format!("break if {counter} > 1;")),
        };
        format!(
            "var {counter} = 0;\nloop {{\n{body}continuing {{\n{counter}++;\n{kept}{continuing}{exit}\n}}\n}}\n"
        )
    }
}
