//! Checks the grammar in which naga is more lenient than WGSL.

use std::ops::Range;

use engine_compat::Rule;

use super::Checker;
use crate::{
    program::Global,
    syntax::{Kind, Scope, Tokens},
};

/// Tint's limit is 127 statements, of which an `if` and its block are two. Its parser also recurses for each parenthesis.
const MAX_NESTING: usize = 120;

/// Tint's limit is 512 levels, and a chain of operators is as deep as it is long.
const MAX_OPERATORS: usize = 500;

/// Each is listed before those that it starts with.
const OPERATORS: [&str; 18] =
    ["&&", "||", "<<", ">>", "<=", ">=", "==", "!=", "&", "|", "^", "<", ">", "+", "-", "*", "/", "%"];

/// The words after which an expression starts.
const KEYWORDS: [&str; 7] = ["return", "if", "while", "switch", "case", "const_assert", "else"];

/// How tightly an operator binds, in the classes that WGSL's grammar tells apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Logical,
    Comparison,
    Shift,
    Arithmetic,
    Bitwise,
}

fn class_of(operator: &str) -> Class {
    match operator {
        "&&" | "||" => Class::Logical,
        "&" | "|" | "^" => Class::Bitwise,
        "<<" | ">>" => Class::Shift,
        "+" | "-" | "*" | "/" | "%" => Class::Arithmetic,
        _ => Class::Comparison,
    }
}

/// The earlier operator of an expression that another cannot follow without parentheses.
fn clash<'o>(earlier: &[&'o str], operator: &str) -> Option<&'o str> {
    let class = class_of(operator);
    // The operators back to the nearest that binds more loosely than a class.
    let within = |class| earlier.iter().rev().copied().take_while(move |&other| class_of(other) >= class);
    let &last = earlier.last()?;
    match class {
        _ if class == Class::Bitwise || class_of(last) == Class::Bitwise => {
            Some(last).filter(|&last| last != operator)
        }
        Class::Logical => within(class).find(|&other| class_of(other) == class && other != operator),
        Class::Comparison => within(class).find(|&other| class_of(other) == class),
        Class::Shift => within(class).next(),
        _ => Some(last).filter(|&last| class_of(last) == Class::Shift),
    }
}

/// The number that starts at a token. Its point and its exponent's sign are tokens of their own.
fn number_at<'t>(tokens: &Tokens<'t>, token: usize) -> Option<&'t str> {
    let text = &tokens.text()[tokens.span(token).start..];
    let bytes = text.as_bytes();
    matches!(bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]).then_some(())?;
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let goes_on = |&at: &usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    Some(&text[..(0..bytes.len()).take_while(goes_on).count()])
}

impl Checker<'_> {
    pub(super) fn grammar(&mut self, global: Global) {
        let (tokens, all) = (self.tokens, self.program[global].tokens.clone());
        self.operators(all.clone(), 0);
        for token in all.clone() {
            match tokens.get(token) {
                "let" | "var" => _ = self.default_integer(token),
                "case" => self.case_values(global, token),
                "continuing" => _ = self.skipped_declarations(all.start, token),
                _ => {}
            }
        }
        if let Some(at) = tokens.text().find('\0') {
            self.forbid(Rule::Validity, Some(at), "has a null character");
        }
    }

    /// Checks the expressions within one pair of brackets, and then those in the brackets that they hold.
    fn operators(&mut self, within: Range<usize>, depth: usize) {
        let tokens = self.tokens;
        if depth > MAX_NESTING {
            return self.forbid_token(Rule::Complexity, within.start, "nests too deeply");
        }
        let (mut token, mut chain, mut follows_operand, mut else_ifs) = (within.start, Vec::new(), false, 0);
        while token < within.end {
            let (word, start) = (tokens.get(token), tokens.span(token).start);
            let mut next = token + 1;
            let operator = OPERATORS
                .into_iter()
                .find(|operator| follows_operand && tokens.text()[start..].starts_with(operator));
            if let Some(number) = number_at(tokens, token) {
                self.largest_float(token, number);
                (next, follows_operand) = (tokens.at(start + number.len()), true);
            } else if let Some(close) = tokens.closing(token) {
                let is_block = word == "{";
                self.operators(next..close, depth + if is_block { 2 + else_ifs } else { 1 });
                (next, follows_operand) = (close + 1, !is_block);
                chain.truncate(if is_block { 0 } else { chain.len() });
                else_ifs =
                    if is_block && tokens.get(next) != "else" { 0 } else { else_ifs + usize::from(is_block) };
            } else if tokens.is_name(token) {
                let is_declared =
                    matches!(tokens.before(token, 1), ".") || self.program.named(word).is_some();
                next = tokens.after_template_list(token).filter(|_| !is_declared).unwrap_or(next);
                follows_operand = !KEYWORDS.contains(&word);
            } else if let Some(operator) = operator {
                next = token + operator.len();
                let rest = &tokens.text()[start..];
                if rest[operator.len()..].starts_with('=')
                    || ["->", "++", "--"].iter().any(|mark| rest.starts_with(mark))
                {
                    chain.clear();
                } else if let Some(other) = clash(&chain, operator) {
                    self.forbid_token(
                        Rule::Precedence,
                        token,
                        format_args!("mixes `{other}` and `{operator}` without parentheses"),
                    );
                    chain.clear();
                } else if chain.len() + depth == MAX_OPERATORS {
                    self.forbid_token(Rule::Complexity, token, "has too long a chain of operators");
                    chain.clear();
                } else {
                    chain.push(operator);
                }
                follows_operand = false;
            } else {
                chain.truncate(if matches!(word, "," | ";" | "=" | ":") { 0 } else { chain.len() });
                follows_operand = false;
            }
            token = next;
        }
    }

    /// naga rounds a number that is just above the largest `f32` down to it.
    fn largest_float(&mut self, token: usize, number: &str) {
        let is_near = |&value: &f64| value > f32::MAX.into() && (value as f32).is_finite();
        if number.contains(['e', 'E']) && number.trim_end_matches('f').parse().ok().filter(is_near).is_some()
        {
            self.forbid_token(
                Rule::Constant,
                token,
                format_args!("has {number}, which is above the largest f32"),
            );
        }
    }

    /// naga wraps an abstract integer around where it becomes an `i32` by default.
    fn default_integer(&mut self, keyword: usize) -> Option<()> {
        let (tokens, name) = (self.tokens, self.tokens.declared_name(keyword));
        let value = (tokens.get(name + 1) == "=").then_some(name + 2..tokens.find_outer(name, b";")?)?;
        let numbers = self.is_abstract(value.clone()).then(|| self.program.integers(value))??;
        let number =
            numbers.into_iter().find(|number| !(i32::MIN.into()..=i32::MAX.into()).contains(number))?;
        let problem =
            format!("gives `{}` the value {number}, which is no i32: add the suffix `u`", tokens.get(name));
        self.forbid_token(Rule::Constant, name, problem);
        Some(())
    }

    /// Whether an expression has only numbers with no suffix, and constants of them. A shift's amount does not count.
    fn is_abstract(&self, mut expression: Range<usize>) -> bool {
        let (program, tokens) = (self.program, self.tokens);
        expression.all(|token| match program.named(tokens.get(token)).map(|global| &program[global]) {
            Some(constant) => {
                constant.kind == Kind::Const
                    && tokens.get(constant.name_at + 1) == "="
                    && constant.tokens.end <= token
                    && constant.value(tokens).is_some_and(|value| self.is_abstract(value))
            }
            None if tokens.is_name(token) => matches!(tokens.get(token), "vec2" | "vec3" | "vec4"),
            None => !tokens.get(token).ends_with(['u', 'i']) || matches!(tokens.before(token, 1), "<" | ">"),
        })
    }

    /// naga takes a `let` of a constant for a constant.
    fn case_values(&mut self, function: Global, keyword: usize) {
        let (tokens, first) = (self.tokens, self.program[function].tokens.start);
        let values = keyword..tokens.find_outer(keyword, b"{").unwrap_or(keyword);
        let mentions =
            self.program.mentions_in(function).iter().filter(|mention| mention.scope != Scope::Outer);
        for token in mentions.map(|mention| mention.tokens.start).filter(|token| values.contains(token)) {
            let name = tokens.get(token);
            if self.declaration_before(first..token, name).is_some_and(|keyword| tokens.get(keyword) == "let")
            {
                self.forbid_token(
                    Rule::Validity,
                    token,
                    format_args!("has the case `{name}`, which must be a `const`"),
                );
            }
        }
    }

    /// The keyword of the last local declaration of a name that is in scope at the end of some tokens.
    pub(super) fn declaration_before(&self, within: Range<usize>, name: &str) -> Option<usize> {
        let (tokens, mut token, mut found) = (self.tokens, within.start, None);
        while token < within.end {
            if matches!(tokens.get(token), "let" | "var" | "const")
                && tokens.get(tokens.declared_name(token)) == name
            {
                found = Some(token);
            }
            let ended_block =
                tokens.closing(token).filter(|&close| tokens.mark(token) == b'{' && close < within.end);
            token = ended_block.unwrap_or(token) + 1;
        }
        found
    }

    fn skipped_declarations(&mut self, first: usize, continuing: usize) -> Option<()> {
        let tokens = self.tokens;
        let body = (first..continuing)
            .rfind(|&open| tokens.closing(open).is_some_and(|close| close > continuing))?;
        let mut jump = body;
        while jump < continuing && tokens.get(jump) != "continue" {
            let is_loop = matches!(tokens.get(jump), "loop" | "for" | "while");
            jump = if is_loop { tokens.closing(tokens.find_outer(jump, b"{")?)? } else { jump } + 1;
        }
        let used = (continuing..tokens.closing(continuing + 1)?).find(|&token| {
            let name = tokens.get(token);
            tokens.is_name(token)
                && tokens.before(token, 1) != "."
                && self
                    .declaration_before(body..token, name)
                    .is_some_and(|keyword| (jump..continuing).contains(&keyword))
        })?;
        let problem = format!("has a `continue` that skips the declaration of `{}`", tokens.get(used));
        self.forbid_token(Rule::ControlFlow, jump, problem);
        Some(())
    }
}
