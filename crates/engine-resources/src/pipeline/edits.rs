//! Shaders are embedded, so a reloaded file is matched to its shader by the text that it first had.

use engine_shader::Shader;

use crate::Gpu;

impl Gpu {
    /// From now on, compiles `edited` wherever a shader or a module has the text of `original`. Pipelines that were
    /// handed out stay as they are.
    #[doc(hidden)]
    pub fn edit_shader(&self, original: &Shader, edited: &Shader) {
        let cache = &mut *self.0.pipelines.borrow_mut();
        if cache.edits.get(original.text()).map_or(original.text(), String::as_str) == edited.text() {
            return;
        }
        cache.edits.insert(original.text().to_owned(), edited.text().to_owned());
        let is_untouched =
            |shader: &Shader| *shader == shader.edited(&|text| (text == original.text()).then(String::new));
        cache.render.retain(|desc, _| is_untouched(&desc.shader));
        cache.compute.retain(|(shader, _), _| is_untouched(shader));
    }

    /// What is compiled for a shader.
    #[doc(hidden)]
    pub fn edited(&self, shader: &Shader) -> Shader {
        let edits = &self.0.pipelines.borrow().edits;
        if edits.is_empty() { shader.clone() } else { shader.edited(&|text| edits.get(text).cloned()) }
    }
}
