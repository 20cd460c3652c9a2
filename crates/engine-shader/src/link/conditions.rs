//! Applies `@if`, `@elif` and `@else`, which can stand before a declaration, a member, a parameter, a statement or a clause.

use std::ops::Range;

use crate::syntax::{Problem, Tokens};

/// How deep a condition's parentheses may nest.
const MAX_DEPTH: usize = 64;

/// Says whether a flag is set.
pub(super) type IsSet<'f> = &'f dyn Fn(&str) -> bool;

/// The tokens that the flags leave, without the conditions themselves.
pub(super) fn apply<'t>(tokens: Tokens<'t>, is_set: IsSet) -> Result<Tokens<'t>, Problem> {
    let (mut dropped, mut chains) = (Vec::new(), Vec::<Chain>::new());
    let mut next = 0;
    while let Some(start) = (next..tokens.indices().end).find(|&index| tokens.mark(index) == b'@') {
        next = tokens.after_attributes(start);
        let is_condition = |&at: &usize| matches!(tokens.get(at + 1), "if" | "elif" | "else");
        let Some(at) = tokens.attributes(start).find(is_condition) else { continue };
        let (keyword, after) = (tokens.get(at + 1), tokens.after_attribute(at));
        if let Some(second) = tokens.attributes(after).find(is_condition) {
            return Err(tokens.problem(second, "two conditions cannot stand together: join them with `&&`"));
        }
        while chains.pop_if(|chain| chain.end < start).is_some() {}
        let was_taken = match (keyword, chains.pop_if(|chain| chain.end == start)) {
            ("if", _) => false,
            (_, Some(chain)) => chain.is_taken,
            (_, None) => return Err(tokens.problem(at, format!("this `@{keyword}` follows no `@if`"))),
        };
        let malformed = || tokens.problem(at, "a condition has only flags, `!`, `&&`, `||` and parentheses");
        let holds = keyword == "else"
            || Condition { tokens: &tokens, is_set }.operand(at + 2..after, 0).ok_or_else(malformed)?;
        let end =
            node_end(&tokens, next).ok_or_else(|| tokens.problem(at, "this condition guards nothing"))?;
        chains.extend((keyword != "else").then_some(Chain { end, is_taken: was_taken || holds }));
        if holds && !was_taken {
            dropped.push(at..after);
        } else {
            dropped.push(start..end);
            next = end;
        }
    }
    Ok(tokens.without(&dropped))
}

/// An `@if` and the `@elif`s after it so far.
struct Chain {
    /// The token after its last node, where it may go on.
    end: usize,
    is_taken: bool,
}

/// The token after the node that starts at `first`, past its attributes.
fn node_end(tokens: &Tokens, first: usize) -> Option<usize> {
    let after_block = |from| Some(tokens.closing(tokens.find_outer(from, b"{")?)? + 1);
    match tokens.get(first) {
        "if" => {
            let mut end = after_block(first)?;
            while tokens.get(end) == "else" {
                end = after_block(end)?;
            }
            Some(end)
        }
        "fn" | "struct" => after_block(first).map(|end| end + usize::from(tokens.mark(end) == b';')),
        "{" | "for" | "while" | "loop" | "continuing" | "switch" | "case" | "default" => after_block(first),
        "}" | ")" => None,
        _ if tokens.mark(first + 1) == b':' && !tokens.is_path_separator(first + 1) => {
            tokens.find_outer(first, b",)}").map(|stop| stop + usize::from(tokens.mark(stop) == b','))
        }
        _ => tokens.find_outer(first, b";").map(|stop| stop + 1),
    }
}

struct Condition<'c> {
    tokens: &'c Tokens<'c>,
    is_set: IsSet<'c>,
}

impl Condition<'_> {
    /// Operands that are joined by `&&` and `||`.
    fn expression(&self, within: Range<usize>, depth: usize) -> Option<bool> {
        let (mut any, mut all, mut start) = (false, true, within.start);
        loop {
            let stop = self.tokens.find_outer(start, b"&|)")?;
            all &= self.operand(start..stop, depth)?;
            if stop == within.end {
                return Some(any || all);
            }
            match [stop, stop + 1].map(|index| self.tokens.mark(index)) {
                [b'&', b'&'] => {}
                [b'|', b'|'] => (any, all) = (any || all, true),
                _ => return None,
            }
            start = stop + 2;
        }
    }

    fn operand(&self, within: Range<usize>, depth: usize) -> Option<bool> {
        let first = within.clone().find(|&index| self.tokens.mark(index) != b'!')?;
        let (last, is_negated) = (within.end - 1, (first - within.start) % 2 == 1);
        let value = match self.tokens.get(first) {
            "(" if self.tokens.closing(first) == Some(last) && depth < MAX_DEPTH => {
                self.expression(first + 1..last, depth + 1)?
            }
            flag if first == last && self.tokens.is_name(first) => flag == "true" || (self.is_set)(flag),
            _ => return None,
        };
        Some(value != is_negated)
    }
}
