use engine_resources::Attachment;
use engine_scene::{NodeId, TextureId};

/// One picture of a frame: a camera, and where its picture goes.
#[derive(Clone, Debug)]
pub struct ViewTarget {
    pub(crate) camera: NodeId,
    pub(crate) target: Target,
    pub(crate) viewport: Option<[u32; 4]>,
    pub(crate) scale: f32,
    pub(crate) is_premultiplied: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Target {
    Display(Attachment),
    Texture(TextureId),
}

impl ViewTarget {
    /// Fills all of a target. A plain unorm format is given sRGB-encoded colour, and a float one linear colour.
    pub fn new(camera: NodeId, target: impl Into<Attachment>) -> Self {
        Self {
            camera,
            target: Target::Display(target.into()),
            viewport: None,
            scale: 1.0,
            is_premultiplied: false,
        }
    }

    /// Fills a [`Texture::target`](engine_scene::Texture::target) with radiance, for later views to show. The stages
    /// after [`Stage::Forward`](crate::Stage::Forward) are left out.
    pub fn texture(camera: NodeId, texture: TextureId) -> Self {
        Self { camera, target: Target::Texture(texture), viewport: None, scale: 1.0, is_premultiplied: false }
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
}
