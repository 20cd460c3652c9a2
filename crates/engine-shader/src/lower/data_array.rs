//! Lowers a `var<storage, read>` to a data texture, where a stage that reads it has too few storage buffers.
//!
//! Each access such as `items[i].pose` becomes a call that loads that type from a byte offset. Only the
//! punctuation around index expressions is replaced, so accesses can nest.

use std::collections::BTreeSet;

use engine_compat::{Limit, Profile};
use naga::{AddressSpace, Expression, GlobalVariable, Handle, StorageAccess, Type, TypeInner};

use super::{Replacement, Rewrite, Splice, data_loader::Loaders};
use crate::{
    BindingRole, ShaderStage, TypeLayout, VariantOptions,
    module::{Module, start_of},
    tokens::Tokens,
};

pub(super) fn rewrite(
    module: &Module,
    tokens: &Tokens,
    entries: &[usize],
    profile: &Profile,
    options: &VariantOptions,
) -> Rewrite {
    let mut rewrite = Rewrite::default();
    for global in without_storage(module, tokens, entries, profile, options) {
        if let Some(splice) = lower_variable(module, tokens, global, profile) {
            let name = module.name_of(global).to_owned();
            let layout = Some(TypeLayout::of(&module.ir, module.ir.global_variables[global].ty));
            rewrite.splice.extend(splice);
            let replacement =
                Replacement { written_name: name.clone(), role: BindingRole::DataTexture, layout };
            rewrite.replacements.insert(name, replacement);
        }
    }
    rewrite
}

/// The read-only storage buffers to lower: those beyond a render stage's limit, and those that the options
/// name.
fn without_storage(
    module: &Module,
    tokens: &Tokens,
    entries: &[usize],
    profile: &Profile,
    options: &VariantOptions,
) -> BTreeSet<Handle<GlobalVariable>> {
    let space = |global: Handle<GlobalVariable>| module.ir.global_variables[global].space;
    let mut chosen = BTreeSet::new();
    for &entry in entries {
        let limit = match ShaderStage::of(&module.ir.entry_points[entry]) {
            ShaderStage::Vertex => Limit::StorageBuffersInVertexStage,
            ShaderStage::Fragment => Limit::StorageBuffersInFragmentStage,
            ShaderStage::Compute => continue,
        };
        let mut buffers = module.globals_of(entry);
        let is_read_only = |global| space(global) == AddressSpace::Storage { access: StorageAccess::LOAD };
        chosen.extend(buffers.iter().copied().filter(|&global| {
            is_read_only(global) && options.data_textures.contains(module.name_of(global))
        }));
        buffers.retain(|&global| {
            matches!(space(global), AddressSpace::Storage { .. }) && !chosen.contains(&global)
        });
        let excess = buffers.len().saturating_sub(profile.limit(limit) as usize);
        buffers.retain(|&global| is_read_only(global));
        let can_be_lowered = |&global: &_| lower_variable(module, tokens, global, profile).is_some();
        chosen.extend(buffers.into_iter().rev().filter(can_be_lowered).take(excess));
    }
    chosen
}

fn lower_variable(
    module: &Module,
    tokens: &Tokens,
    global: Handle<GlobalVariable>,
    profile: &Profile,
) -> Option<Splice> {
    let name = module.name_of(global);
    let mut splice = Splice::default();
    let mut loaders = Loaders::new(&module.ir, name, profile);

    let declaration = tokens.declaration(name)?;
    let keyword = tokens.find(declaration.clone(), "var")?;
    let bytes = tokens.span(keyword).start..tokens.span(declaration.end - 1).start;
    splice.replace(bytes, format!("var {name}: texture_2d_array<u32>"));

    for (function, _) in module.functions() {
        for (handle, expression) in function.expressions.iter() {
            if *expression == Expression::GlobalVariable(global) {
                let token = tokens.at(start_of(function.expressions.get_span(handle))?);
                let access = Access::parse(module, tokens, token, module.ir.global_variables[global].ty)?;
                access.lower(module, tokens, &mut loaders, &mut splice)?;
            }
        }
    }
    splice.append(&loaders.finish());
    Some(splice)
}

/// An access chain: a variable's name and the members and array indices after it. The chain stops at a vector
/// or a matrix, whose components can be taken from the loaded value.
struct Access {
    first: usize,
    last: usize,
    ty: Handle<Type>,
    member_offsets: u32,
    indices: Vec<Index>,
}

struct Index {
    open: usize,
    close: usize,
    stride: u32,
}

impl Access {
    fn parse(module: &Module, tokens: &Tokens, first: usize, ty: Handle<Type>) -> Option<Self> {
        let mut access = Self { first, last: first, ty, member_offsets: 0, indices: Vec::new() };
        loop {
            let next = access.last + 1;
            match (&module.ir.types[access.ty].inner, tokens.get(next)) {
                (&TypeInner::Array { base, stride, .. }, "[") => {
                    (access.last, access.ty) = (tokens.closing(next)?, base);
                    access.indices.push(Index { open: next, close: access.last, stride });
                }
                (TypeInner::Struct { members, .. }, ".") => {
                    let member =
                        members.iter().find(|member| member.name.as_deref() == Some(tokens.get(next + 1)))?;
                    (access.last, access.ty) = (next + 1, member.ty);
                    access.member_offsets += member.offset;
                }
                _ => return Some(access),
            }
        }
    }

    fn lower(
        &self,
        module: &Module,
        tokens: &Tokens,
        loaders: &mut Loaders,
        splice: &mut Splice,
    ) -> Option<()> {
        let start = |distance| tokens.span(self.first - distance).start;
        let end = tokens.span(self.last).end;
        match [4, 3, 2, 1].map(|distance| tokens.before(self.first, distance)) {
            [_, "arrayLength", "(", "&"] => {
                let TypeInner::Array { stride, .. } = module.ir.types[self.ty].inner else { return None };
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
