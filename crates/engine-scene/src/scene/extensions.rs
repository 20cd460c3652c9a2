use std::any::Any;

use super::Scene;
use crate::TextureId;

/// Data of a game's or a library's own that belongs to a scene, for its passes to draw. A scene has one of each type.
pub trait Extension: Any + Send + Sync + std::fmt::Debug {
    /// Adds the textures that the extension needs, which then cannot be removed.
    fn list_textures(&self, _scene: &Scene, _textures: &mut Vec<TextureId>) {}

    /// Whether the scene's time changes what the extension draws, for [`Scene::is_animating`].
    fn is_animating(&self, _scene: &Scene) -> bool {
        false
    }
}

impl Scene {
    /// The scene's extension of type `T`, once [`extension_mut`](Self::extension_mut) has created it.
    pub fn extension<T: Extension>(&self) -> Option<&T> {
        self.extensions.iter().find_map(|extension| (&**extension as &dyn Any).downcast_ref())
    }

    /// The scene's extension of type `T`, which is created with its default value on first use.
    pub fn extension_mut<T: Extension + Default>(&mut self) -> &mut T {
        if self.extension::<T>().is_none() {
            self.extensions.push(Box::new(T::default()));
        }
        let found = self
            .extensions
            .iter_mut()
            .find_map(|extension| (&mut **extension as &mut dyn Any).downcast_mut());
        found.expect("it was added above")
    }
}
