use std::task::{Context, Waker};

use engine_render::{Frame, FrameTarget, Quality, Stage, Throttle};
use engine_resources::{Readback, Texture, TextureDesc};
use engine_scene::{Extension, Model, NodeId, Ray, Scene, TextureId};
use glam::Vec2;

use super::Engine;
use crate::{Error, Governor, Pane, Result, Screenshot};

/// The side of a warm-up's target: large enough that a small pane still covers a pixel.
const WARM_UP_SIDE: u32 = 160;
/// The most frames that a screenshot draws. A pass that changes in every frame never lets a picture settle.
const MOST_SETTLING_FRAMES: u32 = 64;

/// The textures that the engine's panes draw to.
#[derive(Debug, Default)]
struct PaneTextures(Vec<TextureId>);

impl Extension for PaneTextures {
    fn list_textures(&self, _: &Scene, textures: &mut Vec<TextureId>) {
        textures.extend(&self.0);
    }
}

impl Engine {
    /// Chooses the camera. The default is the scene's first camera. A HUD needs none.
    pub fn look_through(&mut self, camera: NodeId) {
        self.set_panes([Pane::new(camera)]);
    }

    /// Chooses the views of each frame, in the order in which they are drawn. The scene keeps the textures that they draw to.
    pub fn set_panes(&mut self, panes: impl IntoIterator<Item = Pane>) {
        self.panes = panes.into_iter().collect();
        self.scene.extension_mut::<PaneTextures>().0 =
            self.panes.iter().filter_map(|pane| pane.target_texture()).collect();
    }

    fn panes(&self) -> Result<Vec<Pane>> {
        if !self.panes.is_empty() {
            return Ok(self.panes.clone());
        }
        self.scene.cameras().next().map(|(camera, _)| vec![Pane::new(camera)]).ok_or(Error::NoCamera)
    }

    /// The camera of the pane that draws to a texture.
    #[cfg(feature = "hud")]
    pub(crate) fn camera_of(&self, texture: TextureId) -> Option<engine_scene::Camera> {
        self.scene
            .camera(self.panes.iter().find(|pane| pane.target_texture() == Some(texture))?.camera())
            .ok()
    }

    /// The ray through a pixel of the picture, in the topmost pane there, for
    /// [`Scene::pick`](engine_scene::Scene::pick).
    pub fn ray(&self, pixel: Vec2) -> Option<Ray> {
        self.panes().ok()?.into_iter().rev().find_map(|pane| {
            let [x, y, width, height] = pane.rect(self.size())?;
            let within = pixel - Vec2::new(x as f32, y as f32);
            let is_inside =
                within.min_element() >= 0.0 && within.x < width as f32 && within.y < height as f32;
            Some(
                self.scene
                    .view_camera(pane.camera(), [width, height])
                    .ok()
                    .filter(|_| is_inside)?
                    .ray(within),
            )
        })
    }

    fn target(&self, picture: &Texture) -> Result<FrameTarget> {
        let panes = match self.panes() {
            Err(Error::NoCamera) if self.renderer.passes().has_any(Stage::Hud) => Vec::new(),
            panes => panes?,
        };
        Ok(FrameTarget::new(picture, panes)
            .pixel_ratio(self.pixel_ratio())
            .premultiplied(self.output.is_window(picture)))
    }

    pub(super) fn draw(&mut self, picture: &Texture) -> Result<Frame> {
        self.draw_targets(&mut [self.target(picture)?])
    }

    fn draw_targets(&mut self, targets: &mut [FrameTarget]) -> Result<Frame> {
        self.follow_scene(targets)?;
        Ok(self.renderer.render(&mut self.scene, targets)?)
    }

    #[cfg_attr(not(feature = "effects"), expect(unused_variables, reason = "only effects add views"))]
    fn follow_scene(&mut self, targets: &mut [FrameTarget]) -> Result<()> {
        #[cfg(feature = "effects")]
        engine_effects::follow(self.renderer.passes_mut(), &mut self.scene, targets)?;
        Ok(())
    }

    /// Draws a frame. It gives `None` when nothing was drawn: the window is suspended, hidden or has no area, or its
    /// surface or the device is being replaced.
    pub fn render(&mut self) -> Result<Option<Frame>> {
        self.render_and_notify(|| {})
    }

    /// As [`render`](Self::render), and calls `notify` just before it shows a frame that waits for the display.
    /// Wayland paces a window by that: pass winit's `pre_present_notify`.
    pub fn render_and_notify(&mut self, notify: impl Fn()) -> Result<Option<Frame>> {
        self.render_unless(false, &notify)
    }

    pub(crate) fn render_unless(&mut self, is_unseen: bool, notify: &dyn Fn()) -> Result<Option<Frame>> {
        self.last_frame = None;
        self.poll_probe()?;
        if is_unseen
            || self.output.is_suspended
            || self.poll_device(&mut Context::from_waker(Waker::noop()))?.is_pending()
            || self.must_keep_canvas_free()
        {
            self.scene.lines.clear();
            return Ok(None);
        }
        let frame = self.present(notify);
        self.scene.lines.clear();
        self.last_frame =
            frame.or_else(|error| if self.has_lost_device() { Ok(None) } else { Err(error) })?;
        Ok(self.last_frame.clone())
    }

    fn present(&mut self, notify: &dyn Fn()) -> Result<Option<Frame>> {
        let Some((picture, image)) = self.output.acquire(self.renderer.gpu())? else { return Ok(None) };
        #[cfg(feature = "hot-reload")]
        self.reload_shaders(&picture)?;
        // Vulkan would never get back the image of a frame that failed.
        let was_behind = self.is_gpu_busy();
        let frame = match self.draw(&picture) {
            Err(error) if image.is_some() => {
                drop((picture, image));
                self.output.surface = None;
                return Err(error);
            }
            drawn => drawn?,
        };
        self.gpu_work = self.governor.is_some().then(|| Box::new(self.gpu().fence()) as _);
        self.is_gpu_behind = was_behind;
        if let Some(image) = image {
            let was_busy = self.is_gpu_busy();
            self.output.has_vsync.then(notify);
            image.present(self.gpu().device());
            // Some drivers present a frame only once it is drawn, so that no frame is ever behind.
            self.is_gpu_behind |= was_busy && !self.is_gpu_busy();
        }
        Ok(Some(frame))
    }

    /// Whether the GPU still works on the last frame. Only a governor asks.
    fn is_gpu_busy(&self) -> bool {
        self.gpu_work.as_ref().is_some_and(|has_ended| !has_ended(self.gpu()))
    }

    /// The frame that the last call of [`render`](Self::render) drew.
    pub fn last_frame(&self) -> Option<&Frame> {
        self.last_frame.as_ref()
    }

    /// Draws panes to a game's own textures, as one frame. It gives `None` when the device is being replaced;
    /// the textures must then be made again.
    pub fn render_to(&mut self, targets: &[FrameTarget]) -> Result<Option<Frame>> {
        if self.negotiation.is_none() && !self.gpu().device().is_lost() {
            // The governor scales only the picture whose frames it times.
            let unscaled = self.renderer.throttle.map(|throttle| Throttle { scale: 1.0, ..throttle });
            match self.with_throttle(unscaled, |engine| engine.draw_targets(&mut targets.to_vec())) {
                Err(_) if self.has_lost_device() => {}
                drawn => return Ok(Some(drawn?)),
            }
        }
        self.scene.lines.clear();
        let _is_ready = self.poll_device(&mut Context::from_waker(Waker::noop()))?;
        Ok(None)
    }

    /// Draws a frame to a texture, and reads it back. It draws until the picture has settled, for up to 64 frames.
    pub async fn screenshot(&mut self) -> Result<Screenshot> {
        match self.read_picture().await {
            Err(_) if self.negotiation.is_some() || self.has_lost_device() => self.read_picture().await,
            read => read,
        }
    }

    async fn read_picture(&mut self) -> Result<Screenshot> {
        self.probed_device().await?;
        let mut frames = 0;
        loop {
            self.renderer.settle_next_frame();
            let picture = self.begin_screenshot()?.finish().await?;
            frames += 1;
            if self.renderer.is_settled() || frames == MOST_SETTLING_FRAMES {
                return Ok(picture);
            }
        }
    }

    /// As [`screenshot`](Self::screenshot), for a loop that must not wait: `take` the result in a later frame.
    /// It is a frame of its own, so every pass runs for it, and it waits for all of the scene.
    pub fn begin_screenshot(&mut self) -> Result<Readback<Screenshot>> {
        let (lines, streaming) = (self.scene.lines.clone(), self.renderer.streaming.take());
        let read = self.on_live_device(|engine| {
            let picture = engine.output.texture(engine.renderer.gpu())?;
            let drawn = engine.draw(&picture);
            // The window's own frame is still to come.
            engine.scene.lines.clone_from(&lines);
            drawn.and_then(|_| Ok(engine.gpu().read_texture(&picture.region())?))
        });
        self.renderer.streaming = streaming;
        Ok(read?.ok_or(Error::NoDevice)?.map(|read| Screenshot {
            width: read.width,
            height: read.height,
            pixels: read.bytes.as_chunks().0.to_vec(),
        }))
    }

    /// Uploads the scene and compiles every pipeline that it needs, so that play does not stall: for what is out of view,
    /// hidden or [expected](engine_render::Renderer::expect) too, and for each preset that the governor may choose.
    pub fn prepare(&mut self) -> Result<()> {
        self.on_live_device(Self::prepare_presets).map(drop)
    }

    fn prepare_presets(&mut self) -> Result<()> {
        self.end_overruled_governor();
        let picture = self.gpu().texture(&TextureDesc::d2(
            "warm-up",
            self.output.format(),
            WARM_UP_SIDE,
            WARM_UP_SIDE,
        ))?;
        let (mut targets, size) = ([self.target(&picture)?], Some(self.size()));
        self.follow_scene(&mut targets)?;
        // A governor also scales the picture, as a display that is too dense for every preset does.
        let scaled = targets.clone().map(|target| target.pixel_ratio(2.0 * Quality::High.max_pixel_ratio()));
        for quality in self.governor().map(Governor::presets).unwrap_or_default() {
            let throttle = Some(Throttle { quality, scale: 1.0 });
            self.with_throttle(throttle, |engine| {
                engine.renderer.prepare_for_size(&mut engine.scene, &scaled, size)
            })?;
        }
        Ok(self.renderer.prepare_for_size(&mut self.scene, &targets, size).map(drop)?)
    }

    fn with_throttle<T>(&mut self, throttle: Option<Throttle>, work: impl FnOnce(&mut Self) -> T) -> T {
        let governors = std::mem::replace(&mut self.renderer.throttle, throttle);
        let outcome = work(self);
        self.renderer.throttle = governors;
        outcome
    }

    /// As [`prepare`](Self::prepare), and also for a model that is spawned later.
    pub fn prepare_model(&mut self, model: &Model) -> Result<()> {
        let copy = self.scene.spawn(model)?;
        let prepared = self.prepare();
        self.scene.remove(copy)?;
        prepared
    }
}
