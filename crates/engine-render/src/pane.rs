use engine_resources::Attachment;
use engine_scene::{NodeId, TextureId, ViewCamera};
use glam::{Vec2, Vec4};

use crate::Settings;

/// One view of a frame: a camera, and where its picture goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pane {
    camera: NodeId,
    output: PaneOutput,
    pub(crate) settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum PaneOutput {
    /// The left, the top, the right and the bottom, as shares of the picture.
    Area(Vec4),
    Texture(TextureId),
}

impl Pane {
    /// A pane that fills the whole picture.
    pub fn new(camera: NodeId) -> Self {
        Self::area(camera, Vec2::ZERO, Vec2::ONE)
    }

    /// A pane that fills a part of the picture, which runs from (0, 0) at its top left to (1, 1).
    pub fn area(camera: NodeId, top_left: Vec2, bottom_right: Vec2) -> Self {
        let output = PaneOutput::Area(Vec4::from((top_left, bottom_right)));
        Self { camera, output, settings: Settings::default() }
    }

    /// A pane that fills a [`Texture::target`](engine_scene::Texture::target) with radiance, for materials in later
    /// panes to show. The stages after [`Stage::Forward`](crate::Stage::Forward) are left out.
    pub fn texture(camera: NodeId, texture: TextureId) -> Self {
        Self { camera, output: PaneOutput::Texture(texture), settings: Settings::default() }
    }

    /// Gives the pane a preset and effects of its own.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// The node of the pane's camera.
    pub fn camera(self) -> NodeId {
        self.camera
    }

    /// The scene's texture that the pane fills, if it fills one.
    pub fn target_texture(self) -> Option<TextureId> {
        if let PaneOutput::Texture(texture) = self.output { Some(texture) } else { None }
    }

    /// The pane's x, y, width and height in a picture of a size, if it covers any pixel.
    pub fn rect(self, [width, height]: [u32; 2]) -> Option<[u32; 4]> {
        let PaneOutput::Area(edges) = self.output else { return None };
        let size = Vec2::new(width as f32, height as f32);
        let [left, top, right, bottom] =
            (edges.clamp(Vec4::ZERO, Vec4::ONE) * Vec4::from((size, size))).round().as_uvec4().into();
        (left < right && top < bottom).then(|| [left, top, right - left, bottom - top])
    }
}

/// A view that is drawn to a [`Texture::target`](engine_scene::Texture::target) just before a pane, for that pane's
/// materials to show, as a mirror's is. It follows the render scale and the pixel ratio's limit, and comes
/// before [`Stage::Once`](crate::Stage::Once). While a renderer streams, it waits for its pipelines.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OffscreenView {
    /// The camera. Its projection is used whatever the texture's size.
    pub camera: ViewCamera,
    /// The texture that gets the view's radiance.
    pub texture: TextureId,
    /// The view's settings, before those of its pane.
    pub settings: Settings,
    /// Whether this frame draws the view. One that it does not draw is still compiled for.
    pub is_needed: bool,
}

impl OffscreenView {
    /// A view that is needed, with its pane's settings.
    pub fn new(camera: ViewCamera, texture: TextureId) -> Self {
        Self { camera, texture, settings: Settings::default(), is_needed: true }
    }
}

/// A texture that a frame draws to, with the panes that fill it.
#[derive(Clone, Debug)]
pub struct FrameTarget {
    pub(crate) attachment: Attachment,
    pub(crate) panes: Vec<Pane>,
    /// Each with the index of the pane that it comes before.
    pub(crate) offscreen_views: Vec<(usize, OffscreenView)>,
    pub(crate) pixel_ratio: f32,
    pub(crate) is_premultiplied: bool,
}

impl FrameTarget {
    /// The panes are drawn in order. With none, the target gets only the background, for a HUD to be drawn over.
    /// A plain unorm format is given sRGB-encoded colour, and a float format linear colour.
    pub fn new(attachment: impl Into<Attachment>, panes: impl IntoIterator<Item = Pane>) -> Self {
        Self {
            attachment: attachment.into(),
            panes: Vec::from_iter(panes),
            offscreen_views: Vec::new(),
            pixel_ratio: 1.0,
            is_premultiplied: false,
        }
    }

    /// The panes, in the order in which they are drawn.
    pub fn panes(&self) -> &[Pane] {
        &self.panes
    }

    /// The target's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.attachment.size()
    }

    /// Has a view drawn just before the pane at an index. The panes keep their numbers.
    pub fn add_offscreen_view(&mut self, before: usize, view: OffscreenView) {
        self.offscreen_views.push((before, view));
    }

    /// Sets the target's pixels along one logical pixel of the display. Above the preset's
    /// [`max_pixel_ratio`](crate::Quality::max_pixel_ratio) the scene is drawn smaller, which TAA does not undo.
    pub fn pixel_ratio(self, pixel_ratio: f32) -> Self {
        Self { pixel_ratio, ..self }
    }

    /// Sets whether the target gets premultiplied alpha, as a window needs, and not straight alpha.
    pub fn premultiplied(self, is_premultiplied: bool) -> Self {
        Self { is_premultiplied, ..self }
    }
}
