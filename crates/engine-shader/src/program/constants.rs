//! Evaluates the constant expressions that say where resources are, and how large they and workgroups are.

use std::ops::Range;

use super::{Global, Program};
use crate::syntax::{Kind, Problem};

/// The value that a pipeline gives to an `override`, by its name or its `@id`.
pub(crate) type Overrides<'o> = &'o dyn Fn(&str) -> Option<f64>;

pub(super) const NO_OVERRIDES: fn(&str) -> Option<f64> = |_| None;

/// The binary operators, from the loosest to the tightest. WGSL has no expression for which a finer order would matter.
const OPERATORS: [&[&str]; 6] = [
    &["&&", "||"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["&", "|", "^"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

const COMPARISONS: usize = 1;

/// The kind of a number. An operation's result has the greatest of its operands'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Number {
    /// A boolean is 0 or 1.
    Integer,
    AbstractFloat,
    F32,
}

impl Number {
    fn rounded(self, number: f64) -> f64 {
        match self {
            Self::Integer => number.trunc(),
            Self::AbstractFloat => number,
            Self::F32 => f64::from(number as f32),
        }
    }

    fn of_all(values: &[Value]) -> Self {
        values.iter().map(|value| value.kind).max().unwrap_or(Self::Integer)
    }
}

/// A scalar or a vector.
#[derive(Clone)]
struct Value {
    parts: Vec<f64>,
    kind: Number,
}

impl Value {
    fn integer(number: f64) -> Self {
        Self { parts: vec![number], kind: Number::Integer }
    }

    /// Applies a function to the components of some values, of which a scalar stands for any vector.
    fn zip(values: &[Self], apply: impl Fn(&[f64]) -> Option<f64>) -> Option<Self> {
        let kind = Number::of_all(values);
        let part = |index: usize| {
            let operands = Vec::from_iter(
                values.iter().map(|value| kind.rounded(value.parts[index % value.parts.len()])),
            );
            apply(&operands).map(|number| kind.rounded(number))
        };
        let parts =
            (0..values.iter().map(|value| value.parts.len()).max()?).map(part).collect::<Option<_>>()?;
        Some(Self { parts, kind })
    }

    /// Converts to the scalar type that a name ends in, as `f32`, `vec2u` or `i32` does.
    fn converted(self, ty: &str) -> Self {
        let kind = match ty {
            "u32" | "i32" | "bool" => Number::Integer,
            _ if ty.ends_with(['u', 'i']) => Number::Integer,
            _ if ty.starts_with('f') || ty.ends_with(['f', 'h']) => Number::F32,
            _ => self.kind,
        };
        Self { parts: self.parts.into_iter().map(|part| kind.rounded(part)).collect(), kind }
    }
}

fn operate(operator: &str, a: f64, b: f64) -> f64 {
    let bits = |operation: fn(i64, i64) -> i64| operation(a as i64, b as i64) as f64;
    match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a - b * (a / b).trunc(),
        "<<" => bits(|a, b| a.wrapping_shl(b as u32)),
        ">>" => bits(|a, b| a.wrapping_shr(b as u32)),
        "&" | "&&" => bits(|a, b| a & b),
        "|" | "||" => bits(|a, b| a | b),
        "^" => bits(|a, b| a ^ b),
        "!=" => f64::from(a != b),
        _ => f64::from(
            (operator.contains('<') && a < b)
                || (operator.contains('>') && a > b)
                || (operator.contains('=') && a == b),
        ),
    }
}

fn call(function: &str, operands: &[f64]) -> Option<f64> {
    Some(match (function, operands) {
        ("abs", [x]) => x.abs(),
        ("ceil", [x]) => x.ceil(),
        ("floor", [x]) => x.floor(),
        ("round", [x]) => x.round_ties_even(),
        ("sqrt", [x]) => x.sqrt(),
        ("min", [a, b]) => a.min(*b),
        ("max", [a, b]) => a.max(*b),
        ("clamp", [x, low, high]) => x.max(*low).min(*high),
        ("select", &[no, yes, choice]) => {
            if choice == 0.0 {
                no
            } else {
                yes
            }
        }
        _ => return None,
    })
}

/// A decimal or hexadecimal literal with no exponent.
fn literal(text: &str) -> Option<Value> {
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        return Some(Value::integer(
            u64::from_str_radix(digits.trim_end_matches(['u', 'i']), 16).ok()? as f64
        ));
    }
    let digits = text.trim_end_matches(['u', 'i', 'f', 'h']);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let number = [whole, fraction].concat().parse::<u64>().ok()? as f64
        / 10_u64.checked_pow(fraction.len() as u32)? as f64;
    let kind = match text {
        _ if text.ends_with(['f', 'h']) => Number::F32,
        _ if text.contains('.') => Number::AbstractFloat,
        _ => Number::Integer,
    };
    Some(Value { parts: vec![kind.rounded(number)], kind })
}

struct Parser<'p> {
    program: &'p Program<'p>,
    overrides: Overrides<'p>,
    /// The tokens that are left.
    rest: Range<usize>,
}

impl Program<'_> {
    pub(crate) fn integer(&self, expression: Range<usize>, overrides: Overrides) -> Result<u32, Problem> {
        Ok(self.evaluate(expression, overrides)?.parts[0] as u32)
    }

    /// The components of a constant expression of integers.
    pub(crate) fn integers(&self, expression: Range<usize>) -> Option<Vec<f64>> {
        let value = self.evaluate(expression, &NO_OVERRIDES).ok()?;
        (value.kind == Number::Integer).then_some(value.parts)
    }

    fn evaluate(&self, expression: Range<usize>, overrides: Overrides) -> Result<Value, Problem> {
        let mut parser = Parser { program: self, overrides, rest: expression };
        let value = parser.binary(0)?;
        if parser.rest.is_empty() { Ok(value) } else { Err(parser.unknown(parser.rest.start)) }
    }
}

impl Parser<'_> {
    fn unknown(&self, token: usize) -> Problem {
        let message = "the engine cannot evaluate this size or index: write it with numbers, constants, vectors, operators but `~`, \
            conversions, `abs`, `ceil`, `clamp`, `floor`, `max`, `min`, `round`, `select` and `sqrt`";
        self.program.tokens.problem(token, message)
    }

    /// The next operator, if it is of a level.
    fn operator(&self, level: usize) -> Option<&'static str> {
        let tokens = &self.program.tokens;
        let ahead = &tokens.text()[tokens.span(self.rest.clone().next()?).start..];
        let found = OPERATORS.into_iter().flatten().filter(|operator| ahead.starts_with(**operator));
        found
            .max_by_key(|operator| operator.len())
            .copied()
            .filter(|operator| OPERATORS[level].contains(operator))
    }

    fn binary(&mut self, level: usize) -> Result<Value, Problem> {
        if level == OPERATORS.len() {
            return self.program.nested(&self.rest.clone(), || self.unary());
        }
        let mut value = self.binary(level + 1)?;
        while let Some(operator) = self.operator(level) {
            let at = self.rest.start;
            self.rest.start += operator.len();
            let operands = [value, self.binary(level + 1)?];
            value = Value::zip(&operands, |pair| Some(operate(operator, pair[0], pair[1])))
                .ok_or_else(|| self.unknown(at))?;
            if level == COMPARISONS {
                value.kind = Number::Integer;
            }
        }
        Ok(value)
    }

    fn unary(&mut self) -> Result<Value, Problem> {
        let (tokens, at) = (&self.program.tokens, self.rest.start);
        if let mark @ (b'-' | b'!') = tokens.mark(at) {
            self.rest.start += 1;
            let negate = |operand: &[f64]| Some(if mark == b'-' { -operand[0] } else { 1.0 - operand[0] });
            return Value::zip(&[self.binary(OPERATORS.len())?], negate).ok_or_else(|| self.unknown(at));
        }
        let mut value = self.primary()?.ok_or_else(|| self.unknown(at))?;
        while !self.rest.is_empty() {
            let next = self.rest.start;
            let components = match tokens.mark(next) {
                b'.' => {
                    self.rest.start += 2;
                    tokens
                        .get(next + 1)
                        .chars()
                        .map(|letter| "xyzw".find(letter).or("rgba".find(letter)))
                        .collect()
                }
                b'[' => {
                    self.arguments()?.iter().map(|index| Some(index.parts[0] as usize)).collect::<Vec<_>>()
                }
                _ => break,
            };
            let parts: Option<Vec<_>> =
                components.into_iter().map(|index| value.parts.get(index?).copied()).collect();
            value.parts = parts.filter(|parts| !parts.is_empty()).ok_or_else(|| self.unknown(next))?;
        }
        Ok(value)
    }

    /// The values in the brackets that come next.
    fn arguments(&mut self) -> Result<Vec<Value>, Problem> {
        let (tokens, open) = (&self.program.tokens, self.rest.start);
        let close = tokens.closing(open).ok_or_else(|| self.unknown(open))?;
        self.rest.start = close + 1;
        tokens
            .split(open + 1..close)
            .into_iter()
            .map(|item| self.program.evaluate(item, self.overrides))
            .collect()
    }

    fn primary(&mut self) -> Result<Option<Value>, Problem> {
        let (program, tokens, at) = (self.program, &self.program.tokens, self.rest.start);
        if tokens.mark(at) == b'(' {
            return Ok(self.arguments()?.pop());
        }
        self.rest.start += 1;
        if !tokens.is_name(at) {
            // A number's point and fraction are tokens of their own.
            let goes_on = |index| {
                tokens.span(index).start == tokens.span(index - 1).end
                    && (tokens.mark(index) == b'.' || tokens.mark(index).is_ascii_alphanumeric())
            };
            while !self.rest.is_empty() && goes_on(self.rest.start) {
                self.rest.start += 1;
            }
            return Ok(literal(&tokens.text()[tokens.span(at).start..tokens.span(self.rest.start - 1).end]));
        }
        match (
            program.named(tokens.get(at)).filter(|&global| program[global].kind != Kind::Alias),
            tokens.get(at),
        ) {
            (Some(global), _) => self.constant(global),
            (None, word @ ("true" | "false")) => Ok(Some(Value::integer(f64::from(word == "true")))),
            (None, _) => {
                self.rest.start = tokens.find_outer(at, b"(").unwrap_or(at);
                let (named, arguments) = (program.named_type(at..self.rest.start)?, self.arguments()?);
                let scalar = named.arguments.first().map_or(named.word, |scalar| tokens.get(scalar.start));
                let value = match (named.word, named.word.strip_prefix("vec")) {
                    ("u32" | "i32" | "f32" | "f16", _) => arguments.first().cloned(),
                    (_, Some(size)) => vector(size, &arguments),
                    (function, None) => {
                        return Ok(Value::zip(&arguments, |operands| call(function, operands)));
                    }
                };
                Ok(value.map(|value| value.converted(scalar)))
            }
        }
    }

    fn constant(&self, global: Global) -> Result<Option<Value>, Problem> {
        let (program, declaration) = (self.program, &self.program[global]);
        let given = match declaration.kind {
            Kind::Override => {
                let id = program.integer_attribute(declaration.tokens.start, "id")?.map(|id| id.to_string());
                (self.overrides)(id.as_deref().unwrap_or(declaration.name))
            }
            Kind::Const => None,
            _ => return Ok(None),
        };
        let written = declaration.value(&program.tokens).map(|value| program.evaluate(value, self.overrides));
        let value = match (given, written) {
            (Some(number), written) => Value {
                parts: vec![number],
                kind: written.and_then(Result::ok).map_or(Number::AbstractFloat, |value| value.kind),
            },
            (None, Some(written)) => written?,
            // With no pipeline to give it a value, an override counts as 1, its smallest size.
            (None, None) => Value::integer(1.0),
        };
        let ty = declaration.written_type(&program.tokens);
        Ok(Some(if ty.is_empty() { value } else { value.converted(program.named_type(ty)?.word) }))
    }
}

/// `vecN(…)`, where `size` starts with the N.
fn vector(size: &str, arguments: &[Value]) -> Option<Value> {
    let size = size.chars().next()?.to_digit(5).filter(|&size| size > 1)? as usize;
    let given = arguments.iter().flat_map(|value| &value.parts).copied();
    let parts = Vec::from_iter(given.cycle().chain(std::iter::repeat(0.0)).take(size));
    Some(Value { parts, kind: Number::of_all(arguments) })
}
