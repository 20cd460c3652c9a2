//! Lowers loads and non-comparison samples of a depth texture to use a *twin*: a second binding of the same
//! texture, typed as floats.
//!
//! A load becomes a nearest sample, because WebGL2 loads zeros from depth. Loads and samples get separate
//! twins, because GL ties a binding to one sampler.

use rustc_hash::FxHashMap;

use super::{Replacement, Rewrite};
use crate::{
    BindingRole,
    program::{Global, Holder, Program, Slot},
    syntax::Kind,
};

const SAMPLER: &str = "engine_depth_sampler";

/// A way to read a depth texture. A holder that is read in several ways is typed for the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Sample,
    Load,
    Compare,
}

impl Use {
    /// How a built-in function reads its texture, unless it only asks for the size.
    fn of(function: &str) -> Option<Self> {
        match function {
            "textureLoad" => Some(Self::Load),
            _ if function.contains("Compare") => Some(Self::Compare),
            _ => {
                (function.starts_with("textureSample") || function == "textureGather").then_some(Self::Sample)
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Shape {
    is_cube: bool,
    is_array: bool,
    is_multisampled: bool,
}

impl Shape {
    fn of(program: &Program, holder: Holder) -> Option<Self> {
        let kind = program.handle_type(holder).strip_prefix("texture_depth_")?;
        Some(Self {
            is_cube: kind.starts_with("cube"),
            is_array: kind.ends_with("array"),
            is_multisampled: kind.starts_with("multisampled"),
        })
    }

    fn float_type(self) -> String {
        let multisampled = if self.is_multisampled { "multisampled_" } else { "" };
        let dimension = if self.is_cube { "cube" } else { "2d" };
        format!("texture_{multisampled}{dimension}{}<f32>", if self.is_array { "_array" } else { "" })
    }
}

struct Lowerer<'p> {
    program: &'p Program<'p>,
    rewrite: Rewrite,
    uses: FxHashMap<Holder, Use>,
    has_loads: bool,
}

/// Rewrites the loads and plain samples of depth textures.
pub(super) fn rewrite(program: &Program) -> Option<Rewrite> {
    let mut lowerer =
        Lowerer { program, rewrite: Rewrite::default(), uses: FxHashMap::default(), has_loads: false };
    let functions = program.reached_by(program.all(Kind::Function));
    let handovers =
        Vec::from_iter(functions.into_iter().flat_map(|function| handovers_in(program, function)));
    // Callees come first, so one sweep carries each use up to the variables.
    for handover in &handovers {
        if let Some(usage) = lowerer.use_by(handover) {
            lowerer
                .uses
                .entry(handover.holder)
                .and_modify(|known| *known = usage.max(*known))
                .or_insert(usage);
        }
    }
    // A helper that only asks for a texture's size could take either type, and must take floats if a caller has them.
    for handover in handovers.iter().rev() {
        if let (Holder::Parameter(..), Taker::Parameter(taker)) = (handover.holder, handover.taker)
            && let Some(usage) = lowerer.twin_for(handover.holder)
        {
            lowerer.uses.entry(taker).or_insert(usage);
        }
    }
    lowerer.retype_parameters()?;
    for handover in &handovers {
        if let Taker::BuiltIn(name) = handover.taker
            && lowerer.use_by(handover).is_some_and(|usage| usage != Use::Compare)
            && (matches!(handover.holder, Holder::Variable(_)) || lowerer.twin_for(handover.holder).is_some())
        {
            lowerer.call(name, Shape::of(program, handover.holder)?)?;
        }
    }
    lowerer.declare_twins(&handovers)?;
    Some(lowerer.rewrite)
}

/// A depth texture that is an argument of a call.
struct Handover {
    holder: Holder,
    /// The token that names the holder.
    token: usize,
    taker: Taker,
}

#[derive(Clone, Copy)]
enum Taker {
    /// A built-in function, by the token of its name.
    BuiltIn(usize),
    Parameter(Holder),
}

fn handovers_in(program: &Program, function: Global) -> Vec<Handover> {
    let mut handovers = Vec::new();
    for call in program.calls_in(function) {
        for (position, argument) in call.arguments.iter().enumerate() {
            let Some(handed) = argument.filter(|handed| Shape::of(program, handed.holder).is_some()) else {
                continue;
            };
            let to_parameter = |callee| Taker::Parameter(Holder::Parameter(callee, position));
            let taker = call.callee.map_or(Taker::BuiltIn(call.name), to_parameter);
            handovers.push(Handover { holder: handed.holder, token: handed.token, taker });
        }
    }
    handovers
}

impl Lowerer<'_> {
    /// Which twin binding replaces a holder. One that is also used in comparisons keeps its depth type.
    fn twin_for(&self, holder: Holder) -> Option<Use> {
        self.uses.get(&holder).copied().filter(|&usage| usage != Use::Compare)
    }

    fn use_by(&self, handover: &Handover) -> Option<Use> {
        match handover.taker {
            Taker::BuiltIn(name) => Use::of(self.program.tokens.get(name)),
            Taker::Parameter(parameter) => self.uses.get(&parameter).copied(),
        }
    }

    fn retype_parameters(&mut self) -> Option<()> {
        let program = self.program;
        for &holder in self.uses.keys().filter(|holder| matches!(holder, Holder::Parameter(..))) {
            if self.twin_for(holder).is_some() {
                let written = program.tokens.span(program.written_type_of(holder).start);
                self.rewrite.splice.replace(written, Shape::of(program, holder)?.float_type());
            }
        }
        Some(())
    }

    fn call(&mut self, name: usize, shape: Shape) -> Option<()> {
        let (tokens, splice) = (&self.program.tokens, &mut self.rewrite.splice);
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

    fn declare_twins(&mut self, handovers: &[Handover]) -> Option<()> {
        let program = self.program;
        let mut taken = Vec::from_iter(
            program.all(Kind::Variable).filter_map(|variable| program.slot_of(variable).ok()?),
        );
        let mut declare = |rewrite: &mut Rewrite, group, name: &str, ty: &str, written_name: &str, role| {
            let binding = (0..).find(|&binding| !taken.contains(&Slot { group, binding }))?;
            taken.push(Slot { group, binding });
            rewrite.splice.append(&format!("@group({group}) @binding({binding}) var {name}: {ty};"));
            let replacement = Replacement { written_name: written_name.to_owned(), role, layout: None };
            rewrite.replacements.insert(name.to_owned(), replacement);
            Some(())
        };

        // A `let` can hand one token on several times, and those that read it decide before those that ask for its size.
        let mut needs = FxHashMap::default();
        for handover in handovers {
            let need = match handover.taker {
                Taker::Parameter(_) => self.use_by(handover).or(Some(Use::Compare)),
                Taker::BuiltIn(_) => self.use_by(handover),
            };
            needs.extend(need.map(|need| (handover.token, need)));
        }
        let mut first_group = None;
        for (token, variable) in program.all(Kind::Function).flat_map(|function| program.globals_in(function))
        {
            let holder = Holder::Variable(variable);
            let suffix = match needs.get(&token).copied().or_else(|| self.twin_for(holder)) {
                Some(Use::Load) => "loaded",
                Some(Use::Sample) => "sampled",
                Some(Use::Compare) | None => continue,
            };
            let written_name = program[variable].name;
            let twin = format!("engine_{suffix}_{written_name}");
            if !self.rewrite.replacements.contains_key(&twin) {
                let (group, ty) =
                    (program.slot_of(variable).ok()??.group, Shape::of(program, holder)?.float_type());
                declare(&mut self.rewrite, group, &twin, &ty, written_name, BindingRole::DepthAsFloat)?;
                first_group.get_or_insert(group);
            }
            self.rewrite.splice.replace(program.tokens.span(token), twin);
        }
        if self.has_loads {
            let group = first_group.unwrap_or(0);
            declare(&mut self.rewrite, group, SAMPLER, "sampler", SAMPLER, BindingRole::NearestSampler)?;
            self.rewrite.splice.append(engine_shaders::LOWERED_DEPTH_LOAD);
        }
        Some(())
    }
}
