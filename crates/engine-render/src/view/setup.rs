//! What is decided about a view before any pass plans.

use engine_resources::{Gpu, TextureFormat};
use engine_scene::{Background, NodeId, Scene, ViewCamera};
use glam::Vec3;

use crate::{
    Content, Result, ToneMapping,
    cache::{GpuEnvironment, SceneCache},
    content::ContentSet,
    plan::{Ending, FramePlan},
};

/// What a view is drawn for. A pane is known by its place in the frame's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ViewKind {
    /// A pane that is shown.
    Shown(usize),
    /// A pane whose radiance goes to one of the scene's textures.
    Texture(usize),
    /// A face of a probe, which sees no probes itself.
    Probe,
    /// A pane's warm-up. It sees one object of each kind, which compiles every pipeline. It may be planned several times.
    WarmUp(usize),
}

impl ViewKind {
    /// The index of the pane that the view is drawn for, unless it is a probe's.
    pub fn pane(self) -> Option<usize> {
        match self {
            Self::Shown(pane) | Self::Texture(pane) | Self::WarmUp(pane) => Some(pane),
            Self::Probe => None,
        }
    }
}

/// The kind of target that surfaces are drawn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// `rgba16float`, which a later pass tone-maps.
    Hdr,
    /// The display's format. Shaders apply the tone curve themselves.
    Direct,
    /// As `Direct`, with four samples. Where anything may blend they are sRGB, so that it blends linearly.
    Multisampled,
}

/// Why a view is planned.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// The view is to be shown.
    Frame,
    /// The view only compiles its pipelines. It is drawn small, since some drivers finish a pipeline only at its first
    /// draw.
    WarmUp,
    /// A warm-up that only starts compilations. Its steps are recorded, and never run.
    DryRun,
}

#[derive(Clone, Copy)]
pub(crate) struct ViewSetup<'f> {
    pub(crate) gpu: &'f Gpu,
    pub(crate) scene: &'f Scene,
    pub(crate) cache: &'f SceneCache,
    pub(crate) kind: ViewKind,
    pub(crate) node: Option<NodeId>,
    pub(crate) camera: ViewCamera,
    /// The size that TAA reconstructs. It is at least the camera's size.
    pub(crate) full_size: [u32; 2],
    pub(crate) plan: &'f FramePlan,
    pub(crate) purpose: Purpose,
    /// The content that the view's shaders are compiled for.
    pub(crate) contents: ContentSet,
    /// The content that is left out until the shaders are compiled for it.
    pub(crate) withheld: ContentSet,
    /// The factor by which HDR colour is expected to be scaled after what is drawn next.
    pub(crate) adaptation: f32,
}

impl<'f> ViewSetup<'f> {
    /// The scene's environment or, for shaders that need one, a black one.
    pub(super) fn environment(&self) -> Result<Option<&'f GpuEnvironment>> {
        let is_needed = self.cache.environment.is_some() || self.contents.has(Content::Environment);
        is_needed.then(|| self.cache.environment_or_black(self.gpu)).transpose()
    }

    pub(super) fn display_format(&self) -> TextureFormat {
        match self.plan.ending {
            Ending::Display(format) => format,
            Ending::Radiance => TextureFormat::Rgba16Float,
        }
    }

    /// The format and the sample count of the target that surfaces are drawn to.
    pub(super) fn surface_format(&self) -> (TextureFormat, u32) {
        match self.plan.output {
            Output::Hdr => (TextureFormat::Rgba16Float, 1),
            Output::Direct => (self.display_format(), 1),
            Output::Multisampled if self.plan.may_blend => (TextureFormat::Rgba8UnormSrgb, 4),
            Output::Multisampled => (self.display_format(), 4),
        }
    }

    pub(super) fn tone_in_shaders(&self) -> Option<ToneMapping> {
        self.plan.tone_mapping.filter(|_| self.plan.output != Output::Hdr)
    }

    pub(super) fn clear_color(&self) -> [f32; 4] {
        let color = match self.scene.background {
            Background::Color(color) => color.map(|channel| channel.max(0.0).min(half::f16::MAX.into())),
            Background::Transparent if self.kind != ViewKind::Probe => return [0.0; 4],
            _ => Vec3::ZERO,
        };
        let stored =
            self.tone_in_shaders().map_or(color, |tone| tone.curve.stored(color, self.surface_format().0));
        stored.extend(1.0).into()
    }
}
