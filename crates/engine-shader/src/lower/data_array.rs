//! Lowers a `var<storage, read>` to a data texture, where a stage that reads it has too few storage buffers.
//!
//! Each access such as `items[i].pose` becomes a call that loads that type from a byte offset. Only the
//! punctuation around index expressions is replaced, so accesses can nest.

use engine_compat::{Limit, Profile};

use super::{Replacement, Rewrite, Splice, data_loader::Loaders};
use crate::{
    BindingRole, ShaderStage, VariantOptions,
    program::{Global, Program, Space, Type},
    syntax::{Kind, Tokens},
};

/// Lowers the read-only storage buffers that the options name, and those beyond a render stage's limit.
pub(super) fn rewrite(
    program: &Program,
    entries: &[Global],
    profile: &Profile,
    options: &VariantOptions,
) -> Rewrite {
    let (mut rewrite, mut tried) = (Rewrite::default(), Vec::new());
    // Returns whether a buffer is a data texture now.
    let mut lower = |buffer: Global, rewrite: &mut Rewrite| {
        if program.space_of(buffer) == Some(Space::Storage { read_only: true }) && !tried.contains(&buffer) {
            tried.push(buffer);
            lower_variable(program, buffer, profile, rewrite);
        }
        rewrite.replacements.contains_key(program[buffer].name)
    };
    for &entry in entries {
        let limit = match program.stage_of(entry) {
            Some(ShaderStage::Vertex) => Limit::StorageBuffersInVertexStage,
            Some(ShaderStage::Fragment) => Limit::StorageBuffersInFragmentStage,
            _ => continue,
        };
        let mut buffers = program.variables_of(entry);
        buffers.retain(|&variable| {
            let name = program[variable].name;
            let is_due = options.data_textures.contains(name) || rewrite.replacements.contains_key(name);
            matches!(program.space_of(variable), Some(Space::Storage { .. }))
                && !(is_due && lower(variable, &mut rewrite))
        });
        let excess = buffers.len().saturating_sub(profile.limit(limit) as usize);
        buffers.into_iter().rev().filter(|&buffer| lower(buffer, &mut rewrite)).take(excess).for_each(drop);
    }
    rewrite
}

/// Adds a buffer to the rewrite, unless it has a use that cannot be lowered.
fn lower_variable(
    program: &Program,
    variable: Global,
    profile: &Profile,
    rewrite: &mut Rewrite,
) -> Option<()> {
    let (name, ty) = (program[variable].name, program.type_of(variable).ok()?);
    let declaration = format!("var {name}: texture_2d_array<u32>");
    let splice = loaded(program, variable, &ty, declaration, Loaders::of_texture(name, profile))?;
    rewrite.splice.extend(splice);
    let replacement = Replacement {
        written_name: name.to_owned(),
        role: BindingRole::DataTexture,
        layout: Some(ty.layout()),
    };
    rewrite.replacements.insert(name.to_owned(), replacement);
    Some(())
}

/// Declares a uniform as plain words, and reads its values from them, unless it has a use that cannot be lowered.
pub(crate) fn unpacked_uniform(program: &Program, variable: Global, ty: &Type) -> Option<Splice> {
    let (name, size) = (program[variable].name, Some(ty.size()).filter(|size| size.is_multiple_of(16))?);
    let declaration = format!("var<uniform> {name}: array<vec4<u32>, {}>", size / 16);
    loaded(program, variable, ty, declaration, Loaders::of_uniform(name))
}

/// Gives a buffer another declaration, and has each of its uses call a loader.
fn loaded(
    program: &Program,
    variable: Global,
    ty: &Type,
    declaration: String,
    mut loaders: Loaders,
) -> Option<Splice> {
    let (tokens, mut splice) = (&program.tokens, Splice::default());
    let (first, last) = (program[variable].keyword, program[variable].tokens.end - 1);
    splice.replace(tokens.span(first).start..tokens.span(last).start, declaration);
    let mentions = program.all(Kind::Function).flat_map(|function| program.globals_in(function));
    for (token, _) in mentions.filter(|&(_, global)| global == variable) {
        Access::parse(tokens, token, ty)?.lower(tokens, &mut loaders, &mut splice)?;
    }
    splice.append(&loaders.finish());
    Some(splice)
}

/// An access chain: a variable's name and the members and array indices after it. The chain stops at a vector
/// or a matrix, whose components can be taken from the loaded value.
struct Access<'t> {
    first: usize,
    last: usize,
    ty: &'t Type<'t>,
    member_offsets: u32,
    indices: Vec<Index>,
}

struct Index {
    open: usize,
    close: usize,
    stride: u32,
}

impl<'t> Access<'t> {
    fn parse(tokens: &Tokens, first: usize, ty: &'t Type<'t>) -> Option<Self> {
        let mut access = Self { first, last: first, ty, member_offsets: 0, indices: Vec::new() };
        loop {
            let next = access.last + 1;
            match (access.ty, tokens.get(next)) {
                (&Type::Array { ref element, stride, .. }, "[") => {
                    (access.last, access.ty) = (tokens.closing(next)?, element);
                    access.indices.push(Index { open: next, close: access.last, stride });
                }
                (Type::Struct { fields, .. }, ".") => {
                    let field = fields.iter().find(|field| field.name == tokens.get(next + 1))?;
                    (access.last, access.ty) = (next + 1, &field.ty);
                    access.member_offsets = access.member_offsets.checked_add(field.offset)?;
                }
                _ => return Some(access),
            }
        }
    }

    fn lower(&self, tokens: &Tokens, loaders: &mut Loaders, splice: &mut Splice) -> Option<()> {
        let start = |distance| tokens.span(self.first - distance).start;
        let end = tokens.span(self.last).end;
        match [4, 3, 2, 1].map(|distance| tokens.before(self.first, distance)) {
            [_, "arrayLength", "(", "&"] => {
                let Type::Array { stride, .. } = self.ty else { return None };
                splice.replace(
                    start(3)..end,
                    format!("{}({}u, {stride}u", loaders.length(), self.member_offsets),
                );
            }
            // The buffer cannot change, so a pointer to a copy reads the same.
            ["let", pointer, "=", "&"] if tokens.get(self.last + 1) == ";" => {
                let copy = format!("engine_copy{}_of_{pointer}", self.first);
                splice.replace(start(4)..start(0), format!("var {copy} = "));
                self.load(tokens, loaders, splice)?;
                splice.insert(end, format!("; let {pointer} = &{copy}"));
            }
            [_, "_", "=", "&"] if self.indices.is_empty() => splice.replace(start(1)..end, "0"),
            [.., "(" | "," | "=", "&"] => return None,
            _ => self.load(tokens, loaders, splice)?,
        }
        Some(())
    }

    fn load(&self, tokens: &Tokens, loaders: &mut Loaders, splice: &mut Splice) -> Option<()> {
        let stays_aligned = self.indices.iter().all(|index| index.stride.is_multiple_of(16));
        let loader = loaders.loader(self.ty, stays_aligned.then_some(self.member_offsets % 16))?;
        let mut glue = format!("{loader}({}u", self.member_offsets);
        let mut from = tokens.span(self.first).start;
        for index in &self.indices {
            splice.replace(from..tokens.span(index.open).end, format!("{glue} + {}u * u32(", index.stride));
            (glue, from) = (")".to_owned(), tokens.span(index.close).start);
        }
        splice.replace(from..tokens.span(self.last).end, glue + ")");
        Some(())
    }
}
