//! The texts that hot reload has put in place of a game's shaders.

use engine_shader::Shader;

use crate::Gpu;

/// Identifies one shader file by where it was embedded, its name and its original text. Its modules do not count.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct FileKey {
    rust_file: Option<&'static str>,
    name: String,
    text: String,
}

impl FileKey {
    fn of(shader: &Shader) -> Self {
        Self { rust_file: shader.rust_file(), name: shader.name().to_owned(), text: shader.text().to_owned() }
    }
}

impl Gpu {
    /// From now on, compiles `text` wherever `original` is a shader or a module. Pipelines that were handed out stay as
    /// they are.
    #[doc(hidden)]
    pub fn edit_shader(&self, original: &Shader, text: &str) {
        let (cache, edited) = (&mut *self.0.pipelines.borrow_mut(), FileKey::of(original));
        if cache.edits.get(&edited).map_or(original.text(), String::as_str) == text {
            return;
        }
        let is_untouched = |shader: &Shader| shader.files().all(|file| FileKey::of(file) != edited);
        cache.render.retain(|desc, _| is_untouched(&desc.shader));
        cache.families.clear();
        cache.compute.retain(|(shader, _), _| is_untouched(shader));
        cache.edits.insert(edited, text.to_owned());
    }

    /// A shader as it is compiled, with its edits.
    #[doc(hidden)]
    pub fn edited(&self, shader: &Shader) -> Shader {
        let edits = &self.0.pipelines.borrow().edits;
        if edits.is_empty() {
            shader.clone()
        } else {
            shader.edited(&|file| edits.get(&FileKey::of(file)).cloned())
        }
    }

    /// The shader of each pipeline, as the game gave it.
    #[doc(hidden)]
    pub fn pipeline_shaders(&self) -> Vec<Shader> {
        let cache = self.0.pipelines.borrow();
        let render = cache.render.keys().map(|desc| &desc.shader);
        render.chain(cache.compute.keys().map(|(shader, _)| shader)).cloned().collect()
    }
}
