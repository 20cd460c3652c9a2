//! Turns what a camera sees into lists of draws.

use std::ops::Range;

use engine_cull::{
    Frustum, Grade, GradeMemory, Grading, Grouping, HiddenCulling, Look, SeeThrough, Sight, Wanted,
};
use engine_resources::BufferUsages;
use engine_scene::{Layers, Scene, ViewCamera};
use glam::Vec3;

use crate::{
    DrawList, Result, Visible,
    cache::{Part, SceneCache},
    draw_list::Run,
    far_to_near::FarToNear,
    runs::Runs,
    uploads::Uploads,
};

/// Which of the objects in a camera's frustum are wanted.
pub(crate) enum Query<'q> {
    /// All that the camera sees, with how many snapshots glass may take.
    Seen { glass_layers: u8 },
    /// The visible objects that may have moved since the last frame.
    Moving,
    /// The objects that cast a shadow, up to a distance.
    Casters { reach: f32 },
    /// The objects whose shadow can fall within `margin` of a slice of a view.
    CastersInto { view: &'q ViewCamera, slice: Range<f32>, margin: f32 },
}

/// Whose camera a query culls for.
#[derive(Clone, Copy)]
pub(crate) enum Viewer {
    /// A pane's own camera, for the first time in a frame.
    Pane(usize),
    PaneAgain(usize),
    Other,
}

/// Culls and orders objects. It keeps its allocations from frame to frame.
#[derive(Default)]
pub(crate) struct Sorter {
    sight: Sight,
    grouping: Grouping,
    /// Each object's LOD class, by pane and then by slot.
    grades: Vec<Vec<Grade>>,
    /// The transparent objects that the view's own camera saw, to sort again with what passes queue.
    pub(crate) see_through: Vec<SeeThrough>,
    pub(crate) hidden: Option<Box<dyn HiddenCulling>>,
}

/// For a warm-up: one object of no size for each kind of batch, hidden or not.
pub(crate) fn one_of_each_kind(
    cache: &SceneCache,
    layers: Layers,
    query: &Query,
    uploads: &mut Uploads,
) -> Result<Visible> {
    let (mut opaque, mut by_glass_layer) = (Vec::new(), [Vec::new(), Vec::new()]);
    for batch in cache.objects.batches().one_of_each_kind(layers) {
        let run = |&part: &Part| Run::new(batch, part, Grade::default(), 0..1);
        match query {
            Query::Seen { .. } | Query::Moving if batch.shading.is_sorted() => {
                let parts = batch.faces().iter().chain(batch.shading.can_be_solid().then_some(&Part::Solid));
                let glass_layer = u8::from(batch.shading.is_glass());
                by_glass_layer[usize::from(glass_layer)]
                    .extend(parts.map(|part| Run { glass_layer, ..run(part) }));
            }
            Query::Casters { .. } | Query::CastersInto { .. } if !batch.shading.casts_shadow() => {}
            _ => opaque.push(run(&Part::Whole)),
        }
    }
    // No node has slot 0, so its record is all zeros.
    listed(opaque, by_glass_layer.concat(), 1.0..2.0, &[0], uploads)
}

fn listed(
    opaque: Vec<Run>,
    sorted: Vec<Run>,
    distances: Range<f32>,
    slots: &[u32],
    uploads: &mut Uploads,
) -> Result<Visible> {
    let instances =
        (!slots.is_empty()).then(|| uploads.unhashed_buffer(BufferUsages::VERTEX, slots)).transpose()?;
    let list = |draws: Vec<Run>| DrawList::new(instances.clone(), draws);
    Ok(Visible { opaque: list(opaque), sorted: list(sorted), distances })
}

impl Sorter {
    pub(crate) fn keep_see_through(&mut self) {
        std::mem::swap(&mut self.see_through, &mut self.sight.sorted);
    }

    /// Culls and sorts for a query. The cameras are relative to the scene's origin. In a list of casters, all count as
    /// opaque.
    pub(crate) fn cull(
        &mut self,
        scene: &Scene,
        cache: &SceneCache,
        (camera, viewer): (&ViewCamera, Viewer),
        query: Query,
        uploads: &mut Uploads,
    ) -> Result<Visible> {
        let (objects, frustum) = (&cache.objects.placed, Frustum::of(camera));
        let (wanted, frustum, also) = match &query {
            Query::Seen { .. } => (Wanted::Seen, frustum, None),
            Query::Moving if !cache.objects.may_move() => return Ok(Visible::default()),
            Query::Moving => (Wanted::Moving, frustum, None),
            Query::Casters { reach } => (Wanted::Casters, frustum.within(*reach), None),
            Query::CastersInto { view, slice, margin } => {
                let direction = camera.view_to_world.transform_vector3(Vec3::NEG_Z);
                // No shadow is longer than the way through the scene's box.
                let length = ((objects.extent.half_size() + margin) * 2.0 / direction.abs()).min_element();
                let upstream = length
                    .is_finite()
                    .then(|| Frustum::of(view).upstream(slice.clone(), direction * length, *margin));
                (Wanted::Casters, frustum, upstream)
            }
        };
        let look = Look { scene, objects, camera, wanted, frustum, also };
        let mut grading = cache
            .lod
            .map(|lod| Grading::new(camera, lod.pixel_error, memory_of(viewer, &mut self.grades, scene)));
        self.sight.look(&look, grading.as_mut());
        // The distances stay those of all that is in the frustum, since shadows are fitted to them.
        if let (Some(hidden), Viewer::Pane(pane)) = (&mut self.hidden, viewer) {
            hidden.cull(&look, pane, &mut self.sight.opaque);
        }
        self.grouping.sort(&self.sight, cache.objects.batches().room());
        let memory = grading.map_or(GradeMemory::None, |grading| grading.memory);
        let opaque = Runs { cache, look: &look, grouping: &self.grouping, memory }.nearest_first();

        let glass_layers = if let Query::Seen { glass_layers } = query { glass_layers } else { 1 };
        let sorted = match self.sight.sorted.as_slice() {
            [] => Vec::new(),
            seen => FarToNear { scene, cache, camera, glass_layers, queued_spheres: &[] }
                .draws(seen, &mut self.grouping.slots),
        };
        // The lists follow from the layers and from the scene. They are not hashed themselves, since occluded objects
        // come and go.
        uploads.hash(bytemuck::bytes_of(&camera.camera.layers.0));
        listed(opaque, sorted, self.sight.distances.clone(), &self.grouping.slots, uploads)
    }
}

fn memory_of<'g>(viewer: Viewer, grades: &'g mut Vec<Vec<Grade>>, scene: &Scene) -> GradeMemory<'g> {
    let (Viewer::Pane(pane) | Viewer::PaneAgain(pane)) = viewer else { return GradeMemory::None };
    grades.resize(grades.len().max(pane + 1), Vec::new());
    grades[pane].resize(scene.objects().len(), Grade::default());
    if matches!(viewer, Viewer::Pane(_)) {
        GradeMemory::Follow(&mut grades[pane])
    } else {
        GradeMemory::Recall(&grades[pane])
    }
}
