use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use crate::tokens::Tokens;

/// The source of a shader: WGSL, or WESL (WGSL with `import` and `@if`). Clones are cheap.
///
/// `import engine::…` reaches the engine's modules, and `import package::NAME` those given to
/// [`with_module`](Self::with_module).
#[derive(Clone, Debug)]
pub struct Shader {
    source: Arc<Source>,
    /// Pipelines are looked up by shader in every frame, so the text is hashed only once.
    hash: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Source {
    name: String,
    text: String,
    /// The Rust file that embedded the shader, as `file!()` gives it. `name` is relative to that file's folder.
    rust_file: Option<&'static str>,
    modules: Vec<(String, Shader)>,
}

/// Embeds a shader file, found as [`include_str!`] finds it.
#[macro_export]
macro_rules! shader {
    ($path:literal) => {
        $crate::Shader::embedded(
            $path,
            include_str!($path),
            // `file!()` is absolute in a crate outside the workspace, and a release build must not hold such a path.
            const {
                match file!().as_bytes() {
                    [b'/' | b'\\', ..] | [_, b':', ..] if !cfg!(debug_assertions) => None,
                    _ => Some(file!()),
                }
            },
        )
    };
}

impl Shader {
    /// `name` is the file name that errors show.
    pub fn new(name: impl Into<String>, text: impl AsRef<str>) -> Self {
        Self::embedded(name, text, None)
    }

    /// As [`new`](Self::new), with the Rust file to whose folder `name` is relative. Hot reload finds the file by it.
    #[doc(hidden)]
    pub fn embedded(name: impl Into<String>, text: impl AsRef<str>, rust_file: Option<&'static str>) -> Self {
        let text = text.as_ref().trim_start_matches('\u{feff}').to_owned();
        Self::from_source(Source { name: name.into(), text, rust_file, modules: Vec::new() })
    }

    /// Makes `module` importable as `package::NAME`.
    pub fn with_module(self, name: impl Into<String>, module: Shader) -> Self {
        let mut source = Arc::unwrap_or_clone(self.source);
        source.modules.push((name.into(), module));
        Self::from_source(source)
    }

    /// The file name that errors show.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The text as its author wrote it.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The Rust file that embedded the shader, as `file!()` gave it.
    #[doc(hidden)]
    pub fn rust_file(&self) -> Option<&'static str> {
        self.source.rust_file
    }

    /// Whether the shader's own text declares something of a name.
    #[doc(hidden)]
    pub fn declares(&self, name: &str) -> bool {
        Tokens::new(self.text()).declaration(name).is_some()
    }

    /// Whether the shader's own text, outside of comments, names one of the engine's modules.
    #[doc(hidden)]
    pub fn imports(&self, module: &str) -> bool {
        let tokens = Tokens::new(self.text());
        tokens.indices().any(|index| [0, 1, 2].map(|ahead| tokens.get(index + ahead)) == [module, ":", ":"])
    }

    /// A copy in which the shader and each of its modules has any new text that `edit` gives for it.
    #[doc(hidden)]
    pub fn edited(&self, edit: &impl Fn(&Shader) -> Option<String>) -> Self {
        let Source { name, text, rust_file, modules } = &*self.source;
        let modules = modules.iter().map(|(name, module)| (name.clone(), module.edited(edit))).collect();
        Self::from_source(Source {
            name: name.clone(),
            text: edit(self).unwrap_or_else(|| text.clone()),
            rust_file: *rust_file,
            modules,
        })
    }

    /// The shader's modules, and then the shader itself.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = &Shader> {
        self.source.modules.iter().map(|(_, module)| module).chain([self])
    }

    pub(crate) fn module(&self, name: &str) -> Option<&Shader> {
        self.source.modules.iter().rev().find(|(key, _)| key == name).map(|(_, module)| module)
    }

    fn from_source(source: Source) -> Self {
        let mut hasher = DefaultHasher::new();
        source.hash(&mut hasher);
        Self { source: Arc::new(source), hash: hasher.finish() }
    }
}

impl From<engine_shaders::File> for Shader {
    fn from(file: engine_shaders::File) -> Self {
        Self::new(file.path, file.text)
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.source == other.source
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}
