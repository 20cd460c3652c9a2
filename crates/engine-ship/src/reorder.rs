//! Orders a module's functions by name, and drops the names.
//!
//! wasm-bindgen orders them by size, which puts each copy of a generic function out of gzip's sight of the others. That
//! costs 5% of a download.

use std::{collections::HashMap, convert::Infallible};

use anyhow::Result;
use wasm_encoder::{
    CodeSection, FunctionSection, Module,
    reencode::{Error, Reencode},
};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload,
    TypeRef,
};

struct Order {
    /// How many functions are imported. They come first, and stay.
    imported: u32,
    /// The module's own functions in their new order, each by its old place among them.
    old_places: Vec<usize>,
    new_places: Vec<u32>,
}

impl Order {
    fn of(wasm: &[u8]) -> Result<Self> {
        let (mut imported, mut count, mut names) = (0, 0, HashMap::new());
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::ImportSection(section) => {
                    for import in section.into_imports() {
                        imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::FunctionSection(section) => count = section.count() as usize,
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
        let (mut old_places, mut new_places) = (Vec::from_iter(0..count), vec![0; count]);
        old_places.sort_by_key(|&place| names.get(&(imported + place as u32)));
        (0..).zip(&old_places).for_each(|(new, &old)| new_places[old] = new);
        Ok(Self { imported, old_places, new_places })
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
        self.old_places
            .clone()
            .into_iter()
            .try_for_each(|place| self.parse_function_body(code, bodies[place].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<(), Error> {
        Ok(())
    }
}

pub(crate) fn reordered(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut module = Module::new();
    Order::of(wasm)?.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}
