//! Lowers loads and non-comparison samples of a depth texture to use a *twin*: a second binding of the same
//! texture, typed as floats.
//!
//! A load becomes a nearest sample, because WebGL2 loads zeros from depth. Loads and samples get separate
//! twins, because GL ties a binding to one sampler.

use std::collections::{BTreeMap, BTreeSet};

use naga::{
    Expression, Function, GlobalVariable, Handle, ImageClass, ImageDimension, TypeInner, valid::FunctionInfo,
};

use super::{Replacement, Rewrite};
use crate::{
    BindingRole,
    module::{Module, for_each_call, start_of},
    tokens::Tokens,
};

const SAMPLER: &str = "engine_depth_sampler";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Load,
    Sample,
    Compare,
}

/// A variable that holds a depth texture: a module-scope variable, or a parameter given by its function's
/// index and its position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holder {
    Global(Handle<GlobalVariable>),
    Parameter(usize, usize),
}

#[derive(Clone, Copy)]
struct Shape {
    is_cube: bool,
    is_array: bool,
    is_multisampled: bool,
}

impl Shape {
    fn of(ty: &TypeInner) -> Option<Self> {
        let &TypeInner::Image { dim, arrayed, class: ImageClass::Depth { multi } } = ty else { return None };
        Some(Self { is_cube: dim == ImageDimension::Cube, is_array: arrayed, is_multisampled: multi })
    }

    fn float_type(self) -> String {
        let multisampled = if self.is_multisampled { "multisampled_" } else { "" };
        let dimension = if self.is_cube { "cube" } else { "2d" };
        format!("texture_{multisampled}{dimension}{}<f32>", if self.is_array { "_array" } else { "" })
    }
}

struct Lowerer<'m> {
    module: &'m Module,
    tokens: &'m Tokens<'m>,
    rewrite: Rewrite,
    uses: BTreeMap<Holder, BTreeSet<Use>>,
    /// Each token that names a global depth texture, and the twin binding that it needs, where that is known.
    mentions: BTreeMap<usize, (Handle<GlobalVariable>, Option<Use>)>,
    has_loads: bool,
    retypes_unread: bool,
}

/// Rewrites the loads and plain samples of depth textures. A helper function that only queries a depth
/// texture's size can take either type, and must match its callers. `retypes_unread` gives such parameters
/// the float type.
pub(super) fn rewrite(module: &Module, tokens: &Tokens, retypes_unread: bool) -> Option<Rewrite> {
    let (uses, mentions) = (BTreeMap::new(), BTreeMap::new());
    let mut lowerer = Lowerer {
        module,
        tokens,
        rewrite: Rewrite::default(),
        uses,
        mentions,
        has_loads: false,
        retypes_unread,
    };
    for (index, (function, info)) in module.functions().enumerate() {
        lowerer.function(index, function, info)?;
    }
    lowerer.declare_twins()?;
    Some(lowerer.rewrite)
}

impl Lowerer<'_> {
    /// Which twin binding replaces a variable. A variable that is also used in comparisons keeps its depth
    /// type.
    fn twin_for(&self, holder: Holder) -> Option<Use> {
        match self.uses.get(&holder).filter(|uses| !uses.is_empty()) {
            Some(uses) => uses.first().copied().filter(|_| !uses.contains(&Use::Compare)),
            None => (self.retypes_unread && matches!(holder, Holder::Parameter(..))).then_some(Use::Load),
        }
    }

    fn function(&mut self, index: usize, function: &Function, info: &FunctionInfo) -> Option<()> {
        let (tokens, types) = (self.tokens, &self.module.ir.types);
        let token_of = |handle| Some(tokens.at(start_of(function.expressions.get_span(handle))?));
        let shape_of = |handle: Handle<Expression>| Shape::of(info[handle].ty.inner_with(types));
        let holder_of = |handle| match function.expressions[handle] {
            _ if shape_of(handle).is_none() => None,
            Expression::GlobalVariable(global) => Some(Holder::Global(global)),
            Expression::FunctionArgument(parameter) => Some(Holder::Parameter(index, parameter as usize)),
            _ => None,
        };

        let mut reads = Vec::new();
        let mut handed_to = BTreeMap::new();
        for (handle, expression) in function.expressions.iter() {
            let (image, usage) = match *expression {
                Expression::ImageLoad { image, .. } => (image, Use::Load),
                Expression::ImageSample { image, depth_ref: None, .. } => (image, Use::Sample),
                Expression::ImageSample { image, .. } => (image, Use::Compare),
                _ => continue,
            };
            if let Some(holder) = holder_of(image) {
                self.uses.entry(holder).or_default().insert(usage);
                handed_to.insert(image, usage);
                reads.push((handle, image, holder, usage));
            }
        }
        for_each_call(&function.body, &mut |callee, arguments| {
            for (position, &argument) in arguments.iter().enumerate() {
                let Some(holder) = holder_of(argument) else { continue };
                let parameter = Holder::Parameter(callee.index(), position);
                let uses = self.uses.get(&parameter).cloned().unwrap_or_default();
                self.uses.entry(holder).or_default().extend(uses);
                handed_to.insert(argument, self.twin_for(parameter).unwrap_or(Use::Compare));
            }
        });

        for (handle, _) in function.expressions.iter() {
            if let Some(Holder::Global(global)) = holder_of(handle) {
                self.mentions.insert(token_of(handle)?, (global, handed_to.get(&handle).copied()));
            }
        }
        for (position, parameter) in function.arguments.iter().enumerate() {
            if let Some(shape) = Shape::of(&types[parameter.ty].inner)
                && self.twin_for(Holder::Parameter(index, position)).is_some()
            {
                let name = tokens.find(tokens.declaration(function.name.as_ref()?)?, "fn")? + 1;
                let written_type = tokens.arguments(name + 1)?.get(position)?.end - 1;
                self.rewrite.splice.replace(tokens.span(written_type), shape.float_type());
            }
        }
        for (call, image, holder, usage) in reads {
            if usage != Use::Compare
                && (matches!(holder, Holder::Global(_)) || self.twin_for(holder).is_some())
            {
                self.call(token_of(call)?, shape_of(image)?)?;
            }
        }
        Some(())
    }

    fn call(&mut self, name: usize, shape: Shape) -> Option<()> {
        let (tokens, splice) = (self.tokens, &mut self.rewrite.splice);
        let arguments = tokens.arguments(name + 1)?;
        let end = tokens.span(tokens.closing(name + 1)?).end;
        let mut convert = |position: usize, ty: &str| {
            let argument = arguments.get(position)?;
            splice.insert(tokens.span(argument.start).start, format!("{ty}("));
            splice.insert(tokens.span(argument.end - 1).end, ")");
            Some(())
        };
        match tokens.get(name) {
            "textureLoad" if !shape.is_multisampled => {
                convert(1, "vec2<f32>")?;
                (2..arguments.len()).try_for_each(|position| convert(position, "i32"))?;
                splice.replace(
                    tokens.span(name),
                    if shape.is_array { "engine_depth_load_layer" } else { "engine_depth_load" },
                );
                self.has_loads = true;
            }
            "textureGather" => splice.insert(tokens.span(name + 1).end, "0, "),
            function => {
                if function == "textureSampleLevel" {
                    convert(3 + usize::from(shape.is_array), "f32")?;
                }
                splice.insert(end, ".x");
            }
        }
        Some(())
    }

    fn declare_twins(&mut self) -> Option<()> {
        let slots = self.module.ir.global_variables.iter().filter_map(|(_, variable)| variable.binding);
        let mut taken: Vec<_> = slots.map(|slot| (slot.group, slot.binding)).collect();
        let mut declare = |rewrite: &mut Rewrite, group, name: &str, ty: &str, written_name: &str, role| {
            let binding = (0..).find(|&binding| !taken.contains(&(group, binding)))?;
            taken.push((group, binding));
            rewrite.splice.append(&format!("@group({group}) @binding({binding}) var {name}: {ty};"));
            let replacement = Replacement { written_name: written_name.to_owned(), role, layout: None };
            rewrite.replacements.insert(name.to_owned(), replacement);
            Some(())
        };

        let mut first_group = None;
        for (&token, &(global, usage)) in &self.mentions {
            let suffix = match usage.or_else(|| self.twin_for(Holder::Global(global))) {
                Some(Use::Load) => "loaded",
                Some(Use::Sample) => "sampled",
                Some(Use::Compare) | None => continue,
            };
            let written_name = self.module.name_of(global);
            let twin = format!("engine_{suffix}_{written_name}");
            if !self.rewrite.replacements.contains_key(&twin) {
                let group = self.module.ir.global_variables[global].binding?.group;
                let ty = Shape::of(self.module.type_of(global))?.float_type();
                declare(&mut self.rewrite, group, &twin, &ty, written_name, BindingRole::DepthAsFloat)?;
                first_group.get_or_insert(group);
            }
            self.rewrite.splice.replace(self.tokens.span(token), twin);
        }
        if self.has_loads {
            let group = first_group.unwrap_or(0);
            declare(&mut self.rewrite, group, SAMPLER, "sampler", SAMPLER, BindingRole::NearestSampler)?;
            self.rewrite.splice.append(engine_shaders::LOWERED_DEPTH_LOAD);
        }
        Some(())
    }
}
