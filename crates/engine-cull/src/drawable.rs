//! What culling reads of each object.

use engine_scene::{Layers, Sides};

/// Objects that can share a draw. The default is no batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BatchId(pub u32);

impl Default for BatchId {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

impl BatchId {
    /// Its place in dense arrays.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What an object's batch makes of it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// It has none yet.
    #[default]
    Waiting,
    /// It is solid or cut out.
    Opaque,
    /// It has a draw order or a depth state of its own.
    SortedSolid,
    /// It casts no shadow.
    SeeThrough,
}

/// What is true of all objects of a batch.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct BatchTraits {
    pub role: Role,
    pub has_levels: bool,
    /// Lines and points are a pixel wide, however small their bounds.
    pub is_thin: bool,
    pub displaces: bool,
    pub writes_depth: bool,
    /// Whether it is drawn at the depth of its triangles, and tested there.
    pub can_be_hidden: bool,
    /// The faces that hide all that lies behind them.
    pub solid_sides: Option<Sides>,
    /// The base-2 logarithm of its triangles.
    pub weight: u8,
}

/// One object.
#[derive(Clone, Copy)]
pub struct Drawable {
    /// That of its mesh and its material.
    pub batch: BatchId,
    /// That, or the one that draws it together with other meshes.
    pub drawn_in: BatchId,
    /// Its place among those.
    pub member: u8,
    /// Whether `drawn_in` has levels of detail.
    pub(crate) is_graded: bool,
    /// Those of `batch`.
    pub traits: BatchTraits,
    pub(crate) layers: Layers,
    /// What its appearance says.
    pub(crate) may_cast_shadow: bool,
    pub(crate) is_seen: bool,
    pub(crate) is_mirrored: bool,
    pub(crate) has_solid_part: bool,
    /// Whether the record that it had before its last change was of the same thing, and was drawn.
    pub(crate) has_past: bool,
    /// How many grades finer it must be than its sphere says, since its scale is uneven.
    pub(crate) stretch: u8,
}

impl Default for Drawable {
    fn default() -> Self {
        let (
            batch,
            drawn_in,
            member,
            traits,
            stretch,
            [is_graded, may_cast_shadow, is_seen, is_mirrored, has_solid_part, has_past],
        ) = Default::default();
        Self {
            batch,
            drawn_in,
            member,
            is_graded,
            traits,
            layers: Layers(0),
            may_cast_shadow,
            is_seen,
            is_mirrored,
            has_solid_part,
            has_past,
            stretch,
        }
    }
}

impl Drawable {
    #[inline]
    pub(crate) fn casts_shadow(&self) -> bool {
        self.may_cast_shadow && self.traits.role != Role::SeeThrough
    }
}
