use std::sync::Arc;

use engine_assets::{LoadOptions, Loading, Source};
use engine_device::{Device, Surface, WindowHandle, negotiate, negotiate_for_window};
use engine_render::{Frame, Pass, PassId, Renderer, Stage, ViewTarget};
use engine_resources::{Feature, Gpu, Texture, TextureDesc, TextureFormat};
use engine_scene::{BlockFamily, Environment, Model, NodeId, Scene};

use crate::{Config, Error, Result, Screenshot};

/// A device, a scene, and a renderer that draws the scene to a window or to a texture.
pub struct Engine {
    scene: Scene,
    renderer: Renderer,
    surface: Option<Surface>,
    offscreen: Option<Texture>,
    size: [u32; 2],
    camera: Option<NodeId>,
}

impl Engine {
    /// An engine with no window. Its pictures come out through [`screenshot`](Self::screenshot).
    pub async fn new(config: &Config) -> Result<Self> {
        let mut engine = Self::with_device(config, negotiate(&config.requirements).await?, None)?;
        engine.offscreen()?;
        Ok(engine)
    }

    /// An engine that draws to a window, for a game that runs its own loop.
    pub async fn with_window(config: &Config, window: Arc<dyn WindowHandle>) -> Result<Self> {
        let (device, surface) = negotiate_for_window(&config.requirements, window).await?;
        Self::with_device(config, device, Some(surface))
    }

    fn with_device(config: &Config, device: Device, surface: Option<Surface>) -> Result<Self> {
        let renderer = Renderer::new(Gpu::new(device))?;
        Ok(Self {
            scene: Scene::default(),
            renderer,
            surface,
            offscreen: None,
            size: config.size,
            camera: None,
        })
    }

    /// The device, with what it was granted.
    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to change.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// The renderer: its path and its passes.
    pub fn renderer_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// Adds a pass at the end of a stage.
    pub fn add_pass<P: Pass>(&mut self, stage: Stage, pass: P) -> Result<PassId<P>> {
        Ok(self.renderer.passes().add(stage, pass)?)
    }

    /// A pass's settings.
    pub fn pass_mut<P: Pass>(&mut self, id: PassId<P>) -> Result<&mut P> {
        Ok(self.renderer.passes().get_mut(id)?)
    }

    /// The settings of the first pass of a type, such as a built-in one.
    pub fn find_pass<P: Pass>(&mut self) -> Result<&mut P> {
        let id = self.renderer.passes().find()?;
        self.pass_mut(id)
    }

    /// What this device can hold, for the functions in [`assets`](crate::assets).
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

    /// Loads a `.gltf` or `.glb` file for this device, and logs its warnings.
    pub fn load(&self, source: impl Into<Source>) -> Loading<Model> {
        engine_assets::load_model(source, &self.load_options())
    }

    /// Loads an equirectangular image, a KTX2 cube, or a folder of six faces, for this device.
    pub fn load_environment(&self, source: impl Into<Source>) -> Loading<Environment> {
        engine_assets::load_environment(source, &self.load_options())
    }

    /// The picture's width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Follows a window's new size, or changes the size of screenshots.
    pub fn resize(&mut self, width: u32, height: u32) {
        self.size = [width, height];
    }

    /// Chooses the camera. Until then, it is the scene's first.
    pub fn look_through(&mut self, camera: NodeId) {
        self.camera = Some(camera);
    }

    /// Draws a frame. It gives `None` when the window is hidden or has no area, and nothing was drawn.
    pub fn render(&mut self) -> Result<Option<Frame>> {
        let (gpu, [width, height]) = (self.gpu().clone(), self.size);
        let Some(surface) = &mut self.surface else {
            return self.offscreen().and_then(|target| self.render_to(&target)).map(Some);
        };
        let Some(image) = surface.acquire(gpu.device(), width, height)? else { return Ok(None) };
        let frame = self.render_to(&gpu.surface_texture(&image))?;
        image.present(gpu.device());
        Ok(Some(frame))
    }

    /// Draws several views as one frame, each with its own camera and target.
    pub fn render_views(&mut self, views: &[ViewTarget]) -> Result<Frame> {
        Ok(self.renderer.render(&mut self.scene, views)?)
    }

    /// Draws a frame to a texture, and reads it back.
    pub async fn screenshot(&mut self) -> Result<Screenshot> {
        let target = self.offscreen()?;
        self.render_to(&target)?;
        let read = self.gpu().read_texture(&target.region())?.finish().await?;
        Ok(Screenshot { width: read.width, height: read.height, pixels: read.bytes.as_chunks().0.to_vec() })
    }

    fn render_to(&mut self, target: &Texture) -> Result<Frame> {
        let camera =
            self.camera.or_else(|| self.scene.cameras().next().map(|(id, _)| id)).ok_or(Error::NoCamera)?;
        self.render_views(&[ViewTarget::new(camera, target)])
    }

    fn offscreen(&mut self) -> Result<Texture> {
        let desc = TextureDesc::d2("picture", TextureFormat::Rgba8Unorm, self.size[0], self.size[1]);
        let texture = match self.offscreen.take().filter(|texture| *texture.desc() == desc) {
            Some(texture) => texture,
            None => self.gpu().texture(&desc)?,
        };
        Ok(self.offscreen.insert(texture).clone())
    }
}
