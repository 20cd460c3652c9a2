mod animating;
mod arena;
mod asset_count;
mod assets;
mod attachments;
mod casting;
mod changes;
mod children;
mod clock;
mod exposure;
mod extensions;
mod geometry;
mod ik_overrides;
mod lod_cameras;
mod metering;
mod moves;
mod moving;
mod nodes;
mod object_tree;
mod objects;
mod origin;
mod parameters;
mod patches;
mod plugins;
mod poses;
mod skins;
mod spawn;
mod surface_samples;
mod sweep;
mod table;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use arena::Arena;
pub use asset_count::AssetCount;
use changes::Changes;
pub use changes::Revision;
pub use extensions::Extension;
use glam::{Vec3, Vec4};
pub(crate) use lod_cameras::BoundingSphere;
pub use objects::Object;
pub use patches::{Patch, PatchQuery};
pub use plugins::{PluginSet, Scope};
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;
pub use table::Table;

use crate::{
    Animator, Appearance, ArrayId, Background, Camera, Environment, Label, Light, Material, MaterialId, Mesh,
    MeshId, NodeId, Probe, Texture, TextureId, Transform, Variant, ViewCamera,
    id::{GlobalId, slot_of},
};

/// Tells scenes apart, so that a renderer knows when its cache is of another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct SceneId(u64);

/// A line in the world, one pixel wide, for debugging.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// The line's two ends.
    pub ends: [Vec3; 2],
    /// The line's colour, which the exposure does not change.
    pub color: Vec3,
}

/// Everything that is drawn. A scene is retained: build it once, and change only what changes.
///
/// Using a handle of another scene, or of something that was removed, is an error. A stale handle never refers to
/// something newer.
///
/// ```
/// # use engine_scene::{Material, Mesh, Node, Scene};
/// # use glam::Vec3;
/// let mut scene = Scene::default();
/// let mesh = scene.add_mesh(Mesh::cuboid(Vec3::ONE));
/// let paint = scene.add_material(Material::dielectric(Vec3::X, 0.5))?;
/// let cube = scene.add(Node::mesh(mesh, paint))?;
/// scene.set_translation(cube, Vec3::Y)?;
/// scene.remove(cube)?;
/// assert!(scene.transform(cube).is_err());
/// # Ok::<_, engine_scene::SceneError>(())
/// ```
#[derive(Debug)]
pub struct Scene {
    /// Image-based lighting from far away.
    pub environment: Option<Environment>,
    /// Radiance that arrives evenly from every direction, on top of the environment's.
    pub ambient: Vec3,
    /// What shows where nothing is drawn.
    pub background: Background,
    /// Debug lines, which are drawn in the next frame only.
    pub lines: Vec<Line>,
    /// The time, which shaders see modulo 7,100 s. [`advance`](Self::advance) adds to it, at the
    /// [time scale](Self::time_scale).
    pub seconds: f64,

    id: SceneId,
    /// The revision that changes are stamped with, until the next [`update_objects`](Self::update_objects).
    now: Revision,
    /// The floating origin, which objects and poses are relative to.
    origin: Vec3,
    nodes: Arena<NodeId, nodes::NodeData>,
    /// Each node's local transform, by slot.
    transforms: Vec<Transform>,
    moving_order: Vec<u32>,
    moves: moves::Moves,
    /// Nodes whose descendants' objects are out of date in more than their world matrix.
    dirty: Vec<NodeId>,
    objects: objects::Objects,
    surface_edits: u64,
    /// The BVH over the objects, built by the first cast.
    object_tree: Option<object_tree::ObjectTree>,
    lights: BTreeMap<NodeId, Light>,
    cameras: BTreeMap<NodeId, Camera>,
    default_exposure: exposure::DefaultExposure,
    probes: BTreeMap<NodeId, (Probe, Revision)>,
    labels: SecondaryMap<NodeId, Label>,
    appearances: SecondaryMap<NodeId, Appearance>,
    appearance_changes: Changes,
    poses: SecondaryMap<NodeId, poses::Posed>,
    pose_changes: Changes,
    skins: skins::Skins,
    animators: BTreeMap<NodeId, Animator>,
    ik_overrides: SecondaryMap<NodeId, ik_overrides::IkOverride>,
    clock: clock::Clock,
    /// Counts the calls of [`advance`](Self::advance).
    steps: usize,
    /// The value of `steps` when `lod_cameras` were last set.
    viewed_step: usize,
    lod_cameras: Vec<(ViewCamera, f32)>,
    /// Each spawned root's material variants. The first has the materials that the model came with.
    variants: FxHashMap<NodeId, Vec<Variant>>,
    /// For each spawned root whose clips change materials: its own copies of those materials.
    own_materials: FxHashMap<NodeId, Vec<MaterialId>>,
    meshes: Table<MeshId, Arc<Mesh>>,
    materials: Table<MaterialId, Material>,
    textures: Table<TextureId, Texture>,
    arrays: Table<ArrayId, Arc<[Vec4]>>,
    globals: Table<GlobalId, Vec4>,
    plugins: plugins::Plugins,
    /// The materials of which only a parameter has changed.
    parameter_changes: Changes,
    asset_count: AssetCount,
    spawned: FxHashMap<SceneId, spawn::Copies>,
    extensions: Vec<Box<dyn Extension>>,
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
            nodes: Arena::default(),
            transforms: Vec::new(),
            moving_order: Vec::new(),
            moves: moves::Moves::default(),
            dirty: Vec::new(),
            objects: objects::Objects::default(),
            surface_edits: 0,
            object_tree: None,
            lights: BTreeMap::new(),
            cameras: BTreeMap::new(),
            default_exposure: exposure::DefaultExposure::default(),
            lines: Vec::new(),
            seconds: 0.0,
            probes: BTreeMap::new(),
            labels: SecondaryMap::new(),
            appearances: SecondaryMap::new(),
            appearance_changes: Changes::default(),
            poses: SecondaryMap::new(),
            pose_changes: Changes::default(),
            skins: skins::Skins::default(),
            animators: BTreeMap::new(),
            ik_overrides: SecondaryMap::new(),
            clock: clock::Clock::default(),
            steps: 0,
            viewed_step: 0,
            lod_cameras: Vec::new(),
            variants: FxHashMap::default(),
            own_materials: FxHashMap::default(),
            meshes: Table::default(),
            materials: Table::default(),
            textures: Table::default(),
            arrays: Table::default(),
            globals: Table::default(),
            plugins: plugins::Plugins::default(),
            parameter_changes: Changes::default(),
            asset_count: AssetCount::default(),
            spawned: FxHashMap::default(),
            extensions: Vec::new(),
        }
    }
}

impl Scene {
    /// The scene's identity.
    #[doc(hidden)]
    pub fn id(&self) -> SceneId {
        self.id
    }

    /// Draws a line in the next frame.
    pub fn draw_line(&mut self, from: Vec3, to: Vec3, color: Vec3) {
        self.lines.push(Line { ends: [from, to], color });
    }
}
