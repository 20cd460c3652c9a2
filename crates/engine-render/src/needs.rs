/// What a [`Pass`](crate::Pass) needs of a view. The view's path and formats follow from the needs of all its passes.
///
/// A pass that declares its needs may find [`View::color`](crate::View::color) tone-mapped and multisampled, unless it
/// asks for [`hdr_color`](Self::hdr_color). It then draws through [`View::with_output`](crate::View::with_output).
/// Neighbouring steps of such passes that have the same targets share a render pass. In a
/// [warm-up](crate::View::is_warm_up) their steps may be recorded and never run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// The picture before the tone map is `rgba16float`, and can be read.
    pub hdr_color: bool,
    /// Depth can be read.
    pub depth: bool,
    /// All of the G-buffer can be read.
    pub gbuffer: bool,
    /// What is drawn to the G-buffer gets lit, at any preset.
    pub deferred: bool,
    /// `opaque_color` can be read.
    pub opaque_color: bool,
    /// Motion vectors can be read, after the forward stage's built-in passes.
    pub motion: bool,
    /// If there are motion vectors, `object_motion` is of the view's size, and can be drawn to.
    pub object_motion: bool,
    /// The camera is shifted by a part of a pixel that changes in each frame.
    pub jitter: bool,
    /// If not, a pass has said nothing, and may use any of these.
    pub is_declared: bool,
}

impl Needs {
    /// For a pass that only draws, or works on textures of its own.
    pub const NOTHING: Self = Self::all(false);

    /// For a pass that says nothing: it gets all but motion and jitter, and the G-buffer is drawn if a step reads it.
    pub const UNDECLARED: Self = Self::all(true);

    const fn all(is_on: bool) -> Self {
        Self {
            hdr_color: is_on,
            depth: is_on,
            gbuffer: is_on,
            deferred: is_on,
            opaque_color: is_on,
            motion: false,
            object_motion: false,
            jitter: false,
            is_declared: !is_on,
        }
    }

    /// Also the picture before the tone map.
    pub const fn hdr_color(self) -> Self {
        Self { hdr_color: true, ..self }
    }

    /// Also depth to read.
    pub const fn depth(self) -> Self {
        Self { depth: true, ..self }
    }

    /// Also the G-buffer to read.
    pub const fn gbuffer(self) -> Self {
        Self { gbuffer: true, ..self.depth() }
    }

    /// Also the G-buffer to draw to.
    pub const fn deferred(self) -> Self {
        Self { deferred: true, ..self.gbuffer() }
    }

    /// Also the opaque picture with its distances.
    pub const fn opaque_color(self) -> Self {
        Self { opaque_color: true, ..self.depth().hdr_color() }
    }

    /// Also motion vectors to read.
    pub const fn motion(self) -> Self {
        Self { motion: true, ..self.depth() }
    }

    /// Also motion vectors to draw to, where another pass needs them. One that draws what moves marks it there.
    pub const fn object_motion(self) -> Self {
        Self { object_motion: true, ..self }
    }

    /// Also motion vectors and jitter, to smooth edges over time. The pass then runs in place of the preset's smoothing,
    /// and only where no other [`Smoothing`](crate::Smoothing) was asked for.
    pub const fn jitter(self) -> Self {
        Self { jitter: true, ..self.motion() }
    }
}

impl FromIterator<Self> for Needs {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::NOTHING, |a, b| Self {
            hdr_color: a.hdr_color || b.hdr_color,
            depth: a.depth || b.depth,
            gbuffer: a.gbuffer || b.gbuffer,
            deferred: a.deferred || b.deferred,
            opaque_color: a.opaque_color || b.opaque_color,
            motion: a.motion || b.motion,
            object_motion: a.object_motion || b.object_motion,
            jitter: a.jitter || b.jitter,
            is_declared: a.is_declared && b.is_declared,
        })
    }
}
