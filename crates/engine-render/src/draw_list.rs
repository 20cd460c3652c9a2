use std::{ops::Range, rc::Rc};

use engine_cull::LodClass;
use engine_resources::Buffer;
use engine_scene::PluginId;

use crate::cache::{Batch, Part};

/// One draw.
#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) batch: Rc<Batch>,
    pub(crate) part: Part,
    pub(crate) indices: Range<u32>,
    pub(crate) instances: Range<u32>,
    /// How many objects the draw covers. A bundle draws several as one instance.
    pub(crate) objects: u32,
    /// About how many times an opaque draw's objects cover a pane's picture, by their bounding spheres.
    pub(crate) coverage: f32,
    /// How many snapshots for glass come before the draw.
    pub(crate) glass_layer: u8,
}

impl Run {
    pub(crate) fn new(batch: &Rc<Batch>, part: Part, lod_class: LodClass, instances: Range<u32>) -> Self {
        let (indices, objects) = (batch.mesh.level(lod_class, batch.sides(part)).1, instances.len() as u32);
        Self { batch: batch.clone(), part, indices, instances, objects, coverage: 0.0, glass_layer: 0 }
    }

    pub(crate) fn triangles(&self) -> u64 {
        self.indices.len() as u64 / 3 * self.instances.len() as u64
    }

    fn writes_depth(&self) -> bool {
        self.part == Part::Solid || self.batch.shading.writes_depth()
    }
}

/// Visible objects, grouped into draws, for [`Draw::scene`](crate::Draw::scene). Clones are cheap.
#[derive(Clone, Default)]
pub struct DrawList {
    /// Each instance's slot, as a vertex buffer.
    pub(crate) instances: Option<Buffer>,
    pub(crate) draws: Rc<[Run]>,
    /// Whether the draws of [`Part::Solid`] count. If not, each blended surface is drawn once, whole.
    pub(crate) has_solid_parts: bool,
    pub(crate) blocks_sun: bool,
}

impl std::fmt::Debug for DrawList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DrawList").field("objects", &self.objects()).finish_non_exhaustive()
    }
}

impl DrawList {
    pub(crate) fn new(instances: Option<Buffer>, draws: impl Into<Rc<[Run]>>) -> Self {
        Self { instances, draws: draws.into(), has_solid_parts: false, blocks_sun: false }
    }

    pub(crate) fn with_solid_parts(self) -> Self {
        Self { has_solid_parts: true, ..self }
    }

    /// Whether the list draws nothing.
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// How many objects the list draws.
    pub fn objects(&self) -> usize {
        self.draws
            .iter()
            .filter(|run| matches!(run.part, Part::Whole | Part::Front))
            .map(|run| run.objects as usize)
            .sum()
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.draws.iter().filter(|run| self.has_solid_parts || run.part != Part::Solid)
    }

    pub(crate) fn triangles(&self) -> u64 {
        self.runs().map(Run::triangles).sum()
    }

    pub(crate) fn only(&self, is_kept: impl Fn(&Run) -> bool) -> Self {
        Self { draws: self.draws.iter().filter(|run| is_kept(run)).cloned().collect(), ..self.clone() }
    }

    /// The objects whose materials the G-buffer cannot hold: with a layer such as a clear coat, or with lighting of their own.
    pub fn layered(&self) -> Self {
        self.only(|run| run.batch.shading.is_layered())
    }

    /// The objects that have a hull outline, for [`Draw::hulls`](crate::Draw::hulls).
    pub fn outlined(&self) -> Self {
        self.only(|run| run.batch.shading.class.variation.has_outline && !run.batch.is_thin())
    }

    /// The objects that a plugin is applied to.
    pub fn with_plugin(&self, plugin: PluginId) -> Self {
        self.only(|run| run.batch.shading.class.variation.plugins.has_slot(plugin.slot()))
    }

    /// The objects whose meshes are closed and face outwards.
    pub fn solids(&self) -> Self {
        self.only(|run| run.batch.is_solid())
    }

    /// The same casters, for a directional light's shadow map. One-sided walls then block the light from behind too,
    /// unless they are unlit or black. A point or spot light should do without this, since it often lies inside its own fixture.
    pub fn blocking_sun(self) -> Self {
        Self { blocks_sun: true, ..self }
    }

    /// The draws that write depth when their materials decide that, and then those that do not. The pixels of a blended
    /// surface whose alpha is 1 are among the first.
    pub fn by_depth_write(&self) -> [Self; 2] {
        let all = self.clone().with_solid_parts();
        [all.only(Run::writes_depth), all.only(|run| !run.writes_depth())]
    }

    /// Whether any material of the list reads `opaque_color`.
    pub fn reads_snapshot(&self) -> bool {
        self.draws.iter().any(|run| run.batch.shading.reads_snapshot())
    }
}

/// The objects that a camera sees, as draw lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Visible {
    /// The objects that are solid or cut out, roughly from near to far.
    pub opaque: DrawList,
    /// The objects that are blended, let light through, or have a draw order or a depth state of their own, from far to near
    /// wherever they overlap. A two-sided shell comes as its back faces, and later as its front ones.
    pub sorted: DrawList,
    /// The distances in front of the camera between which all of the objects lie.
    pub distances: Range<f32>,
}
