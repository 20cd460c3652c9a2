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
    /// Samples are resolved in linear light, as cut-outs need them to be if they are to keep their cover.
    pub(crate) coverage: bool,
    /// Depth can be read.
    pub depth: bool,
    /// The depth of opaque surfaces can be read as `gbuffer_depth`, after the lighting. It keeps MSAA.
    pub opaque_depth: bool,
    /// `engine::snapshot::opaque_distance` can be called. It keeps MSAA.
    pub opaque_distance: bool,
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
    /// The view's depth has a stencil buffer of 8 bits, which starts at 0.
    pub stencil: bool,
    /// The pass can leave its work to the tone map's. See [`View::joins_tone_map`](crate::View::joins_tone_map).
    pub joins_tone_map: bool,
}

impl Needs {
    /// For a pass that only draws, or works on textures of its own.
    pub const NOTHING: Self = Self {
        hdr_color: false,
        blending: false,
        coverage: false,
        depth: false,
        opaque_depth: false,
        opaque_distance: false,
        gbuffer: false,
        deferred: false,
        opaque_color: false,
        motion: false,
        object_motion: false,
        jitter: false,
        stencil: false,
        joins_tone_map: false,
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

    /// Adds reading the depth of opaque surfaces after the lighting. Under MSAA they are drawn once more for that.
    pub const fn opaque_depth(self) -> Self {
        Self { opaque_depth: true, ..self }
    }

    /// Adds reading the distances of opaque surfaces among the blended ones, with
    /// [`Blended::read_opaque_distance`](crate::Blended::read_opaque_distance). Without MSAA it is `opaque_color`.
    pub const fn opaque_distance(self) -> Self {
        Self { opaque_distance: true, ..self.opaque_depth().blending() }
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

    /// Adds a stencil buffer to [`View::depth`](crate::View::depth), whose depth then has 24 bits. It keeps MSAA.
    pub const fn stencil(self) -> Self {
        Self { stencil: true, ..self }
    }

    /// Says that the pass can provide [`Term::Exposure`](crate::Term) or `Term::Grading` in place of drawing.
    pub const fn joins_tone_map(self) -> Self {
        Self { joins_tone_map: true, ..self }
    }

    /// All that either of two needs asks for.
    pub const fn union(self, other: Self) -> Self {
        Self {
            hdr_color: self.hdr_color || other.hdr_color,
            blending: self.blending || other.blending,
            coverage: self.coverage || other.coverage,
            depth: self.depth || other.depth,
            opaque_depth: self.opaque_depth || other.opaque_depth,
            opaque_distance: self.opaque_distance || other.opaque_distance,
            gbuffer: self.gbuffer || other.gbuffer,
            deferred: self.deferred || other.deferred,
            opaque_color: self.opaque_color || other.opaque_color,
            motion: self.motion || other.motion,
            object_motion: self.object_motion || other.object_motion,
            jitter: self.jitter || other.jitter,
            stencil: self.stencil || other.stencil,
            joins_tone_map: self.joins_tone_map || other.joins_tone_map,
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
