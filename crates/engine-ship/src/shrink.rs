//! Makes what wasm-bindgen has written compress better.
//!
//! It orders functions by size, which puts each copy of a generic function out of gzip's sight of the others, so they are
//! ordered by likeness, and their names are dropped. Its imports end in hashes, which do not compress, so they are numbered.

use std::{
    collections::{HashMap, HashSet},
    convert::Infallible,
};

use anyhow::{Result, ensure};
use wasm_encoder::{
    CodeSection, Function, FunctionSection, ImportSection, Module,
    reencode::{Error, Reencode},
};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, ImportSectionReader, KnownCustom, Name,
    Parser, Payload, TypeRef,
};

use crate::similarity;

/// The standard library links this to print backtraces, which it cannot capture on wasm.
const DEMANGLER: &str = "14rustc_demangle";

/// How the name of the module ends under which wasm-bindgen's script gives its functions.
const OWN_IMPORTS: &str = "_bg.js";

struct Order {
    /// How many functions are imported. They come first, and stay.
    imported: u32,
    /// The module's own functions in their new order, each by its old place among them.
    old_places: Vec<usize>,
    new_places: Vec<u32>,
    /// For each old place, whether its function is never called.
    is_dead: Vec<bool>,
    /// The new name of each import that has one.
    import_names: HashMap<String, String>,
}

impl Order {
    fn of(wasm: &[u8]) -> Result<Self> {
        let (mut imported, mut bodies, mut names) = (0, Vec::new(), HashMap::new());
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
                Payload::CustomSection(section) => {
                    let KnownCustom::Name(subsections) = section.as_known() else { continue };
                    for subsection in subsections {
                        let Name::Function(map) = subsection? else { continue };
                        for naming in map {
                            names.extend([naming.map(|naming| (naming.index, naming.name))?]);
                        }
                    }
                }
                _ => {}
            }
        }
        let name_of = |place: usize| names.get(&(imported + place as u32)).copied().unwrap_or_default();
        let (mut by_name, mut new_places) = (Vec::from_iter(0..bodies.len()), vec![0; bodies.len()]);
        by_name.sort_by_key(|&place| name_of(place));
        let order = similarity::order_of(&Vec::from_iter(by_name.iter().map(|&place| bodies[place])));
        let old_places = Vec::from_iter(order.into_iter().map(|rank| by_name[rank]));
        let is_dead = (0..bodies.len()).map(|place| name_of(place).contains(DEMANGLER)).collect();
        (0..).zip(&old_places).for_each(|(new, &old)| new_places[old] = new);
        Ok(Self { imported, old_places, new_places, is_dead, import_names: HashMap::new() })
    }
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Result<u32, Error> {
        Ok(index
            .checked_sub(self.imported)
            .map_or(index, |place| self.imported + self.new_places[place as usize]))
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: FunctionSectionReader,
    ) -> Result<(), Error> {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.old_places.iter().for_each(|&place| _ = functions.function(types[place]));
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: CodeSectionReader,
    ) -> Result<(), Error> {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut trap = Function::new([]);
        trap.instructions().unreachable().end();
        for place in self.old_places.clone() {
            if self.is_dead[place] {
                code.function(&trap);
            } else {
                self.parse_function_body(code, bodies[place].clone())?;
            }
        }
        Ok(())
    }

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: ImportSectionReader,
    ) -> Result<(), Error> {
        for import in section.into_imports() {
            let (import, short) = (import?, format!("__{}", self.import_names.len()));
            let name = match import.name {
                long if import.module.ends_with(OWN_IMPORTS) => {
                    self.import_names.entry(long.to_owned()).or_insert(short).clone()
                }
                other => other.to_owned(),
            };
            imports.import(import.module, &name, self.entity_type(import.ty)?);
        }
        Ok(())
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<(), Error> {
        Ok(())
    }
}

pub(crate) struct Shrunk {
    pub(crate) wasm: Vec<u8>,
    pub(crate) glue: String,
}

pub(crate) fn shrunk(wasm: &[u8], glue: &str) -> Result<Shrunk> {
    let (mut module, mut order) = (Module::new(), Order::of(wasm)?);
    order.parse_core_module(&mut module, Parser::new(0), wasm)?;
    // The script declares each import on a line of its own, as `NAME: function…`.
    let renamed = |line: &str| match line
        .split_once(':')
        .and_then(|(name, rest)| Some((order.import_names.get(name)?, rest)))
    {
        Some((name, rest)) => format!("{name}:{rest}\n"),
        None => format!("{line}\n"),
    };
    let glue: String = glue.lines().map(str::trim).map(renamed).collect();
    let declared = HashSet::<_>::from_iter(glue.lines().filter_map(|line| Some(line.split_once(':')?.0)));
    ensure!(
        order.import_names.values().all(|name| declared.contains(name.as_str())),
        "this wasm-bindgen writes its imports in an unknown way"
    );
    Ok(Shrunk { wasm: module.finish(), glue })
}
