//! Frustum culling and LOD selection: finds the objects that a camera sees.

use std::ops::Range;

use engine_scene::{Projection, Scene, ViewCamera};

use crate::{BatchId, Frustum, LodClass, LodSelector, ObjectFilter, Objects, RenderQueue};

/// The most large objects whose distances are found from their boxes. Any more keep the distances of their spheres.
const MAX_LARGE: usize = 64;

/// The top bits of a positive float are a logarithmic scale: 8 steps for each doubling of distance.
#[inline]
pub(crate) fn distance_step(distance: f32) -> u16 {
    (distance.to_bits().cast_signed().max(0) >> 20) as u16
}

/// The objects to cull, and the camera to cull them for. The camera is relative to the scene's origin.
#[allow(missing_docs, reason = "the names say it")]
pub struct CullInput<'l> {
    pub scene: &'l Scene,
    pub objects: &'l Objects,
    pub camera: &'l ViewCamera,
    pub filter: ObjectFilter,
    pub frustum: Frustum,
    /// A second frustum that a visible object must reach into too.
    pub also: Option<Frustum>,
}

/// An opaque object that is in view.
#[derive(Clone, Copy)]
pub struct OpaqueObject {
    pub(crate) slot: u32,
    pub(crate) batch: BatchId,
    /// The distance step of the object's far side, so that a floor is drawn after what stands on it and hides it.
    pub(crate) step: u16,
    /// The object's LOD class, if its batch has levels of detail.
    pub(crate) lod_class: Option<LodClass>,
}

/// An object that is in view, and is drawn from far to near.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct SortedObject {
    pub slot: u32,
    pub batch: BatchId,
    /// The distance of the object's centre.
    pub distance: f32,
    pub has_solid_part: bool,
    pub lod_class: LodClass,
}

/// The objects that culling has left. The allocations are reused from frame to frame.
#[derive(Default)]
pub struct VisibleSet {
    /// The opaque objects. In a list of shadow casters, all count as opaque.
    pub opaque: Vec<OpaqueObject>,
    /// The objects that are drawn from far to near.
    pub sorted: Vec<SortedObject>,
    /// The range of distances in which all of the objects lie.
    pub distances: Range<f32>,
    /// The slots of objects that are large beside the view, such as a ground.
    large: Vec<usize>,
}

impl VisibleSet {
    /// Culls the objects by the frustum. With `lod_selector`, it chooses their levels of detail.
    #[inline(never)]
    pub fn cull(&mut self, input: &CullInput, mut lod_selector: Option<&mut LodSelector>) {
        let CullInput { scene, objects, camera, filter, ref frustum, ref also } = *input;
        let (casters_only, layers) = (filter == ObjectFilter::Casters, camera.camera.layers);
        // An object is large if its radius is above `least + share * distance`.
        let (least, share) = match camera.camera.projection {
            _ if casters_only => (f32::INFINITY, 0.0),
            Projection::Orthographic { height, .. } => (height / 2.0, 0.0),
            _ => (0.0, 0.5),
        };
        let (mut nearest, mut farthest) = (f32::INFINITY, f32::NEG_INFINITY);
        self.opaque.clear();
        self.sorted.clear();
        self.large.clear();
        objects.spheres.for_each_seen(frustum, also.as_ref(), |index, distance, radius| {
            let (drawable, slot) = (&objects.drawables[index], index as u32);
            if !objects.passes_filter(index, drawable, filter, layers) {
                return;
            }
            let (near, far, mut lod_class) = (distance - radius, distance + radius, None);
            if let Some(lod_selector) = lod_selector.as_mut().filter(|_| drawable.uses_lod) {
                let pixel = lod_selector.pixel_at(near);
                let chosen = lod_selector.choose(index, pixel / radius, drawable.stretch);
                let would_flatten = drawable.traits.displaces && chosen < drawable.hides_displacement;
                lod_class = Some(if would_flatten { LodClass::default() } else { chosen });
            }
            if drawable.traits.queue == RenderQueue::Opaque || casters_only {
                self.opaque.push(OpaqueObject {
                    slot,
                    batch: drawable.drawn_in,
                    step: distance_step(far),
                    lod_class,
                });
            } else {
                let (has_solid_part, lod_class) = (drawable.has_solid_part, lod_class.unwrap_or_default());
                self.sorted.push(SortedObject {
                    slot,
                    batch: drawable.batch,
                    distance,
                    has_solid_part,
                    lod_class,
                });
            }
            if radius > least + share * distance && self.large.len() < MAX_LARGE {
                self.large.push(index);
            } else {
                // `min` and `max` are slower, because they handle NaNs.
                nearest = if near < nearest { near } else { nearest };
                farthest = if far > farthest { far } else { farthest };
            }
        });
        for reached in self.large.iter().filter_map(|&slot| objects.reach_of(scene, slot)) {
            let within = frustum.distances_of(&reached, camera);
            (nearest, farthest) = (nearest.min(within.start), farthest.max(within.end));
        }
        self.distances = nearest..farthest;
    }
}
