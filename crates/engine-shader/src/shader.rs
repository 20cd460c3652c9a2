use std::{
    hash::{BuildHasher, Hash, Hasher},
    sync::Arc,
};

use rustc_hash::FxBuildHasher;

use crate::syntax::Tokens;

/// The source of a shader: WGSL, or WESL (WGSL with `import` and `@if`). Clones are cheap.
///
/// `import engine::…` reaches the engine's modules, and `import package::NAME` those given to
/// [`with_module`](Self::with_module).
#[derive(Clone, Debug)]
pub struct Shader {
    file: Arc<File>,
    modules: Arc<[(String, Shader)]>,
    /// Pipelines are described and looked up in every frame, so a text is copied and hashed only once.
    hash: u64,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct File {
    name: String,
    text: String,
    /// The Rust file that embedded the shader, as `file!()` gives it. `name` is relative to that file's folder.
    rust_file: Option<&'static str>,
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
        let file = File { name: name.into(), text, rust_file };
        Self { hash: FxBuildHasher.hash_one(&file), file: Arc::new(file), modules: Arc::default() }
    }

    /// Makes `module` importable as `package::NAME`. Its own modules come along.
    pub fn with_module(self, name: impl Into<String>, module: Shader) -> Self {
        let added = (name.into(), module);
        let hash = FxBuildHasher.hash_one((self.hash, &added));
        let modules = self.modules.iter().chain(&*added.1.modules).chain([&added]).cloned().collect();
        Self { modules, hash, ..self }
    }

    /// The file name that errors show.
    pub fn name(&self) -> &str {
        &self.file.name
    }

    /// The text as its author wrote it.
    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// The Rust file that embedded the shader, as `file!()` gave it.
    #[doc(hidden)]
    pub fn rust_file(&self) -> Option<&'static str> {
        self.file.rust_file
    }

    /// Whether the shader's own text declares something of a name.
    #[doc(hidden)]
    pub fn declares(&self, name: &str) -> bool {
        Tokens::new(self.text()).declaration(name).is_some()
    }

    /// Whether the shader or one of its modules has a word, outside of comments.
    pub fn mentions(&self, word: &str) -> bool {
        self.files()
            .map(|file| Tokens::new(file.text()))
            .any(|tokens| tokens.find(tokens.indices(), word).is_some())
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
        let text = edit(self);
        let alone = Self::embedded(self.name(), text.as_deref().unwrap_or(self.text()), self.rust_file());
        self.modules
            .iter()
            .fold(alone, |shader, (name, module)| shader.with_module(name, module.edited(edit)))
    }

    /// The shader's modules, and then the shader itself.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = &Shader> {
        self.modules.iter().map(|(_, module)| module).chain([self])
    }

    pub(crate) fn module(&self, name: &str) -> Option<&Shader> {
        self.modules.iter().rev().find(|(key, _)| key == name).map(|(_, module)| module)
    }
}

impl From<engine_shaders::File> for Shader {
    fn from(file: engine_shaders::File) -> Self {
        Self::new(file.path, file.text)
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.file == other.file && self.modules == other.modules
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}
