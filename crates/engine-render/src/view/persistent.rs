use engine_resources::{Attachment, Gpu, TextureDesc, TextureFormat};
use rustc_hash::FxHashSet;

use super::frame_history::FrameHistory;
use crate::{Result, graph::TexturePool, lights::Lights, sorter::Sorter, uploads::Uploads};

/// The least side of a target at which every built-in pass takes all of its steps, at half the render scale.
const WARM_UP_SIDE: u32 = 160;

/// The pools and the state that views use, kept from frame to frame.
pub(crate) struct PersistentState {
    pub(crate) uploads: Uploads,
    pub(crate) pool: TexturePool,
    pub(crate) frame_history: FrameHistory,
    pub(crate) sorter: Sorter,
    pub(super) lights: Lights,
    /// How many bytes of the scene were uploaded. What an upload has changed is unknown, so each counts as a change.
    pub(crate) uploads_so_far: u64,
    pub(crate) frame_number: u64,
    pub(super) epoch: u64,
    /// Whether the frame streams, and the first whole picture has been shown.
    pub(crate) is_playing: bool,
    /// For each pane, the bits of the spheres that passes queued in its last frame with motion vectors.
    pub(super) queued_spheres: Vec<FxHashSet<[u32; 4]>>,
}

impl PersistentState {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self {
            uploads: Uploads::new(gpu.clone()),
            pool: TexturePool::default(),
            frame_history: FrameHistory::default(),
            sorter: Sorter::default(),
            lights: Lights::default(),
            uploads_so_far: 0,
            frame_number: 0,
            epoch: 0,
            is_playing: false,
            queued_spheres: Vec::new(),
        }
    }

    /// Discards all that earlier frames have drawn.
    pub(crate) fn forget(&mut self) {
        self.pool.forget_contents();
        self.frame_history.cut();
        self.epoch += 1;
    }

    /// The texture that a warm-up draws to, in place of a target of a format.
    pub(crate) fn warm_up_target(&mut self, gpu: &Gpu, format: TextureFormat) -> Result<Attachment> {
        let side = WARM_UP_SIDE.min(gpu.profile().max_texture_size());
        Ok((&self.pool.kept(gpu, usize::MAX, &TextureDesc::d2("warm-up", format, side, side))?).into())
    }
}
