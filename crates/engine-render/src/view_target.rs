use engine_resources::Attachment;
use engine_scene::{NodeId, TextureId};

use crate::{Quality, Settings, Smoothing};

/// One picture of a frame: a camera, and where its picture goes.
#[derive(Clone, Debug)]
pub struct ViewTarget {
    pub(crate) camera: Option<NodeId>,
    pub(crate) target: Target,
    pub(crate) viewport: Option<[u32; 4]>,
    pub(crate) scale: f32,
    pub(crate) density: f32,
    pub(crate) is_premultiplied: bool,
    pub(crate) settings: Settings,
    pub(crate) place: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Target {
    Display(Attachment),
    Texture(TextureId),
}

impl ViewTarget {
    /// Fills all of a target. A plain unorm format is given sRGB-encoded colour, and a float one linear colour.
    pub fn new(camera: NodeId, target: impl Into<Attachment>) -> Self {
        Self::of(Some(camera), Target::Display(target.into()))
    }

    /// Fills all of a target with only the background, for a HUD to be drawn over.
    pub fn background(target: impl Into<Attachment>) -> Self {
        Self::of(None, Target::Display(target.into()))
            .settings(Settings::default().quality(Quality::Low).smoothing(Smoothing::Off).shadows(false))
    }

    fn of(camera: Option<NodeId>, target: Target) -> Self {
        Self {
            camera,
            target,
            viewport: None,
            scale: 1.0,
            density: 1.0,
            is_premultiplied: false,
            settings: Settings::default(),
            place: None,
        }
    }

    /// Gives this view a preset and effects of its own.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Says which pane it is, for [`ViewKind`](crate::ViewKind) and for what it keeps between frames. Otherwise that is
    /// its place in the frame's list.
    pub fn pane(self, place: usize) -> Self {
        Self { place: Some(place), ..self }
    }

    /// Fills a [`Texture::target`](engine_scene::Texture::target) with radiance, for later views to show. The stages
    /// after [`Stage::Forward`](crate::Stage::Forward) are left out.
    pub fn texture(camera: NodeId, texture: TextureId) -> Self {
        Self::of(Some(camera), Target::Texture(texture))
    }

    /// Fills only a part of a target made by [`new`](Self::new): x, y, width and height, from the top left.
    pub fn viewport(self, rect: [u32; 4]) -> Self {
        Self { viewport: Some(rect), ..self }
    }

    /// Whether a target made by [`new`](Self::new) gets premultiplied alpha, as a window needs, and not straight.
    pub fn premultiplied(self, is_premultiplied: bool) -> Self {
        Self { is_premultiplied, ..self }
    }

    /// Multiplies [`Renderer::scale`](crate::Renderer::scale), for this view of a target made by [`new`](Self::new).
    pub fn scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// As [`scale`](Self::scale), and on top of it, for a display with more pixels than are worth drawing. TAA does not undo it.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }
}
