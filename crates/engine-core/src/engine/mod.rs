#[cfg(feature = "effects")]
mod baking;
mod drawing;
#[cfg(feature = "effects")]
mod effects;
#[cfg(feature = "hot-reload")]
mod hot_reload;
mod loading;
mod output;
mod pacing;
mod recovery;
mod window;

use std::sync::Arc;

use engine_device::{Device, Requirements, WindowHandle, negotiate, negotiate_for_window};
use engine_render::{BuiltInPass, Frame, Pass, PassId, Place, Renderer};
use engine_resources::{DriverProbe, Gpu};
use engine_scene::Scene;
use output::Output;

use crate::{Config, Governor, Pane, Result};

/// Tells whether the GPU has finished some work.
type HasEnded = Box<dyn Fn(&Gpu) -> bool>;

/// A device, a scene, and a renderer that draws the scene to a window or to a texture.
///
/// ```no_run
/// # use engine_core::prelude::*;
/// # async fn picture() -> Result<(), Box<dyn std::error::Error>> {
/// let mut engine = Engine::new(&Config::default().size(640, 360)).await?;
/// let model = engine.load("robot.glb").await?;
/// let scene = engine.scene_mut();
/// scene.spawn(&model)?;
/// scene.add(Node::sun(vec3(-1.0, -2.0, -1.5), 4.0))?;
/// scene.add(Node::camera(Camera::perspective(0.8, 0.1)).at(vec3(0.0, 1.0, 3.0)))?;
/// engine.screenshot().await?.save("robot.png")?;
/// # Ok(()) }
/// ```
pub struct Engine {
    output: Output,
    scene: Scene,
    renderer: Renderer,
    panes: Vec<Pane>,
    last_frame: Option<Frame>,
    governor: Option<Governor>,
    gpu_work: Option<HasEnded>,
    /// Whether the last frame had to wait for the GPU.
    is_gpu_behind: bool,
    requirements: Requirements,
    negotiation: Option<recovery::Negotiation>,
    /// The test of the device's driver, until that has ended.
    probe: Option<DriverProbe>,
    #[cfg(not(target_arch = "wasm32"))]
    package: Option<engine_assets::Package>,
    #[cfg(feature = "hot-reload")]
    watcher: hot_reload::Watcher,
    #[cfg(feature = "hud")]
    pub(crate) hud: crate::hud::Hud,
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").field("renderer", &self.renderer).finish_non_exhaustive()
    }
}

impl Engine {
    /// An engine with no window, whose pictures come out through [`screenshot`](Self::screenshot).
    pub async fn new(config: &Config) -> Result<Self> {
        let mut engine = Self::with_device(
            config,
            negotiate(&config.requirements).await?,
            Output::new(config.size, None),
        )?;
        engine.probed_device().await?;
        engine.output.texture(engine.renderer.gpu())?;
        Ok(engine)
    }

    /// An engine that draws to a window or a canvas, for a game that runs its own loop.
    pub async fn with_window(config: &Config, window: Arc<dyn WindowHandle>) -> Result<Self> {
        let (device, surface) = negotiate_for_window(&config.requirements, window.clone()).await?;
        let mut output = Output::new(config.size, Some(window));
        output.surface = Some(surface);
        let mut engine = Self::with_device(config, device, output)?;
        engine.poll_probe()?;
        Ok(engine)
    }

    fn with_device(config: &Config, device: Device, output: Output) -> Result<Self> {
        let mut renderer = Renderer::new(Gpu::new(device))?;
        renderer.streaming = config.streaming;
        Ok(Self {
            output,
            scene: Scene::default(),
            renderer,
            panes: Vec::new(),
            last_frame: None,
            governor: None,
            gpu_work: None,
            is_gpu_behind: false,
            requirements: config.requirements.clone(),
            negotiation: None,
            probe: Some(DriverProbe::default()),
            #[cfg(not(target_arch = "wasm32"))]
            package: None,
            #[cfg(feature = "hot-reload")]
            watcher: hot_reload::Watcher::default(),
            #[cfg(feature = "hud")]
            hud: crate::hud::Hud::default(),
        })
    }

    /// The device, with what it was granted. After a loss, this is another device.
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

    /// The renderer, with its settings and its pass times.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// The renderer, to change its settings and its passes.
    pub fn renderer_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// Adds a pass at the end of a [`Stage`](engine_render::Stage), or gives it a [`Role`](engine_render::Role) in place
    /// of the pass that had that.
    pub fn add_pass<P: Pass>(&mut self, place: impl Into<Place>, pass: P) -> Result<PassId<P>> {
        Ok(self.renderer.passes_mut().add(place, pass)?)
    }

    /// Adds one of the engine's passes, in its own role or stage.
    pub fn add_built_in<P: BuiltInPass>(&mut self, pass: P) -> Result<PassId<P>> {
        Ok(self.renderer.passes_mut().add_built_in(pass)?)
    }

    /// A pass's settings.
    pub fn pass_mut<P: Pass>(&mut self, id: PassId<P>) -> Result<&mut P> {
        Ok(self.renderer.passes_mut().get_mut(id)?)
    }

    /// The settings of the first pass of a type, such as a built-in one.
    pub fn find_pass_mut<P: Pass>(&mut self) -> Result<&mut P> {
        let id = self.renderer.passes_mut().find()?;
        self.pass_mut(id)
    }
}
