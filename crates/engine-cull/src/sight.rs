//! Finds what a camera sees.

use std::ops::Range;

use engine_scene::{Bounds, Projection, Scene, ViewCamera};

use crate::{BatchId, Frustum, Grade, Grading, Objects, Role, Wanted};

/// The most objects whose distances are found from their boxes. Any more keep those of their spheres.
const MAX_LARGE: usize = 64;

/// The top bits of a positive float are a logarithmic scale: 8 steps for each doubling of distance.
#[inline]
pub(crate) fn distance_step(distance: f32) -> u16 {
    (distance.to_bits().cast_signed().max(0) >> 20) as u16
}

/// What is asked of the objects. The camera is relative to the scene's origin.
#[allow(missing_docs, reason = "the names say it")]
pub struct Look<'l> {
    pub scene: &'l Scene,
    pub objects: &'l Objects,
    pub camera: &'l ViewCamera,
    pub wanted: Wanted,
    pub frustum: Frustum,
    /// What is seen must reach into this too.
    pub also: Option<Frustum>,
}

/// An opaque object that is in view.
#[derive(Clone, Copy)]
pub struct Seen {
    pub(crate) slot: u32,
    pub(crate) batch: BatchId,
    /// Of its far side. By that, a floor comes after what stands on it and hides it.
    pub(crate) step: u16,
    /// If its batch has levels of detail.
    pub(crate) grade: Option<Grade>,
}

/// A sorted object that is in view.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub struct SeeThrough {
    pub slot: u32,
    pub batch: BatchId,
    /// Of its centre.
    pub distance: f32,
    pub has_solid_part: bool,
    pub grade: Grade,
}

/// What a look has found. It keeps its memory from frame to frame.
#[derive(Default)]
pub struct Sight {
    /// Among casters, all count as opaque.
    pub opaque: Vec<Seen>,
    /// The rest.
    pub sorted: Vec<SeeThrough>,
    /// Between which they all lie.
    pub distances: Range<f32>,
    /// The slots and radii of objects that are large beside the view, such as a ground.
    large: Vec<(usize, f32)>,
}

impl Sight {
    /// With `grading`, what is under a pixel is left out.
    #[inline(never)]
    pub fn look(&mut self, look: &Look, mut grading: Option<&mut Grading>) {
        let Look { scene, objects, camera, wanted, ref frustum, ref also } = *look;
        let (casters_only, layers) = (wanted == Wanted::Casters, camera.camera.layers);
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
            if !objects.is_wanted(index, drawable, wanted, layers) {
                return;
            }
            let (near, far, mut grade) = (distance - radius, distance + radius, None);
            if let Some(grading) = &mut grading {
                let pixel = grading.pixel_at(near);
                if pixel > 2.0 * radius && !drawable.traits.is_thin {
                    return;
                }
                grade = drawable.is_graded.then(|| grading.choose(index, pixel / radius, drawable.stretch));
            }
            if drawable.traits.role == Role::Opaque || casters_only {
                self.opaque.push(Seen { slot, batch: drawable.drawn_in, step: distance_step(far), grade });
            } else {
                let (has_solid_part, grade) = (drawable.has_solid_part, grade.unwrap_or_default());
                self.sorted.push(SeeThrough { slot, batch: drawable.batch, distance, has_solid_part, grade });
            }
            if radius > least + share * distance && self.large.len() < MAX_LARGE {
                self.large.push((index, radius));
            } else {
                // `min` and `max` are slower, for the sake of NaNs.
                nearest = if near < nearest { near } else { nearest };
                farthest = if far > farthest { far } else { farthest };
            }
        });
        for &(slot, radius) in &self.large {
            let Some(bounds) = scene.bounds_of(&scene.objects()[slot]) else { continue };
            let displacement = (radius - bounds.half_size().length()).max(0.0);
            let reached = Bounds { min: bounds.min - displacement, max: bounds.max + displacement };
            let within = frustum.distances_of(&reached, camera);
            (nearest, farthest) = (nearest.min(within.start), farthest.max(within.end));
        }
        self.distances = nearest..farthest;
    }
}
