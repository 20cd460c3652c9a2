mod animating;
mod assets;
mod attachments;
mod geometry;
mod moving;
mod nodes;
mod objects;
mod origin;
mod poses;
mod spawn;

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::Vec3;
pub use objects::Object;
use slotmap::{SecondaryMap, SlotMap};

use crate::{
    Animator, Appearance, Background, Camera, Environment, Label, Light, Material, MaterialId, Mesh, MeshId,
    NodeId, Probe, Texture, TextureId, Transform, Variant, id::slot_of,
};

/// Tells scenes apart, so that a renderer knows when its cache is of another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct SceneId(u64);

/// A moment in a scene's history. The default is before any change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub struct Revision(u64);

/// A line in the world, one pixel wide, for debugging.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// Its two ends.
    pub ends: [Vec3; 2],
    /// A colour that the exposure does not change.
    pub color: Vec3,
}

/// Everything that is drawn. It is retained: build it once, and change only what changes.
///
/// A handle to something that was removed is an error, and never names what came after it.
#[derive(Debug)]
pub struct Scene {
    /// Light from far away.
    pub environment: Option<Environment>,
    /// Radiance that arrives evenly from every direction, on top of the environment's.
    pub ambient: Vec3,
    /// What shows where nothing is drawn.
    pub background: Background,
    /// Lines for the next frame only.
    pub lines: Vec<Line>,
    /// The time that shaders see. [`advance`](Self::advance) adds to it.
    pub seconds: f64,

    id: SceneId,
    /// What changes are stamped with, until the next [`settle`](Self::settle).
    now: Revision,
    /// What objects and poses are relative to.
    origin: Vec3,
    nodes: SlotMap<NodeId, nodes::NodeData>,
    /// By slot.
    transforms: Vec<Transform>,
    moving_order: Vec<u32>,
    /// Nodes whose descendants' objects are out of date.
    unsettled: Vec<NodeId>,
    objects: objects::Objects,
    lights: BTreeMap<NodeId, Light>,
    cameras: BTreeMap<NodeId, Camera>,
    probes: BTreeMap<NodeId, (Probe, Revision)>,
    labels: SecondaryMap<NodeId, Label>,
    appearances: SecondaryMap<NodeId, (Appearance, Revision)>,
    poses: BTreeMap<NodeId, poses::Posed>,
    /// When an appearance or a pose was last given or removed, or an appearance changed.
    attachments_changed: Revision,
    animators: BTreeMap<NodeId, Animator>,
    /// For each spawned root. The first has the materials that the model came with.
    variants: BTreeMap<NodeId, Vec<Variant>>,
    meshes: SlotMap<MeshId, (Arc<Mesh>, Revision)>,
    materials: SlotMap<MaterialId, (Material, Revision)>,
    textures: SlotMap<TextureId, (Texture, Revision)>,
    assets_changed: Revision,
    spawned: HashMap<SceneId, spawn::Copies>,
}

impl Default for Scene {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            environment: None,
            ambient: Vec3::ZERO,
            background: Background::default(),
            id: SceneId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            now: Revision(1),
            origin: Vec3::ZERO,
            nodes: SlotMap::default(),
            transforms: Vec::new(),
            moving_order: Vec::new(),
            unsettled: Vec::new(),
            objects: objects::Objects::default(),
            lights: BTreeMap::new(),
            cameras: BTreeMap::new(),
            lines: Vec::new(),
            seconds: 0.0,
            probes: BTreeMap::new(),
            labels: SecondaryMap::new(),
            appearances: SecondaryMap::new(),
            poses: BTreeMap::new(),
            attachments_changed: Revision::default(),
            animators: BTreeMap::new(),
            variants: BTreeMap::new(),
            meshes: SlotMap::default(),
            materials: SlotMap::default(),
            textures: SlotMap::default(),
            assets_changed: Revision::default(),
            spawned: HashMap::new(),
        }
    }
}

impl Scene {
    /// Which scene this is.
    #[doc(hidden)]
    pub fn id(&self) -> SceneId {
        self.id
    }

    /// Draws a line in the next frame.
    pub fn draw_line(&mut self, from: Vec3, to: Vec3, color: Vec3) {
        self.lines.push(Line { ends: [from, to], color });
    }
}
