use engine_render::{Settings, ViewTarget};
use engine_resources::Texture;
use engine_scene::{NodeId, TextureId};
use glam::{Vec2, Vec4};

/// One of the views that an [`Engine`](crate::Engine) draws in each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pane {
    camera: NodeId,
    place: Place,
    settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    /// The left, the top, the right and the bottom, as shares of the picture.
    Area(Vec4),
    Texture(TextureId),
}

impl Pane {
    /// The whole picture.
    pub fn new(camera: NodeId) -> Self {
        Self::area(camera, Vec2::ZERO, Vec2::ONE)
    }

    /// A part of the picture, which runs from (0, 0) at its top left to (1, 1).
    pub fn area(camera: NodeId, top_left: Vec2, bottom_right: Vec2) -> Self {
        Self {
            camera,
            place: Place::Area(Vec4::from((top_left, bottom_right))),
            settings: Settings::default(),
        }
    }

    /// A [`Texture::target`](engine_scene::Texture::target), for materials in later panes to show.
    pub fn texture(camera: NodeId, texture: TextureId) -> Self {
        Self { camera, place: Place::Texture(texture), settings: Settings::default() }
    }

    /// Gives it a preset and effects of its own.
    pub fn settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    pub(crate) fn camera(self) -> NodeId {
        self.camera
    }

    #[cfg(feature = "hud")]
    pub(crate) fn draws_to(self, texture: TextureId) -> bool {
        self.place == Place::Texture(texture)
    }

    /// Its x, y, width and height in a picture, if it covers any pixel.
    pub(crate) fn rect(self, [width, height]: [u32; 2]) -> Option<[u32; 4]> {
        let Place::Area(edges) = self.place else { return None };
        let size = Vec2::new(width as f32, height as f32);
        let [left, top, right, bottom] =
            (edges.clamp(Vec4::ZERO, Vec4::ONE) * Vec4::from((size, size))).round().as_uvec4().into();
        (left < right && top < bottom).then(|| [left, top, right - left, bottom - top])
    }

    pub(crate) fn view(self, picture: &Texture) -> Option<ViewTarget> {
        if let Place::Texture(texture) = self.place {
            return Some(ViewTarget::texture(self.camera, texture).settings(self.settings));
        }
        let (view, size) = (
            ViewTarget::new(self.camera, picture).settings(self.settings),
            [picture.width(), picture.height()],
        );
        self.rect(size).map(|rect| if rect[2..] == size { view } else { view.viewport(rect) })
    }
}
