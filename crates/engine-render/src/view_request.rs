//! The panes of a frame's targets, as one list of views with their sizes in pixels.

use engine_resources::Attachment;
use engine_scene::{NodeId, TextureId};

use crate::{FrameTarget, OffscreenView, Quality, Settings, Smoothing, plan::Ending};

/// One view that a frame is to draw.
#[derive(Clone)]
pub(crate) struct ViewRequest {
    /// The pane's index among all of the frame's panes, drawn or not. Offscreen views are numbered after them.
    pub(crate) pane: usize,
    /// The pane that an offscreen view is drawn for. For any other view it is `pane`.
    pub(crate) served_pane: usize,
    /// The camera's node. With none, the view shows only the background.
    pub(crate) camera: Option<NodeId>,
    pub(crate) settings: Settings,
    pub(crate) target: ViewOutput,
    /// The view, if it is not a pane itself, but serves the pane of `camera`.
    pub(crate) offscreen: Option<OffscreenView>,
    /// The share of the target's pixels, along a side, that are worth drawing on a dense display.
    pub(crate) density: f32,
}

#[derive(Clone)]
pub(crate) enum ViewOutput {
    Display(Display),
    Texture(TextureId),
}

/// The part of a [`FrameTarget`] that one pane fills.
#[derive(Clone)]
pub(crate) struct Display {
    pub(crate) attachment: Attachment,
    /// The x, y, width and height, unless the pane fills the target.
    pub(crate) viewport: Option<[u32; 4]>,
    pub(crate) is_premultiplied: bool,
}

impl Display {
    pub(crate) fn ending(&self) -> Ending {
        Ending::Display(self.attachment.texture().format())
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.viewport.map_or(self.attachment.size(), |[.., width, height]| [width, height])
    }
}

impl ViewRequest {
    /// The views of some targets. `quality` limits the pixel ratio. A pane that covers no pixel is left out.
    pub(crate) fn all_of(targets: &[FrameTarget], quality: Quality) -> Vec<Self> {
        let (mut views, mut first_pane) = (Vec::new(), 0);
        let mut offscreen_number: usize = targets.iter().map(|target| target.panes.len().max(1)).sum();
        for FrameTarget { attachment, panes, offscreen_views, pixel_ratio, is_premultiplied } in targets {
            let density = quality.max_pixel_ratio() / pixel_ratio.max(quality.max_pixel_ratio());
            let display = |viewport| {
                ViewOutput::Display(Display {
                    attachment: attachment.clone(),
                    viewport,
                    is_premultiplied: *is_premultiplied,
                })
            };
            if panes.is_empty() {
                let settings =
                    Settings::default().quality(Quality::Low).smoothing(Smoothing::Off).shadows(false);
                views.push(Self {
                    pane: first_pane,
                    served_pane: first_pane,
                    camera: None,
                    settings,
                    target: display(None),
                    offscreen: None,
                    density,
                });
            }
            for (index, pane) in (first_pane..).zip(panes) {
                let size = attachment.size();
                let area = pane.rect(size).map(|rect| display((rect[2..] != size).then_some(rect)));
                let Some(target) = area.or(pane.target_texture().map(ViewOutput::Texture)) else { continue };
                let (camera, settings) = (Some(pane.camera()), pane.settings);
                for &(_, view) in offscreen_views.iter().filter(|(before, _)| first_pane + before == index) {
                    let (settings, target) = (view.settings.or(settings), ViewOutput::Texture(view.texture));
                    views.push(Self {
                        pane: offscreen_number,
                        served_pane: index,
                        camera,
                        settings,
                        target,
                        offscreen: Some(view),
                        density,
                    });
                    offscreen_number += 1;
                }
                views.push(Self {
                    pane: index,
                    served_pane: index,
                    camera,
                    settings,
                    target,
                    offscreen: None,
                    density,
                });
            }
            first_pane += panes.len().max(1);
        }
        views
    }

    pub(crate) fn ending(&self) -> Ending {
        self.display().map_or(Ending::Radiance, Display::ending)
    }

    pub(crate) fn display(&self) -> Option<&Display> {
        if let ViewOutput::Display(display) = &self.target { Some(display) } else { None }
    }
}
