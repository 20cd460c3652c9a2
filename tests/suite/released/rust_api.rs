//! Every documented item of the engine's crates, by each of its public paths, from rustdoc's JSON.

use std::collections::{BTreeMap, HashSet};

use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, Use, VariantKind};

use super::{
    is_recording, prepared,
    promises::Promises,
    rust_types::{Printer, joined},
};
use crate::support::Result;

/// The compiler's own, which no stable program can name.
const UNSTABLE_TRAITS: [&str; 4] = ["Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"];

struct Api<'c> {
    crates: &'c BTreeMap<String, Crate>,
    promises: Promises,
    described: HashSet<*const Item>,
}

impl<'c> Api<'c> {
    fn module(&mut self, docs: &'c Crate, module: &Item, path: &str) {
        let ItemEnum::Module(module) = &module.inner else { panic!("{path} has a glob of another kind") };
        for item in module.items.iter().filter_map(|id| docs.index.get(id)) {
            match &item.inner {
                ItemEnum::Use(import) => self.import(docs, import, path),
                ItemEnum::Module(inner) if inner.is_stripped => {}
                _ => self.item(docs, item, &format!("{path}::{}", item.name.as_ref().unwrap())),
            }
        }
    }

    fn import(&mut self, docs: &'c Crate, import: &Use, module: &str) {
        let path = if import.is_glob { module.to_owned() } else { format!("{module}::{}", import.name) };
        let (local, summary) =
            import.id.map_or((None, None), |id| (docs.index.get(&id), docs.paths.get(&id)));
        let home = summary.and_then(|summary| self.crates.get(&summary.path[0]));
        let foreign = summary.zip(home).and_then(|(summary, home)| {
            let is_it =
                |other: &rustdoc_types::ItemSummary| other.path == summary.path && other.kind == summary.kind;
            let (id, _) = home.paths.iter().find(|(_, other)| is_it(other))?;
            Some((home, home.index.get(id)?))
        });
        match local.map(|item| (docs, item)).or(foreign) {
            Some((home, item)) if import.is_glob => self.module(home, item, &path),
            Some((home, item)) => {
                self.promises.add(&path, format_args!("is {}", item.name.as_ref().unwrap()));
                // One path's details are enough to record, but today's must be known by all: items move.
                if !is_recording() || local.is_some() {
                    self.item(home, item, &path);
                }
            }
            // What one of our crates does not document is hidden.
            None if home.is_some() || summary.is_none() => {}
            None => self.promises.add(&path, format_args!("is {}", summary.unwrap().path.last().unwrap())),
        }
    }

    fn item(&mut self, docs: &'c Crate, item: &Item, path: &str) {
        if !self.described.insert(item) && is_recording() {
            return;
        }
        let (printer, is_open) = (Printer(docs), item.attrs.contains(&Attribute::NonExhaustive));
        let shown = |fields: &[Option<Id>]| fields.iter().flatten().copied().collect::<Vec<_>>();
        // A closed item is one whose members a program may list in full, so that it cannot gain any.
        let (fact, members, is_closed, impls): (String, Vec<Id>, bool, &[Id]) = match &item.inner {
            ItemEnum::Module(_) => return self.module(docs, item, path),
            ItemEnum::Struct(data) => {
                let (fields, is_whole) = match &data.kind {
                    StructKind::Unit => (Vec::new(), true),
                    StructKind::Tuple(fields) => (shown(fields), !fields.contains(&None)),
                    StructKind::Plain { fields, has_stripped_fields } => {
                        (fields.clone(), !has_stripped_fields)
                    }
                };
                (format!("struct{}", printer.generics(&data.generics)), fields, is_whole, &data.impls)
            }
            ItemEnum::Enum(data) => (
                format!("enum{}", printer.generics(&data.generics)),
                data.variants.clone(),
                true,
                &data.impls,
            ),
            ItemEnum::Variant(variant) => match &variant.kind {
                VariantKind::Plain => ("variant".to_owned(), Vec::new(), true, &[]),
                VariantKind::Tuple(fields) => ("variant(..)".to_owned(), shown(fields), true, &[]),
                VariantKind::Struct { fields, .. } => ("variant{..}".to_owned(), fields.clone(), true, &[]),
            },
            ItemEnum::Trait(data) => {
                let required =
                    data.items.iter().map(|id| &docs.index[id]).filter(|member| is_required(member));
                self.promises.add(path, format_args!("requires only [{}]", names(required)));
                data.is_dyn_compatible.then(|| self.promises.add(path, "dyn"));
                let fact =
                    format!("trait{}[{}]", printer.generics(&data.generics), printer.bounds(&data.bounds));
                (fact, data.items.clone(), false, &[])
            }
            leaf => {
                let is_const = matches!(leaf, ItemEnum::Function(function) if function.header.is_const);
                is_const.then(|| self.promises.add(path, "const"));
                (signature(&printer, leaf), Vec::new(), false, &[])
            }
        };
        self.promises.add(path, fact);
        if is_closed && !is_open {
            self.promises
                .add(path, format_args!("only [{}]", names(members.iter().map(|id| &docs.index[id]))));
        }
        self.members(docs, &members, path);
        impls.iter().for_each(|id| self.implementation(docs, &docs.index[id], path));
    }

    fn members(&mut self, docs: &'c Crate, members: &[Id], owner: &str) {
        for member in members.iter().filter_map(|id| docs.index.get(id)) {
            self.item(docs, member, &format!("{owner}::{}", member.name.as_ref().unwrap()));
        }
    }

    fn implementation(&mut self, docs: &'c Crate, item: &Item, owner: &str) {
        let (ItemEnum::Impl(block), printer) = (&item.inner, Printer(docs)) else { return };
        let Some(name) = block.trait_.as_ref().map(|path| printer.path(path)) else {
            return self.members(docs, &block.items, owner);
        };
        if block.blanket_impl.is_none() && !block.is_negative && !UNSTABLE_TRAITS.contains(&name.as_str()) {
            let (generics, subject) = (printer.generics(&block.generics), printer.ty(&block.for_));
            let is_plain = generics.is_empty() && owner.ends_with(&format!("::{subject}"));
            self.promises
                .add(owner, if is_plain { name } else { format!("impl{generics} {name} for {subject}") });
        }
    }
}

fn names<'i>(items: impl Iterator<Item = &'i Item>) -> String {
    joined(items.filter_map(|item| item.name.clone()), ", ")
}

fn is_required(member: &Item) -> bool {
    match &member.inner {
        ItemEnum::Function(function) => !function.has_body,
        other => matches!(
            other,
            ItemEnum::AssocType { type_: None, .. } | ItemEnum::AssocConst { value: None, .. }
        ),
    }
}

fn signature(printer: &Printer, item: &ItemEnum) -> String {
    match item {
        ItemEnum::Function(function) => printer.function(function),
        ItemEnum::StructField(ty) => format!("field {}", printer.ty(ty)),
        ItemEnum::Constant { type_, .. } | ItemEnum::AssocConst { type_, .. } => {
            format!("const {}", printer.ty(type_))
        }
        ItemEnum::TypeAlias(alias) => {
            format!("type{} = {}", printer.generics(&alias.generics), printer.ty(&alias.type_))
        }
        ItemEnum::AssocType { bounds, .. } => format!("type[{}]", printer.bounds(bounds)),
        ItemEnum::Macro(_) => "macro".to_owned(),
        other => panic!("no public item was of this kind before: {other:?}"),
    }
}

#[test]
#[ignore = "needs rustdoc's JSON: run `cargo xtask test-api`"]
fn the_documented_items_stay() -> Result {
    let mut crates = BTreeMap::new();
    for file in prepared("api").read_dir()? {
        let path = file?.path();
        let docs: Crate = serde_json::from_slice(&std::fs::read(&path)?).map_err(|error| {
            anyhow::anyhow!("{path:?}: {error}; `rustdoc-types` must match the format of this Rust's rustdoc")
        })?;
        crates.insert(path.file_stem().unwrap().display().to_string(), docs);
    }
    let mut api = Api { crates: &crates, promises: Promises::default(), described: HashSet::new() };
    crates.iter().for_each(|(name, docs)| api.module(docs, &docs.index[&docs.root], name));
    api.promises.assert_keep("rust-api.txt");
    Ok(())
}
