//! Sorts transparent objects back to front, and then merges them into as few draws as their overlaps allow.

use engine_cull::{BatchId, GRID_CELLS, LodClass, ScreenGrid, SortedObject};
use engine_scene::{Scene, Sides, ViewCamera};
use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::{
    cache::{Part, SceneCache},
    draw_list::Run,
    order::{greatest_first, sort_by_rank},
};

/// The most flat objects by whose planes the others are partitioned.
const MAX_SPLITTING_PLANES: usize = 8;

/// Marks the slot and the batch of instances that a pass has queued among the objects.
const QUEUED: u32 = 1 << 31;

/// A part of an object, or a group of queued instances.
#[derive(Clone, Copy)]
pub(crate) struct SortItem {
    slot: u32,
    batch: BatchId,
    part: Part,
    /// The finest LOD class that draws the object's level of detail.
    lod_class: LodClass,
    /// The draw order in the high half, and the distance in the low. After `gather`, the glass layer and the draw.
    rank: u64,
}

/// Names a group of queued instances.
pub(crate) struct Queued {
    /// The index of the group's sphere in [`FarToNear::queued_spheres`].
    pub(crate) group: usize,
    /// The group's pipeline. Groups of one pipeline may share a draw.
    pub(crate) pipeline: usize,
}

impl SortItem {
    pub(crate) fn queued(group: usize, pipeline: usize, distance: f32, after_draw_order: Option<i8>) -> Self {
        let (slot, batch) = (QUEUED | group as u32, BatchId(QUEUED | pipeline as u32));
        let rank = match after_draw_order {
            Some(order) => (order_of(order) + 2) << 32 | u64::from(u32::MAX),
            None => (order_of(0) + 1) << 32 | greatest_first(distance),
        };
        Self { slot, batch, part: Part::Whole, lod_class: LodClass::default(), rank }
    }

    pub(crate) fn as_queued(&self) -> Option<Queued> {
        let [group, pipeline] = [self.slot, self.batch.0].map(|marked| (marked ^ QUEUED) as usize);
        (self.slot >= QUEUED).then_some(Queued { group, pipeline })
    }

    pub(crate) fn glass_layer(&self) -> u8 {
        (self.rank >> 32) as u8
    }

    pub(crate) fn shares_draw(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

/// The sort rank of a draw order. Solid parts have this rank, and all other parts the next.
fn order_of(draw_order: i8) -> u64 {
    2 * u64::from(draw_order.abs_diff(i8::MIN))
}

/// An object's oriented bounding box.
struct Shape {
    placement: Affine3A,
    half_size: Vec3,
}

impl Shape {
    fn of(scene: &Scene, slot: u32) -> Option<Self> {
        let object = scene.objects().get(slot as usize)?;
        let (placement, bounds) = match object.pose {
            Some(_) => (Affine3A::IDENTITY, scene.bounds_of(object)?),
            None => (object.world, scene.mesh(object.renderable?.mesh).ok()?.bounds()),
        };
        Some(Self { placement, half_size: bounds.half_size() })
    }

    /// The distance from the box's centre to its wall, in lengths of a direction.
    fn depth_along(&self, direction: Vec3) -> f32 {
        let local = self.placement.matrix3.inverse() * direction;
        Some((self.half_size / local.abs().max(Vec3::splat(1e-12))).min_element())
            .filter(|depth| depth.is_finite())
            .unwrap_or(0.0)
    }

    /// How far the box reaches from its centre along a unit vector.
    fn reach_along(&self, direction: Vec3) -> f32 {
        self.placement.matrix3.transpose().mul_vec3(direction).abs().dot(self.half_size)
    }

    /// The box's normal, if it is a sheet or a slab.
    fn flat_side(&self) -> Option<Vec3> {
        let axes = [0, 1, 2].map(|axis| Vec3::from(self.placement.matrix3.col(axis)));
        let sizes = Vec3::from(axes.map(Vec3::length)) * self.half_size;
        let [thin, a, b] = [0, 1, 2].map(|next| (sizes.min_position() + next) % 3);
        axes[a].cross(axes[b]).try_normalize().filter(|_| sizes[thin] * 8.0 < sizes[a].min(sizes[b]))
    }
}

/// Sorts one view's transparent objects. The camera is relative to the scene's origin.
pub(crate) struct FarToNear<'o> {
    pub(crate) scene: &'o Scene,
    pub(crate) cache: &'o SceneCache,
    pub(crate) camera: &'o ViewCamera,
    /// How many snapshots glass may take.
    pub(crate) glass_layers: u8,
    /// The bounding sphere of each group of queued instances.
    pub(crate) queued_spheres: &'o [Vec4],
}

impl FarToNear<'_> {
    /// Returns the draws in order, and adds their instances to `slots`. Glass layer 0 has no glass.
    pub(crate) fn draws(&self, seen: &[SortedObject], slots: &mut Vec<u32>) -> Vec<Run> {
        self.arranged(self.items(seen))
            .chunk_by(SortItem::shares_draw)
            .map(|run| self.run_of(run, slots))
            .collect()
    }

    pub(crate) fn arranged(&self, mut items: Vec<SortItem>) -> Vec<SortItem> {
        sort_by_rank(&mut items, |item| item.rank);
        for same_order in
            items.chunk_by_mut(|a, b| a.rank >> 32 == b.rank >> 32).filter(|same| same[0].part != Part::Solid)
        {
            self.partition_by_planes(same_order);
        }
        self.gather(&mut items);
        items
    }

    /// The draw that some objects' items share.
    pub(crate) fn run_of(&self, items: &[SortItem], slots: &mut Vec<u32>) -> Run {
        let (SortItem { batch, part, lod_class, .. }, start) = (items[0], slots.len() as u32);
        slots.extend(items.iter().map(|item| item.slot));
        let run =
            Run::new(self.cache.objects.batches().get(batch), part, lod_class, start..slots.len() as u32);
        Run { glass_layer: items[0].glass_layer(), ..run }
    }

    fn sphere(&self, slot: u32) -> Vec4 {
        let queued = self.queued_spheres.get((slot ^ QUEUED) as usize).copied();
        queued.unwrap_or_else(|| self.cache.objects.cull_data.sphere(slot as usize))
    }

    /// The vector from a point towards the camera that is one metre of view distance long.
    fn towards_camera(&self, point: Vec3) -> Vec3 {
        let (back, offset) = (self.camera.view_to_world.z_axis.truncate(), self.camera.position() - point);
        if self.camera.is_orthographic() || offset.dot(back) <= 0.0 {
            back
        } else {
            offset / offset.dot(back)
        }
    }

    /// Faces lie where the line of sight through an object's centre meets its box, so a shell encloses what it holds.
    pub(crate) fn items(&self, seen: &[SortedObject]) -> Vec<SortItem> {
        let mut items = Vec::with_capacity(seen.len());
        for &SortedObject { slot, batch: id, distance, has_solid_part, lod_class } in seen {
            let batch = self.cache.objects.batches().get(id);
            let (lod_class, _) = batch.mesh.level(lod_class, Sides::Front);
            let order = order_of(batch.shading.draw_order);
            if has_solid_part && batch.shading.can_be_solid() {
                items.push(SortItem {
                    slot,
                    batch: id,
                    part: Part::Solid,
                    lod_class,
                    rank: order << 32 | id.index() as u64,
                });
            }
            let depth = Shape::of(self.scene, slot)
                .map_or(0.0, |shape| shape.depth_along(self.towards_camera(self.sphere(slot).truncate())));
            items.extend(batch.faces().iter().map(|&part| {
                let distance = distance + if batch.sides(part) == Sides::Back { depth } else { -depth };
                SortItem {
                    slot,
                    batch: id,
                    part,
                    lod_class,
                    rank: (order + 1) << 32 | greatest_first(distance),
                }
            }));
        }
        items
    }

    /// A distance says little of a window or a lake that is seen at a slant. So, as in a BSP tree, what lies wholly
    /// behind one of the largest flat objects goes before it, and what lies wholly in front goes after.
    fn partition_by_planes(&self, items: &mut [SortItem]) {
        let radius = |item: &SortItem| self.sphere(item.slot).w;
        let least = 2.0 * items.iter().map(radius).fold(f32::INFINITY, f32::min);
        let large = items.iter().filter(|item| item.part != Part::Back && radius(item) > least);
        let mut splitters: Vec<_> =
            large.filter_map(|item| Some((*item, Shape::of(self.scene, item.slot)?.flat_side()?))).collect();
        sort_by_rank(&mut splitters, |(splitter, _)| greatest_first(radius(splitter)));
        for &(splitter, normal) in splitters.iter().take(MAX_SPLITTING_PLANES).rev() {
            let center = self.sphere(splitter.slot).truncate();
            let to_eye = if self.camera.is_orthographic() {
                self.towards_camera(center)
            } else {
                self.camera.position() - center
            };
            let front = normal * normal.dot(to_eye).signum();
            let reach = |slot| Shape::of(self.scene, slot).map_or(0.0, |shape| shape.reach_along(front));
            // Rounding must not separate objects that lie in the splitter's plane.
            let margin = reach(splitter.slot) + radius(&splitter) * 1e-4;
            let side = |item: &SortItem| {
                let height = (self.sphere(item.slot).truncate() - center).dot(front);
                let is_clear =
                    height.abs() > margin + radius(item) || height.abs() > margin + reach(item.slot);
                if is_clear { 2 * u64::from(height > 0.0) } else { 1 }
            };
            sort_by_rank(items, side);
        }
    }

    /// Ranks the items by glass layer and draw. An item joins the latest draw of its kind, unless something that it overlaps has come since.
    fn gather(&self, items: &mut [SortItem]) {
        let (cells, mut latest) = (ScreenGrid::new(self.camera), FxHashMap::default());
        // The glass layer, in the top byte, and the draw that last touched each cell.
        let (mut touched, mut draws) = (vec![[0_u32; GRID_CELLS]; GRID_CELLS], 0);
        for item in items.iter_mut() {
            let [left, top, right, bottom] =
                cells.of(self.sphere(item.slot)).to_array().map(|cell| cell as usize);
            let under =
                touched[top..=bottom].iter().flat_map(|row| &row[left..=right]).copied().max().unwrap_or(0);
            let is_glass =
                item.slot < QUEUED && self.cache.objects.batches().get(item.batch).shading.is_glass();
            let layer = match (is_glass, item.part) {
                (false, _) => under >> 24,
                // Far walls share one layer, which leaves more for the near ones.
                (true, Part::Back) => (under >> 24).max(1),
                (true, _) => ((under >> 24) + 1).min(self.glass_layers.max(1).into()),
            };
            let draw = latest.entry((item.batch, item.part, item.lod_class, layer)).or_insert(0);
            if *draw < under.max(1) {
                draws += 1;
                *draw = layer << 24 | draws;
            }
            touched[top..=bottom].iter_mut().for_each(|row| row[left..=right].fill(*draw));
            item.rank = u64::from(layer) << 32 | u64::from(*draw);
        }
        sort_by_rank(items, |item| item.rank);
    }
}
