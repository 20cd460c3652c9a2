//! What is settled about a view before any pass plans.

use engine_resources::{Gpu, TextureFormat};
use engine_scene::{Background, NodeId, Scene, ViewCamera};
use glam::Vec3;

use crate::{
    Content, Needs, RenderPath, Result, Settings,
    cache::{GpuEnvironment, SceneCache},
    content::ContentSet,
    tone::ToneCurve,
};

/// What a view is drawn for. A pane is known by its place in the frame's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewKind {
    /// A pane that is shown.
    Shown(usize),
    /// A pane whose radiance goes to one of the scene's textures.
    Texture(usize),
    /// A face of a probe. It sees no probes.
    Probe,
    /// A pane's warm-up. It sees one object of each kind, which compiles every pipeline. It may be planned several times.
    WarmUp(usize),
}

impl ViewKind {
    pub(crate) fn pane(self) -> Option<usize> {
        match self {
            Self::Shown(pane) | Self::Texture(pane) | Self::WarmUp(pane) => Some(pane),
            Self::Probe => None,
        }
    }
}

/// What surfaces are drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// `rgba16float`, which a later pass tone-maps.
    Hdr,
    /// The display's format. Shaders apply the tone curve themselves.
    Direct,
    /// As `Direct`, but sRGB with four samples, so that blending and resolving are linear.
    Multisampled,
}

#[derive(Clone, Copy)]
pub(crate) struct Route {
    pub(crate) settings: Settings,
    pub(crate) needs: Needs,
    pub(crate) path: RenderPath,
    pub(crate) output: Output,
    /// The built-in tone map's curve and whether it dithers, if it runs.
    pub(crate) tone: Option<(ToneCurve, bool)>,
}

#[derive(Clone, Copy)]
pub(crate) struct ViewSetup<'f> {
    pub(crate) gpu: &'f Gpu,
    pub(crate) scene: &'f Scene,
    pub(crate) cache: &'f SceneCache,
    pub(crate) kind: ViewKind,
    pub(crate) node: Option<NodeId>,
    pub(crate) camera: ViewCamera,
    /// What TAA reconstructs. It is at least the camera's size.
    pub(crate) full_size: [u32; 2],
    pub(crate) route: Route,
    pub(crate) display_format: TextureFormat,
    /// A probe's view may be one too.
    pub(crate) is_warm_up: bool,
    /// What its shaders are compiled for, and what must be left out until they are.
    pub(crate) contents: ContentSet,
    pub(crate) withheld: ContentSet,
}

impl<'f> ViewSetup<'f> {
    /// The scene's or, for shaders that need one, a black one.
    pub(super) fn environment(&self) -> Result<Option<&'f GpuEnvironment>> {
        let is_needed = self.cache.environment.is_some() || self.contents.has(Content::Environment);
        is_needed.then(|| self.cache.environment_or_black(self.gpu)).transpose()
    }

    /// The format and the samples of what surfaces are drawn to.
    pub(super) fn surface_format(&self) -> (TextureFormat, u32) {
        match self.route.output {
            Output::Hdr => (TextureFormat::Rgba16Float, 1),
            Output::Direct => (self.display_format, 1),
            Output::Multisampled => (TextureFormat::Rgba8UnormSrgb, 4),
        }
    }

    pub(super) fn tone_in_shaders(&self) -> Option<(ToneCurve, bool)> {
        self.route.tone.filter(|_| self.route.output != Output::Hdr)
    }

    pub(super) fn clear_color(&self) -> [f32; 4] {
        let color = match self.scene.background {
            Background::Color(color) => color.map(|channel| channel.max(0.0).min(half::f16::MAX.into())),
            Background::Transparent if self.kind != ViewKind::Probe => return [0.0; 4],
            _ => Vec3::ZERO,
        };
        let stored =
            self.tone_in_shaders().map_or(color, |(curve, _)| curve.stored(color, self.surface_format().0));
        stored.extend(1.0).into()
    }
}
