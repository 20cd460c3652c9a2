//! Gives buffers the layouts that WGSL says. naga's GLSL has no padding, and std140 gives a matrix's column 16 bytes.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::{
    lower::{Splice, unpacked_uniform},
    program::{Global, Program, Space, Type},
    syntax::{Kind, Problem},
};

/// Padding is single words, which every layout packs tightly.
const MAX_GAP_BYTES: u32 = 1024;

type Step = fn(&Program, &[Global]) -> Result<Splice, Problem>;

/// Unpacking writes constructors, so it comes before padding.
const STEPS: [Step; 2] = [unpack_matrices, pad_structs];

/// Spares most shaders being read again.
fn may_differ(text: &str) -> bool {
    let names_attribute =
        |rest: &str| ["size", "align", "/"].iter().any(|word| rest.trim_start().starts_with(word));
    ["mat2x2", "mat3x2", "mat4x2"].iter().any(|word| text.contains(word))
        || text.split('@').skip(1).any(names_attribute)
}

pub(super) fn with_plain_layouts(wgsl: &str) -> Result<Cow<'_, str>, Problem> {
    STEPS.into_iter().filter(|_| may_differ(wgsl)).try_fold(Cow::Borrowed(wgsl), |text, step| {
        let program = Program::new(&text);
        let edited = step(&program, &Vec::from_iter(program.globals()))?.apply(&text);
        Ok(edited.map_or(text, Cow::Owned))
    })
}

/// Whether that can be done for some declarations.
pub(crate) fn check_layouts(program: &Program, reached: &[Global]) -> Result<(), Problem> {
    STEPS
        .into_iter()
        .filter(|_| may_differ(program.tokens.text()))
        .try_for_each(|step| step(program, reached).map(drop))
}

struct Buffer<'t> {
    variable: Global,
    ty: Type<'t>,
    is_uniform: bool,
}

impl Buffer<'_> {
    fn needs_unpacking(&self) -> bool {
        self.is_uniform && any_part(&self.ty, &|part| matches!(part, Type::Matrix { rows: 2, .. }))
    }
}

fn buffers<'t>(program: &Program<'t>, reached: &[Global]) -> Vec<Buffer<'t>> {
    let buffer = |&variable: &Global| {
        let space = (program[variable].kind == Kind::Variable).then(|| program.space_of(variable))??;
        Some(Buffer { variable, ty: program.type_of(variable).ok()?, is_uniform: space == Space::Uniform })
    };
    reached.iter().filter_map(buffer).collect()
}

fn any_part(ty: &Type, matches: &dyn Fn(&Type) -> bool) -> bool {
    matches(ty)
        || match ty {
            Type::Array { element, .. } => any_part(element, matches),
            Type::Struct { fields, .. } => fields.iter().any(|field| any_part(&field.ty, matches)),
            _ => false,
        }
}

fn unpack_matrices(program: &Program, reached: &[Global]) -> Result<Splice, Problem> {
    let mut splice = Splice::default();
    for Buffer { variable, ty, .. } in buffers(program, reached).into_iter().filter(Buffer::needs_unpacking) {
        let refuse = || {
            let message = format!(
                "has a `matCx2` in the uniform `{}`, which cannot be unpacked",
                program[variable].name
            );
            program.tokens.problem(program[variable].name_at, message)
        };
        splice.extend(unpacked_uniform(program, variable, &ty).ok_or_else(refuse)?);
    }
    Ok(splice)
}

/// A member's own bytes, and the words of padding after them.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Extent {
    bytes: u32,
    padding: u32,
}

/// The extents of each struct's members.
type Extents = FxHashMap<Global, Vec<Extent>>;

fn pad_structs(program: &Program, reached: &[Global]) -> Result<Splice, Problem> {
    let (tokens, mut extents, mut splice) = (&program.tokens, Extents::default(), Splice::default());
    for buffer in buffers(program, reached).into_iter().filter(|buffer| !buffer.needs_unpacking()) {
        measure(program, &buffer.ty, buffer.is_uniform, &mut extents)?;
    }
    for (&global, extents) in &extents {
        for (index, (field, extent)) in program[global].fields(tokens).into_iter().zip(extents).enumerate() {
            if let Some(size) =
                tokens.attribute(field.start, "size").and_then(|arguments| arguments.into_iter().next())
            {
                splice.replace(
                    tokens.span(size.start).start..tokens.span(size.end - 1).end,
                    extent.bytes.to_string(),
                );
            }
            let members = (0..extent.padding).map(|word| format!(", engine_padding_{index}_{word}: u32"));
            splice.insert(tokens.span(field.ty.end - 1).end, String::from_iter(members));
        }
    }
    for (token, _) in program.globals().flat_map(|user| program.globals_in(user)) {
        let constructed =
            program.named_type(token..token + 1).ok().and_then(|named| program.named(named.word));
        let Some(extents) =
            constructed.and_then(|global| extents.get(&global)).filter(|_| tokens.mark(token + 1) == b'(')
        else {
            continue;
        };
        for (argument, extent) in tokens.arguments(token + 1).into_iter().flatten().zip(extents) {
            splice.insert(tokens.span(argument.end - 1).end, ", 0u".repeat(extent.padding as usize));
        }
    }
    Ok(splice)
}

/// Adds the structs in a type whose layout an attribute changes, their own or a part's.
fn measure(program: &Program, ty: &Type, is_uniform: bool, all: &mut Extents) -> Result<(), Problem> {
    let tokens = &program.tokens;
    let has_attribute = |name: &str, attributes: &[&str]| {
        let fields = program.named(name).map(|global| program[global].fields(tokens)).unwrap_or_default();
        fields.iter().any(|field| {
            attributes.iter().any(|attribute| tokens.attribute(field.start, attribute).is_some())
        })
    };
    let is_changed =
        |part: &Type| matches!(part, Type::Struct { name, .. } if has_attribute(name, &["size", "align"]));
    let (name, fields, size) = match ty {
        Type::Array { element, .. } => return measure(program, element, is_uniform, all),
        Type::Struct { name, fields, size, .. } if any_part(ty, &is_changed) => (name, fields, *size),
        _ => return Ok(()),
    };
    let mut extents = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        measure(program, &field.ty, is_uniform, all)?;
        let room = fields.get(index + 1).map_or(size, |next| next.offset) - field.offset;
        let bytes = match field.ty {
            Type::Array { count: None, .. } => room,
            // std140 rounds a struct up.
            Type::Struct { size, .. } if is_uniform => size.next_multiple_of(16).min(room),
            _ => field.ty.size(),
        };
        extents.push(Extent { bytes, padding: (room - bytes) / 4 });
    }
    let Some(global) = program.named(name) else { return Ok(()) };
    let cause = if extents.iter().any(|extent| extent.padding * 4 > MAX_GAP_BYTES) {
        format!("a gap of over {MAX_GAP_BYTES} bytes")
    } else if extents.iter().any(|extent| extent.padding > 0) && has_attribute(name, &["location", "builtin"])
    {
        "gaps, and a stage's inputs or outputs".to_owned()
    } else if *all.entry(global).or_insert_with(|| extents.clone()) != extents {
        "other gaps in a uniform than in storage".to_owned()
    } else {
        return Ok(());
    };
    Err(tokens.problem(program[global].name_at, format!("has the struct `{name}`, with {cause}")))
}
