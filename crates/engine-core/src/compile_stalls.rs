//! Learns from a game's own start whether compiling shaders would show as hitches.

/// A frame that is longer than this many seconds is a hitch. Browsers call it a long task.
const HITCH: f32 = 0.05;

/// The first frames also upload and filter, so this share of the frames that compile may be hitches.
const TOLERATED_SHARE: f32 = 0.25;

/// Counts the frames that compiled a shader on their own thread, and those of them that were hitches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompileStalls {
    frames: f32,
    hitches: f32,
}

impl CompileStalls {
    pub(crate) fn observe(&mut self, seconds: f32) {
        self.frames += 1.0;
        self.hitches += f32::from(seconds > HITCH);
    }

    /// One hitch proves nothing, since it may be the only frame that has compiled.
    pub(crate) fn are_common(self) -> bool {
        self.hitches > 1.0 + TOLERATED_SHARE * self.frames
    }
}
