use std::sync::Arc;

/// One file of a [`CustomMaterial`](crate::CustomMaterial)'s WESL. Clones share the text.
#[derive(Clone, Debug, PartialEq)]
pub struct ShaderFile {
    name: Arc<str>,
    text: Arc<str>,
    rust_file: Option<&'static str>,
}

impl ShaderFile {
    /// `name` is the file name that errors show.
    pub fn new(name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), text: text.into(), rust_file: None }
    }

    /// As [`new`](Self::new), with the Rust file to whose folder `name` is relative. Hot reload finds the file by it.
    #[doc(hidden)]
    pub fn embedded(name: &str, text: &str, rust_file: Option<&'static str>) -> Self {
        Self { rust_file, ..Self::new(name, text) }
    }

    /// The file name that errors show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text as its author wrote it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The Rust file that embedded the text, as `file!()` gave it.
    #[doc(hidden)]
    pub fn rust_file(&self) -> Option<&'static str> {
        self.rust_file
    }

    /// The name without its folders and its extension.
    pub(super) fn stem(&self) -> &str {
        let name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }
}
