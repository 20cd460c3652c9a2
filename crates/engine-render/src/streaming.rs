use std::time::Duration;

/// For how long a frame that has a start's larger upload budget may go on to further shaders. Any other takes one.
const FIRST_COMPILE_TIME: Duration = Duration::from_millis(60);

/// Makes frames wait for no compilation and no large upload. See [`Renderer::streaming`](crate::Renderer::streaming).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Streaming {
    /// About how many bytes of new meshes and textures a frame uploads. Other work on them counts as the bytes that
    /// would take as long.
    pub upload_bytes: u64,
    /// The same until the renderer's first whole picture, if this is more. Nothing is played before that.
    pub first_upload_bytes: u64,
}

impl Default for Streaming {
    fn default() -> Self {
        Self { upload_bytes: 2 << 20, first_upload_bytes: 0 }
    }
}

impl Streaming {
    /// Sets how much a frame uploads. A loading screen can afford far more than play.
    pub fn upload_bytes(self, upload_bytes: u64) -> Self {
        Self { upload_bytes, ..self }
    }

    /// Sets how much a frame uploads until the first whole picture.
    pub fn first_upload_bytes(self, first_upload_bytes: u64) -> Self {
        Self { first_upload_bytes, ..self }
    }

    pub(crate) fn compile_time(self, is_starting: bool) -> Duration {
        if is_starting && self.first_upload_bytes > self.upload_bytes {
            FIRST_COMPILE_TIME
        } else {
            Duration::ZERO
        }
    }

    pub(crate) fn budget(self, is_starting: bool) -> u64 {
        self.upload_bytes.max(if is_starting { self.first_upload_bytes } else { 0 }).max(1)
    }
}

/// How far the picture has caught up with the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    is_done: bool,
    share: f32,
    frames: u32,
    most_assets: usize,
}

impl Progress {
    /// Whether the last frame showed all of the scene, with the settings that were asked for.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// The progress, from 0 to 1. It falls only when something new comes after it has reached 1.
    pub fn share(&self) -> f32 {
        self.share
    }

    /// How many frames in a row have lacked something.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// The progress after a frame. Uploads and pipelines count half each. `unready` counts those of `batches` that lack
    /// a pipeline.
    pub(crate) fn after_frame(
        self,
        assets: usize,
        [unready, batches]: [usize; 2],
        is_rest_done: bool,
    ) -> Self {
        if assets == 0 && unready == 0 && is_rest_done {
            return Self { is_done: true, share: 1.0, ..Self::default() };
        }
        let earlier = if self.is_done { Self::default() } else { self };
        let most_assets = earlier.most_assets.max(assets);
        let uploaded = 1.0 - assets as f32 / most_assets.max(1) as f32;
        let compiled = uploaded * (batches - unready) as f32 / (batches + 1) as f32;
        Self {
            is_done: false,
            share: earlier.share.max(uploaded.midpoint(compiled)),
            frames: earlier.frames.saturating_add(1),
            most_assets,
        }
    }
}
