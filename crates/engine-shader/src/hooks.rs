//! Finds the functions of a game's file that the engine calls, and refuses one that is misnamed or has other types.

use crate::{
    Shader, ShaderError,
    link::invalid,
    syntax::{Declaration, Kind, Tokens},
};

/// A function that a game may define, with the names of its types.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Hook {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    pub result: &'static str,
}

impl std::fmt::Display for Hook {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`fn {}({}) -> {}`", self.name, self.parameters.join(", "), self.result)
    }
}

/// The last word of each parameter's type, and then of the result's.
fn types_of<'t>(function: &Declaration, tokens: &Tokens<'t>) -> Vec<&'t str> {
    let body = tokens.find_outer(function.name_at, b"{").unwrap_or(function.tokens.end);
    let ends = function.fields(tokens).into_iter().map(|parameter| parameter.ty.end).chain([body]);
    ends.map(|end| tokens.before(end, 1)).collect()
}

impl Hook {
    fn types(&self) -> impl Iterator<Item = &'static str> {
        self.parameters.iter().copied().chain([self.result])
    }
}

impl Shader {
    /// Which of some hooks the shader's own text defines. It must define one, and nothing that only looks like one.
    #[doc(hidden)]
    pub fn hooks<const N: usize>(&self, known: [Hook; N]) -> Result<[bool; N], ShaderError> {
        let (tokens, mut defined) = (Tokens::new(self.text()), [false; N]);
        let refuse = |token, message| invalid(self.name(), self.text(), tokens.problem(token, message));
        tokens.check_brackets().map_err(|problem| invalid(self.name(), self.text(), problem))?;
        // Any other word may be an alias of the right type, which is left to the compiler.
        let is_plain_type =
            |word| word == ")" || known.iter().flat_map(Hook::types).any(|known| known == word);
        for function in tokens.declarations().filter(|found| found.kind == Kind::Function) {
            let (name, types) = (function.name, types_of(&function, &tokens));
            if let Some(index) = known.iter().position(|hook| hook.name == name) {
                let (hook, mut pairs) = (known[index], types.iter().zip(known[index].types()));
                if types.len() != hook.types().count()
                    || pairs.any(|(&own, due)| own != due && is_plain_type(own))
                {
                    return Err(refuse(function.name_at, format!("`{name}` must have the types of {hook}")));
                }
                defined[index] = true;
            } else if let Some(alike) = known.iter().find(|hook| hook.types().eq(types.iter().copied()))
                && tokens.indices().filter(|&index| tokens.get(index) == name).count() == 1
            {
                let problem =
                    format!("nothing calls `{name}`, which is no hook; did you mean `{}`?", alike.name);
                return Err(refuse(function.name_at, problem));
            }
        }
        if defined.contains(&true) {
            return Ok(defined);
        }
        let message = format!("it defines none of {}", known.map(|hook| hook.to_string()).join(", "));
        Err(ShaderError::Invalid { file: self.name().to_owned(), location: None, message })
    }
}
