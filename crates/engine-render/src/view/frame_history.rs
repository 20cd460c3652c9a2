//! Each pane's previous frame, for motion vectors; and whether the picture has settled.

use engine_scene::{NodeId, ViewCamera};
use glam::DVec3;

/// The samples that each pixel of the full size takes before it counts as settled, and the most frames for that.
const SETTLED_SAMPLES: f32 = 16.0;
const MOST_SETTLING_FRAMES: f32 = 48.0;

/// A pane's camera and time in one frame.
#[derive(Clone, Copy)]
pub(crate) struct PaneFrame {
    pub(crate) pane: usize,
    pub(crate) node: Option<NodeId>,
    pub(crate) camera: ViewCamera,
    pub(crate) origin: DVec3,
    pub(crate) seconds: f64,
    /// The number of frames since the last cut.
    pub(crate) frame: u16,
}

#[derive(Default)]
pub(crate) struct FrameHistory {
    before: Vec<PaneFrame>,
    now: Vec<PaneFrame>,
    /// The panes' [adaptations](super::View::set_adaptation) in the last frame, and in this one.
    adaptations: [Vec<(usize, f32)>; 2],
    /// A hash of all that the last frame was drawn from, and for how many frames that has stayed the same.
    digest: u64,
    still_frames: u32,
    frames_to_settle: u32,
    pub(crate) must_settle: bool,
    /// Whether a pass of the last frame has said that later frames will be better.
    pub(crate) has_work_left: bool,
}

impl FrameHistory {
    pub(crate) fn begin_frame(&mut self) {
        (self.before, self.frames_to_settle) = (std::mem::take(&mut self.now), 0);
        self.has_work_left = false;
        self.adaptations = [std::mem::take(&mut self.adaptations[1]), Vec::new()];
    }

    /// The factor by which a pane's light is expected to be scaled after it is drawn.
    pub(crate) fn adaptation(&self, pane: usize) -> f32 {
        let last = self.adaptations[0].iter().find(|&&(own, _)| own == pane);
        last.map_or(1.0, |&(_, factor)| factor)
    }

    pub(crate) fn set_adaptation(&mut self, pane: usize, factor: f32) {
        self.adaptations[1].push((pane, factor));
    }

    pub(crate) fn cut(&mut self) {
        self.now.clear();
        self.still_frames = 0;
    }

    /// Records a pane's frame, and returns its previous one, unless a cut or another camera lies between.
    pub(crate) fn follow(&mut self, now: PaneFrame) -> Option<PaneFrame> {
        let before =
            self.before.iter().find(|before| (before.pane, before.node) == (now.pane, now.node)).copied();
        self.now.push(PaneFrame { frame: before.map_or(0, |before| before.frame.wrapping_add(1)), ..now });
        before
    }

    /// Notes that a pane is jittered, at a render scale.
    pub(crate) fn expect_settling(&mut self, scale: f32) {
        let frames = (SETTLED_SAMPLES / (scale * scale)).min(MOST_SETTLING_FRAMES);
        self.frames_to_settle = self.frames_to_settle.max(frames as u32);
    }

    pub(crate) fn end_frame(&mut self, digest: u64) {
        let is_same = std::mem::replace(&mut self.digest, digest) == digest;
        self.still_frames = if is_same { self.still_frames.saturating_add(1) } else { 1 };
    }

    pub(crate) fn is_jittered(&self) -> bool {
        self.frames_to_settle > 0
    }

    pub(crate) fn is_settled(&self) -> bool {
        // A frame that expected an adaptation, and got none, has drawn its marks wrongly.
        let [expected, applied] = &self.adaptations;
        self.still_frames >= self.frames_to_settle && !self.has_work_left && expected.len() <= applied.len()
    }
}
