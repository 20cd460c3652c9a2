/// What a [`Pass`](crate::Pass) needs of a view. The view's path and formats follow from the needs of all its passes.
///
/// Unless a pass asks for [`hdr_color`](Self::hdr_color), it may find [`View::color`](crate::View::color) tone-mapped
/// and multisampled. It then draws through [`View::with_output`](crate::View::with_output).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// The picture before the tone map is `rgba16float`, and can be read.
    pub hdr_color: bool,
    /// The picture is blended before the tone map, unless that would cost the view its MSAA.
    pub blending: bool,
    /// Depth can be read.
    pub depth: bool,
    /// All of the G-buffer can be read.
    pub gbuffer: bool,
    /// Surfaces that are drawn to the G-buffer get lit, at any preset.
    pub deferred: bool,
    /// `opaque_color` can be read.
    pub opaque_color: bool,
    /// Motion vectors can be read, after [`Role::MotionVectors`](crate::Role).
    pub motion: bool,
    /// If there are motion vectors, `object_motion` is of the view's size, and can be drawn to.
    pub object_motion: bool,
    /// The camera is shifted by a part of a pixel that changes in each frame.
    pub jitter: bool,
}

impl Needs {
    /// For a pass that only draws, or works on textures of its own.
    pub const NOTHING: Self = Self {
        hdr_color: false,
        blending: false,
        depth: false,
        gbuffer: false,
        deferred: false,
        opaque_color: false,
        motion: false,
        object_motion: false,
        jitter: false,
    };

    /// Adds reading the picture before the tone map.
    pub const fn hdr_color(self) -> Self {
        Self { hdr_color: true, ..self }
    }

    /// Adds blending layers of light, which is exact only before the tone map. It keeps MSAA.
    pub const fn blending(self) -> Self {
        Self { blending: true, ..self }
    }

    /// Adds reading depth.
    pub const fn depth(self) -> Self {
        Self { depth: true, ..self }
    }

    /// Adds reading the G-buffer.
    pub const fn gbuffer(self) -> Self {
        Self { gbuffer: true, ..self.depth() }
    }

    /// Adds drawing to the G-buffer.
    pub const fn deferred(self) -> Self {
        Self { deferred: true, ..self.gbuffer() }
    }

    /// Adds reading the opaque picture with its distances.
    pub const fn opaque_color(self) -> Self {
        Self { opaque_color: true, ..self.depth().hdr_color() }
    }

    /// Adds reading motion vectors.
    pub const fn motion(self) -> Self {
        Self { motion: true, ..self.depth() }
    }

    /// Adds drawing to the motion vectors, where another pass needs them. A pass that draws moving things marks them there.
    pub const fn object_motion(self) -> Self {
        Self { object_motion: true, ..self }
    }

    /// Adds motion vectors and jitter, for temporal anti-aliasing. Such a pass runs only under
    /// [`Smoothing::Temporal`](crate::Smoothing). Adding it to a stage chooses that smoothing, unless a pin or a pane
    /// names another.
    pub const fn jitter(self) -> Self {
        Self { jitter: true, ..self.motion() }
    }

    /// All that either of two needs asks for.
    pub const fn union(self, other: Self) -> Self {
        Self {
            hdr_color: self.hdr_color || other.hdr_color,
            blending: self.blending || other.blending,
            depth: self.depth || other.depth,
            gbuffer: self.gbuffer || other.gbuffer,
            deferred: self.deferred || other.deferred,
            opaque_color: self.opaque_color || other.opaque_color,
            motion: self.motion || other.motion,
            object_motion: self.object_motion || other.object_motion,
            jitter: self.jitter || other.jitter,
        }
    }
}

impl Default for Needs {
    fn default() -> Self {
        Self::NOTHING
    }
}

impl FromIterator<Self> for Needs {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::NOTHING, Self::union)
    }
}
