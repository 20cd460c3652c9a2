//! Each object's bounding sphere and its batch, by its slot in the scene.

use engine_scene::{Bounds, Layers, Scene};
use glam::Vec4;

use crate::{BatchId, BatchTraits, DrawRequest, Drawable, Frustum, RenderQueue, spheres::Spheres};

/// The most slots that [`Objects::bounds`] visits one by one.
const MAX_BOXED_SLOTS: usize = 4096;

/// Which of the objects in a camera's frustum are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum ObjectFilter {
    /// All objects but those that only cast shadows.
    Visible,
    /// The visible objects that may have moved since the last frame.
    Moving,
    /// The objects that cast a shadow.
    Casters,
}

/// A scene's objects, as culling needs them.
pub struct Objects {
    pub(crate) spheres: Spheres,
    pub(crate) drawables: Vec<Drawable>,
    /// For each object, the value of `last_change` when it last changed.
    pub stamps: Vec<u32>,
    /// The mesh and material that each object last asked to be drawn with.
    pub requests: Vec<Option<DrawRequest>>,
    /// A box around every place that an object has been in. For a flat scene it is flat, unlike a box around the
    /// spheres.
    pub extent: Bounds,
    /// Counts the syncs that changed any object.
    pub last_change: u32,
    /// The value of `last_change` before the last sync.
    pub(crate) change_before: u32,
}

impl Default for Objects {
    fn default() -> Self {
        let (spheres, drawables, stamps, requests) = Default::default();
        Self { spheres, drawables, stamps, requests, extent: Bounds::EMPTY, last_change: 0, change_before: 0 }
    }
}

impl Objects {
    /// The culling data of one object.
    #[inline]
    pub fn drawable(&self, slot: usize) -> &Drawable {
        &self.drawables[slot]
    }

    /// Draws an object in a batch from now on. `stamp` is the value that follows `last_change`.
    pub fn show(&mut self, slot: usize, batch: BatchId, traits: BatchTraits, stamp: u32) {
        self.drawables[slot] = Drawable { batch, traits, has_previous: false, ..self.drawables[slot] };
        (self.stamps[slot], self.last_change) = (stamp, stamp);
        self.draw_alone(slot);
    }

    /// Stops drawing an object, until it is [shown](Self::show) again.
    pub fn withhold(&mut self, slot: usize) {
        let drawable = &mut self.drawables[slot];
        (drawable.batch, drawable.drawn_in, drawable.traits.queue) =
            (BatchId::default(), BatchId::default(), RenderQueue::Waiting);
    }

    /// Changes the batch that draws an object, but not how the object looks.
    pub fn draw_in(&mut self, slot: usize, batch: BatchId, member: u8, has_levels: bool) {
        let drawable = &mut self.drawables[slot];
        (drawable.drawn_in, drawable.member, drawable.uses_lod) = (batch, member, has_levels);
    }

    /// Has an object's own batch draw it.
    pub fn draw_alone(&mut self, slot: usize) {
        let Drawable { batch, traits, .. } = self.drawables[slot];
        self.draw_in(slot, batch, 0, traits.has_levels);
    }

    /// Whether the last sync changed any object.
    pub fn have_changed(&self) -> bool {
        self.last_change != self.change_before
    }

    /// Whether an object may be elsewhere than it was before the last sync, and the previous records say where.
    fn is_moving(&self, slot: usize, drawable: &Drawable) -> bool {
        let has_changed = self.last_change.wrapping_sub(self.stamps[slot])
            < self.last_change.wrapping_sub(self.change_before);
        // An object that writes no depth only marks the pixels that it covers, which needs no previous record.
        let is_only_cover = !drawable.has_solid_part && !drawable.traits.writes_depth;
        if has_changed { drawable.has_previous || is_only_cover } else { drawable.traits.displaces }
    }

    #[inline(always)]
    pub(crate) fn passes_filter(
        &self,
        slot: usize,
        drawable: &Drawable,
        filter: ObjectFilter,
        layers: Layers,
    ) -> bool {
        drawable.traits.queue != RenderQueue::Waiting
            && drawable.layers.overlaps(layers)
            && match filter {
                ObjectFilter::Visible => drawable.is_seen,
                ObjectFilter::Moving => drawable.is_seen && self.is_moving(slot, drawable),
                ObjectFilter::Casters => drawable.casts_shadow(),
            }
    }

    /// Whether drawing an object that culling has left out changes no picture.
    pub fn can_draw_unculled(&self, slot: usize, filter: ObjectFilter, layers: Layers) -> bool {
        self.sphere(slot).w < 0.0 || self.passes_filter(slot, &self.drawables[slot], filter, layers)
    }

    /// A box around every object: around their boxes or, if there are many, around their spheres, which is quicker.
    pub fn bounds(&self, scene: &Scene) -> Bounds {
        if self.drawables.len() > MAX_BOXED_SLOTS {
            return self.spheres.bounds();
        }
        (0..self.drawables.len())
            .filter_map(|slot| self.reach_of(scene, slot))
            .fold(Bounds::EMPTY, Bounds::union)
    }

    /// A drawn object's box, with what its material may displace.
    pub(crate) fn reach_of(&self, scene: &Scene, slot: usize) -> Option<Bounds> {
        let radius = Some(self.sphere(slot).w).filter(|&radius| radius >= 0.0)?;
        let bounds = scene.bounds_of(&scene.objects()[slot])?;
        let displacement = (radius - bounds.half_size().length()).max(0.0);
        Some(Bounds { min: bounds.min - displacement, max: bounds.max + displacement })
    }

    /// An object's bounding sphere. The radius is in w, and is negative for an object that is not drawn.
    pub fn sphere(&self, slot: usize) -> Vec4 {
        self.spheres.get(slot)
    }

    /// Visits the slot, the batch and the sphere of each shadow caster that may be in a frustum.
    #[inline(never)]
    pub fn for_each_caster(
        &self,
        frustum: &Frustum,
        layers: Layers,
        visit: &mut dyn FnMut(usize, BatchId, Vec4),
    ) {
        self.spheres.for_each_seen(frustum, None, |slot, _, _| {
            if self.passes_filter(slot, &self.drawables[slot], ObjectFilter::Casters, layers) {
                visit(slot, self.drawables[slot].batch, self.sphere(slot));
            }
        });
    }
}
