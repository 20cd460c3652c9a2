use std::borrow::Cow;

use engine_compat::{Feature, Level, Location, Profile};
use wesl::{ModulePath, ResolveError, syntax::PathOrigin};

use crate::{Shader, ShaderError, VariantOptions, tokens::Tokens};

/// A shader composed into plain WGSL, with the modules needed to map a position back to its source file.
pub(crate) struct Composed<'s> {
    pub(crate) text: Cow<'s, str>,
    root: &'s Shader,
    modules: Vec<ModulePath>,
}

struct Files<'s>(&'s Shader);

fn root_path() -> ModulePath {
    ModulePath::new(PathOrigin::Absolute, Vec::new())
}

/// The prefix that moves the engine's modules into the root's package. wesl would otherwise load a package
/// once for each import path that leads to it.
const OWN_PACKAGE: &str = "package::";

fn in_one_package(text: &str) -> String {
    let (tokens, mut text) = (Tokens::new(text), text.to_owned());
    let names_engine = |&index: &usize| {
        [0, 1, 2].map(|ahead| tokens.get(index + ahead)) == ["engine", ":", ":"]
            && [1, 2].map(|back| tokens.before(index, back)) != [":", ":"]
    };
    for index in tokens.indices().rev().filter(names_engine) {
        text.insert_str(tokens.span(index).start, OWN_PACKAGE);
    }
    text
}

fn as_written(text: &str) -> String {
    text.replace(&format!("{OWN_PACKAGE}engine"), "engine")
}

impl<'s> Files<'s> {
    /// A module's file name and text.
    fn get(&self, path: &ModulePath) -> Option<(&'s str, &'s str)> {
        match (&path.origin, path.components.as_slice()) {
            (PathOrigin::Absolute, []) => Some((self.0.name(), self.0.text())),
            (PathOrigin::Absolute, [package, name]) if package == "engine" => {
                engine_shaders::module(name).map(|file| (file.path, file.text))
            }
            (PathOrigin::Absolute, names) => {
                self.0.module(&names.join("/")).map(|module| (module.name(), module.text()))
            }
            _ => None,
        }
    }
}

impl wesl::Resolver for Files<'_> {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let missing = || ResolveError::ModuleNotFound(path.clone(), "there is no such module".to_owned());
        self.get(path).map(|(_, text)| in_one_package(text).into()).ok_or_else(missing)
    }

    fn display_name(&self, path: &ModulePath) -> Option<String> {
        self.get(path).map(|(name, _)| name.to_owned())
    }
}

/// A name mangler that renames a declaration in the engine's modules if the game declares the same name, so
/// that a new engine helper breaks no game. Declarations in a lighting provider's module (`provided_*`) are
/// renamed too, since that module is linked into shaders that its author never sees.
struct ClashMangler<'s>(Vec<&'s str>, &'s Shader);

impl<'s> ClashMangler<'s> {
    fn new(root: &'s Shader) -> Self {
        let names = |file: &'s Shader| {
            Tokens::new(file.text()).declarations().map(|found| found.name).collect::<Vec<_>>()
        };
        Self(root.files().flat_map(names).collect(), root)
    }
}

impl wesl::Mangler for ClashMangler<'_> {
    fn mangle(&self, path: &ModulePath, item: &str) -> String {
        // Variables keep their names, because resources are bound by name.
        let is_variable = || {
            let tokens = Tokens::new(Files(self.1).get(path).map_or("", |(_, text)| text));
            tokens.declaration(item).is_some_and(|within| {
                tokens.find(within.clone(), "fn").is_none() && tokens.find(within, "var").is_some()
            })
        };
        let uses = self.0.iter().filter(|&&name| name == item).count();
        match path.components.as_slice() {
            [package, _] if package == "engine" && uses > 0 && !is_variable() => format!("engine_{item}"),
            [module] if module.starts_with("provided_") && uses > 1 && !is_variable() => {
                format!("{module}_{item}")
            }
            _ => item.to_owned(),
        }
    }
}

fn location(file: &str, text: &str, offset: usize) -> Option<Location> {
    let before = text.get(..offset)?;
    let column = before.rsplit('\n').next()?.chars().count() + 1;
    Some(Location { file: file.to_owned(), line: before.matches('\n').count() + 1, column })
}

fn is_wesl(tokens: &Tokens) -> bool {
    let mut indices = tokens.indices();
    indices.any(|index| {
        tokens.get(index) == "import" || (tokens.get(index), tokens.get(index + 1)) == ("@", "if")
    })
}

impl<'s> Composed<'s> {
    pub(crate) fn new(
        root: &'s Shader,
        profile: &Profile,
        options: &VariantOptions,
    ) -> Result<Self, ShaderError> {
        // wesl rejects or misprints some valid WGSL, so plain WGSL bypasses wesl.
        if !is_wesl(&Tokens::new(root.text())) {
            return Ok(Self { text: root.text().into(), root, modules: Vec::new() });
        }
        let mut compile = wesl::CompileOptions { validate: false, ..Default::default() };
        let from_profile = [
            ("core", profile.level == Level::Core),
            ("compat", profile.level < Level::Core),
            ("fallback", profile.level == Level::Fallback),
            ("f16", profile.has(Feature::ShaderF16)),
        ];
        let flags = options.flags.iter().map(|flag| (flag, true)).chain(from_profile);
        compile.features.flags.extend(flags.map(|(flag, is_on)| (flag.to_owned(), is_on.into())));
        match wesl::compile_sourcemap(&root_path(), &Files(root), &ClashMangler::new(root), &compile) {
            Ok(result) => Ok(Self { text: result.syntax.to_string().into(), root, modules: result.modules }),
            Err(error) => Err(invalid(root, error)),
        }
    }

    pub(crate) fn file(&self) -> &str {
        self.root.name()
    }

    /// Maps a byte offset in the composed text to its location in the author's source.
    pub(crate) fn locate(&self, offset: usize) -> Option<Location> {
        if let Cow::Borrowed(text) = self.text {
            return location(self.root.name(), text, offset);
        }
        // Composition reprints each declaration, so the place is found again as "the nth use of this word".
        let composed = Tokens::new(&self.text);
        let token = composed.at(offset);
        let declaration = composed.declarations().find(|declaration| declaration.tokens.contains(&token))?;
        let word = composed.get(token);
        let earlier_uses =
            (declaration.tokens.start..token).filter(|&index| composed.get(index) == word).count();
        let paths = std::iter::once(root_path()).chain(self.modules.iter().cloned());
        paths.filter_map(|path| Files(self.root).get(&path)).find_map(|(file, text)| {
            let written = Tokens::new(text);
            let tokens = match declaration.name {
                "" => written.find(written.indices(), word).map(|_| written.indices())?,
                name => written.declaration(name)?,
            };
            let found = tokens.clone().filter(|&index| written.get(index) == word).nth(earlier_uses);
            location(file, text, written.span(found.unwrap_or(tokens.start)).start)
        })
    }
}

fn first_mention(root: &Shader, name: &str) -> Option<Location> {
    root.files().find_map(|file| {
        let tokens = Tokens::new(file.text());
        location(file.name(), file.text(), tokens.span(tokens.find(tokens.indices(), name)?).start)
    })
}

fn invalid(root: &Shader, error: wesl::Error) -> ShaderError {
    let mut diagnostic = wesl::Diagnostic::from(error);
    while let wesl::Error::ResolveError(ResolveError::Error(inner)) | wesl::Error::Error(inner) =
        &*diagnostic.error
    {
        diagnostic = inner.clone();
    }
    let path = diagnostic.detail.module_path.clone().unwrap_or_else(root_path);
    let (file, text) = Files(root).get(&path).unwrap_or((root.name(), root.text()));
    let offset = diagnostic
        .detail
        .span
        .and_then(|span| Some(as_written(in_one_package(text).get(..span.start)?).len()));
    let location = match &*diagnostic.error {
        // wesl blames the module that lacks the name.
        wesl::Error::ImportError(wesl::ImportError::MissingDecl(_, name)) => first_mention(root, name),
        _ => offset.and_then(|offset| location(file, text, offset)),
    };
    ShaderError::Invalid { file: file.to_owned(), location, message: as_written(&message(&diagnostic.error)) }
}

/// Formats a wesl error. wesl's own `Display` would link its renderer of source snippets, which is 25 kB more
/// to download.
fn message(error: &wesl::Error) -> String {
    use wesl::{Error, ImportError};
    match error {
        Error::ParseError(error) => error.to_string(),
        Error::ValidateError(error) => error.to_string(),
        Error::CondCompError(error) => error.to_string(),
        Error::Custom(text) => text.clone(),
        Error::Error(inner) => message(&inner.error),
        Error::ResolveError(error) | Error::ImportError(ImportError::ResolveError(error)) => match error {
            ResolveError::FileNotFound(path, cause) => format!("there is no file {path:?}: {cause}"),
            ResolveError::ModuleNotFound(path, cause) => format!("module not found: `{path}` ({cause})"),
            ResolveError::Error(inner) => message(&inner.error),
        },
        Error::ImportError(ImportError::DuplicateSymbol(name)) => format!("`{name}` is declared twice"),
        Error::ImportError(ImportError::MissingDecl(path, name)) => {
            format!("module `{path}` has no declaration `{name}`")
        }
        Error::ImportError(ImportError::Private(name, path)) => {
            format!("module `{path}` imports `{name}`, but does not publish it")
        }
        #[allow(
            unreachable_patterns,
            reason = "another crate may turn on the features of wesl that add variants"
        )]
        _ => "wesl cannot compose it".to_owned(),
    }
}
