//! What culling reads of each object.

use engine_scene::{Layers, NodeId, PluginSet, Renderable, Sides};

use crate::LodClass;

/// Identifies a batch: objects that can share a draw. The default is no batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BatchId(pub u32);

impl Default for BatchId {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

impl BatchId {
    /// The batch's index in dense arrays.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The mesh, material and state that an object asks to be drawn with. Moving the object seldom changes this.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub struct DrawRequest {
    pub drawn: Renderable,
    pub is_mirrored: bool,
    pub layers: Layers,
    pub model: Option<NodeId>,
    pub variation: Variation,
}

/// What a node adds to its material's shaders and passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Variation {
    pub plugins: PluginSet,
    pub fades: bool,
    pub has_outline: bool,
}

/// The queue that an object is drawn in, which follows from its batch.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RenderQueue {
    /// The object has no batch yet.
    #[default]
    Waiting,
    /// The object is solid or cut out.
    Opaque,
    /// The object is solid, but has a draw order or a depth state of its own.
    SortedSolid,
    /// The object is see-through, and casts no shadow.
    Transparent,
}

/// What is true of all objects of a batch.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct BatchTraits {
    pub queue: RenderQueue,
    pub has_levels: bool,
    pub displaces: bool,
    pub writes_depth: bool,
    /// Whether occlusion culling may remove the objects: they are drawn at the depth of their triangles, and tested
    /// there.
    pub is_occludee: bool,
    /// The faces that occlude all that lies behind them.
    pub occluder_sides: Option<Sides>,
    /// The base-2 logarithm of the mesh's triangle count.
    pub log2_triangles: u8,
}

/// The culling data of one object.
#[derive(Clone, Copy)]
pub struct Drawable {
    /// The object's own batch: that of its mesh and its material.
    pub batch: BatchId,
    /// The batch that draws the object: its own, or that of its bundle.
    pub drawn_in: BatchId,
    /// The object's index in its bundle.
    pub member: u8,
    /// Whether `drawn_in` has levels of detail.
    pub(crate) uses_lod: bool,
    /// The traits of `batch`.
    pub traits: BatchTraits,
    pub(crate) layers: Layers,
    /// Whether the object's appearance lets it cast a shadow.
    pub(crate) may_cast_shadow: bool,
    pub(crate) is_seen: bool,
    pub(crate) is_mirrored: bool,
    pub(crate) has_solid_part: bool,
    /// Whether a plugin or an outline may reach beyond the object's mesh.
    pub(crate) is_widened: bool,
    /// Whether the instance record before the object's last change was of the same thing, and was drawn.
    pub(crate) has_previous: bool,
    /// How many LOD classes finer the object must be than its sphere suggests, since its scale is uneven.
    pub(crate) stretch: u8,
    /// The finest LOD class whose error is as large as the material's displacement, which a level may lose whole.
    pub(crate) hides_displacement: LodClass,
}

impl Default for Drawable {
    fn default() -> Self {
        let (
            batch,
            drawn_in,
            member,
            traits,
            stretch,
            hides_displacement,
            [uses_lod, may_cast_shadow, is_seen, is_mirrored, has_solid_part, is_widened, has_previous],
        ) = Default::default();
        Self {
            batch,
            drawn_in,
            member,
            uses_lod,
            traits,
            layers: Layers(0),
            may_cast_shadow,
            is_seen,
            is_mirrored,
            has_solid_part,
            is_widened,
            has_previous,
            stretch,
            hides_displacement,
        }
    }
}

impl Drawable {
    #[inline]
    pub(crate) fn casts_shadow(&self) -> bool {
        self.may_cast_shadow && self.traits.queue != RenderQueue::Transparent
    }
}
