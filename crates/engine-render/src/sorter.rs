//! Turns what a camera sees into lists of draws.

use std::ops::Range;

use engine_cull::{
    CullInput, Frustum, Grouping, LodClass, LodHistory, LodSelector, ObjectFilter, OcclusionCuller,
    SortedObject, VisibleSet,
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
    Visible { glass_layers: u8 },
    /// The visible objects that may have moved since the last frame.
    Moving,
    /// The objects that cast a shadow, up to a distance.
    Casters { reach: f32 },
    /// The objects whose shadow can fall within `margin` of a slice of a view.
    CastersInto { view: &'q ViewCamera, slice: Range<f32>, margin: f32 },
}

/// Whose camera a query culls for.
#[derive(Clone, Copy)]
pub(crate) enum CullCamera {
    /// A pane's own camera, for the first time in a frame.
    Pane(usize),
    PaneAgain(usize),
    Other,
}

/// Culls and orders objects. It keeps its allocations from frame to frame.
#[derive(Default)]
pub(crate) struct Sorter {
    visible_set: VisibleSet,
    grouping: Grouping,
    /// Each object's LOD class, by pane and then by slot.
    lod_classes: Vec<Vec<LodClass>>,
    /// The transparent objects that the view's own camera saw, to sort again with what passes queue.
    pub(crate) see_through: Vec<SortedObject>,
    pub(crate) occlusion: Option<Box<dyn OcclusionCuller>>,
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
        let run = |&part: &Part| Run::new(batch, part, LodClass::default(), 0..1);
        match query {
            Query::Visible { .. } | Query::Moving if batch.shading.is_sorted() => {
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
        std::mem::swap(&mut self.see_through, &mut self.visible_set.sorted);
    }

    /// Culls and sorts for a query. The cameras are relative to the scene's origin. In a list of casters, all count as
    /// opaque.
    pub(crate) fn cull(
        &mut self,
        scene: &Scene,
        cache: &SceneCache,
        (camera, cull_camera): (&ViewCamera, CullCamera),
        query: Query,
        uploads: &mut Uploads,
    ) -> Result<Visible> {
        let (objects, frustum) = (&cache.objects.cull_data, Frustum::of(camera));
        let (filter, frustum, also) = match &query {
            Query::Visible { .. } => (ObjectFilter::Visible, frustum, None),
            Query::Moving if !cache.objects.may_move() => return Ok(Visible::default()),
            Query::Moving => (ObjectFilter::Moving, frustum, None),
            Query::Casters { reach } => (ObjectFilter::Casters, frustum.within(*reach), None),
            Query::CastersInto { view, slice, margin } => {
                let direction = camera.view_to_world.transform_vector3(Vec3::NEG_Z);
                // No shadow is longer than the way through the scene's box.
                let length = ((objects.extent.half_size() + margin) * 2.0 / direction.abs()).min_element();
                let upstream = length
                    .is_finite()
                    .then(|| Frustum::of(view).upstream(slice.clone(), direction * length, *margin));
                (ObjectFilter::Casters, frustum, upstream)
            }
        };
        let input = CullInput { scene, objects, camera, filter, frustum, also };
        let mut lod_selector = cache.lod.settings.map(|lod| {
            LodSelector::new(
                camera,
                lod.pixel_error,
                lod_history_of(cull_camera, &mut self.lod_classes, scene),
            )
        });
        self.visible_set.cull(&input, lod_selector.as_mut());
        // The distances stay those of all that is in the frustum, since shadows are fitted to them.
        if let (Some(occlusion), CullCamera::Pane(pane)) = (&mut self.occlusion, cull_camera) {
            occlusion.cull(&input, pane, &mut self.visible_set.opaque);
        }
        self.grouping.sort(&self.visible_set, cache.objects.batches().id_capacity());
        let history = lod_selector.map_or(LodHistory::None, |lod_selector| lod_selector.history);
        let opaque = Runs { cache, input: &input, grouping: &self.grouping, history }.nearest_first();

        let glass_layers = if let Query::Visible { glass_layers } = query { glass_layers } else { 1 };
        let sorted = match self.visible_set.sorted.as_slice() {
            [] => Vec::new(),
            seen => FarToNear { scene, cache, camera, glass_layers, queued_spheres: &[] }
                .draws(seen, &mut self.grouping.slots),
        };
        // The lists follow from the layers and from the scene. They are not hashed themselves, since occluded objects
        // come and go.
        uploads.hash(bytemuck::bytes_of(&camera.camera.layers.0));
        listed(opaque, sorted, self.visible_set.distances.clone(), &self.grouping.slots, uploads)
    }
}

fn lod_history_of<'g>(
    cull_camera: CullCamera,
    lod_classes: &'g mut Vec<Vec<LodClass>>,
    scene: &Scene,
) -> LodHistory<'g> {
    let (CullCamera::Pane(pane) | CullCamera::PaneAgain(pane)) = cull_camera else { return LodHistory::None };
    lod_classes.resize(lod_classes.len().max(pane + 1), Vec::new());
    lod_classes[pane].resize(scene.objects().len(), LodClass::default());
    if matches!(cull_camera, CullCamera::Pane(_)) {
        LodHistory::Update(&mut lod_classes[pane])
    } else {
        LodHistory::Reuse(&lod_classes[pane])
    }
}
