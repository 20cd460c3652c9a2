mod assets;
mod nodes;
mod objects;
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
use slotmap::{SlotMap, new_key_type};

use crate::{Background, Camera, Environment, Light, Material, Mesh, Texture};

new_key_type! {
    /// A node of a [`Scene`].
    pub struct NodeId;
    /// A mesh of a [`Scene`].
    pub struct MeshId;
    /// A material of a [`Scene`].
    pub struct MaterialId;
    /// A texture of a [`Scene`].
    pub struct TextureId;
}

/// Tells scenes apart, so that a renderer knows when its cache is of another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SceneId(u64);

/// A moment in a scene's history. The default is before any change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision(u64);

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

    id: SceneId,
    /// What changes are stamped with, until the next [`settle`](Self::settle).
    now: Revision,
    nodes: SlotMap<NodeId, nodes::NodeData>,
    /// Nodes whose descendants' objects are out of date.
    unsettled: Vec<NodeId>,
    objects: objects::Objects,
    lights: BTreeMap<NodeId, Light>,
    cameras: BTreeMap<NodeId, Camera>,
    meshes: SlotMap<MeshId, Arc<Mesh>>,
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
            nodes: SlotMap::default(),
            unsettled: Vec::new(),
            objects: objects::Objects::default(),
            lights: BTreeMap::new(),
            cameras: BTreeMap::new(),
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
    pub fn id(&self) -> SceneId {
        self.id
    }
}

/// A handle's place in dense arrays. A removed handle's place is given to a later one.
fn slot_of(key: impl slotmap::Key) -> usize {
    key.data().as_ffi() as u32 as usize
}

impl MaterialId {
    /// Its place in a dense array of materials.
    pub fn slot(self) -> usize {
        slot_of(self)
    }
}
