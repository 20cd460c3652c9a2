use engine_assets::{LoadOptions, Loading, Source};
use engine_resources::Feature;
use engine_scene::{BlockFamily, Environment, Image, Model};

use super::Engine;

impl Engine {
    /// Load options that fit this device's texture size limit and compressed formats, for the functions in
    /// [`assets`](crate::assets).
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        options.max_texture_size = self.gpu().profile().max_texture_size();
        let families = [
            (Feature::TextureCompressionBc, BlockFamily::Bc),
            (Feature::TextureCompressionAstc, BlockFamily::Astc),
            (Feature::TextureCompressionEtc2, BlockFamily::Etc2),
        ];
        let granted = families.into_iter().filter(|&(feature, _)| self.gpu().profile().has(feature));
        options.block_families = granted.map(|(_, family)| family).collect();
        options
    }

    /// Resolves relative paths to the files in an app's package, such as an APK.
    #[doc(hidden)]
    #[cfg(not(target_arch = "wasm32"))]
    pub fn set_package(&mut self, package: engine_assets::Package) {
        self.package = Some(package);
    }

    fn locate(&self, source: Source) -> Source {
        #[cfg(not(target_arch = "wasm32"))]
        let source = self.package.iter().fold(source, Source::or_in);
        source
    }

    /// Loads a `.gltf` or `.glb` file for this device, and logs its warnings. In a browser a path is a URL,
    /// and on Android a relative one names an asset of the APK.
    pub fn load(&self, source: impl Into<Source>) -> Loading<Model> {
        engine_assets::load_model(self.locate(source.into()), &self.load_options())
    }

    /// Loads an equirectangular image, a KTX2 cube, or a folder of six faces, for this device.
    pub fn load_environment(&self, source: impl Into<Source>) -> Loading<Environment> {
        engine_assets::load_environment(self.locate(source.into()), &self.load_options())
    }

    /// Copies the current contents of a page's canvas, image or video element into an image for this device.
    #[cfg(target_arch = "wasm32")]
    pub fn read_element(&self, element: &web_sys::HtmlElement) -> Result<Image, engine_assets::LoadError> {
        engine_assets::read_element(element, &self.load_options())
    }

    /// Loads a file's raw bytes, such as a font or a `.cube` file.
    pub fn load_bytes(&self, source: impl Into<Source>) -> Loading<Vec<u8>> {
        engine_assets::load_bytes(self.locate(source.into()), &self.load_options())
    }

    /// Loads an image for this device.
    pub fn load_image(&self, source: impl Into<Source>) -> Loading<Image> {
        engine_assets::load_image(self.locate(source.into()), &self.load_options())
    }
}
