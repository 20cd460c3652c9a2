//! Orders see-through objects, and then gathers them into as few draws as their overlaps allow.

use engine_cull::{BatchId, CELLS, Cells, Grade, SeeThrough};
use engine_scene::{Scene, Sides, ViewCamera};
use glam::{Affine3A, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::{
    cache::{Part, SceneCache},
    draw_list::Run,
    order::{greatest_first, sort_by_rank},
};

/// The most flat objects by whose planes the others are parted.
const MAX_PANES: usize = 8;

/// Marks the slot and the batch of what a pass draws among the objects.
const GUEST: u32 = 1 << 31;

/// A part of an object, or a guest.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    slot: u32,
    batch: BatchId,
    part: Part,
    /// The finest that has its level of detail.
    grade: Grade,
    /// Its draw order in the high half and its distance in the low; once it is gathered, its stratum and its draw.
    rank: u64,
}

impl Piece {
    /// Guests of one kind may share a draw.
    pub(crate) fn guest(index: usize, kind: usize, distance: f32) -> Self {
        let (slot, batch) = (GUEST | index as u32, BatchId(GUEST | kind as u32));
        let rank = (order_of(0) + 1) << 32 | greatest_first(distance);
        Self { slot, batch, part: Part::Whole, grade: Grade::default(), rank }
    }

    /// A guest's index and kind.
    pub(crate) fn as_guest(&self) -> Option<[usize; 2]> {
        (self.slot >= GUEST).then(|| [self.slot, self.batch.0].map(|marked| (marked ^ GUEST) as usize))
    }

    pub(crate) fn stratum(&self) -> usize {
        (self.rank >> 32) as usize
    }

    pub(crate) fn shares_draw(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

/// Solid parts come first, and the rest one later.
fn order_of(draw_order: i8) -> u64 {
    2 * u64::from(draw_order.abs_diff(i8::MIN))
}

/// The box that an object fills.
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

    /// From its centre to its wall, in lengths of a direction.
    fn depth_along(&self, direction: Vec3) -> f32 {
        let local = self.placement.matrix3.inverse() * direction;
        Some((self.half_size / local.abs().max(Vec3::splat(1e-12))).min_element())
            .filter(|depth| depth.is_finite())
            .unwrap_or(0.0)
    }

    /// How far it reaches from its centre along a unit vector.
    fn reach_along(&self, direction: Vec3) -> f32 {
        self.placement.matrix3.transpose().mul_vec3(direction).abs().dot(self.half_size)
    }

    /// The normal of a pane or a slab.
    fn flat_side(&self) -> Option<Vec3> {
        let axes = [0, 1, 2].map(|axis| Vec3::from(self.placement.matrix3.col(axis)));
        let sizes = Vec3::from(axes.map(Vec3::length)) * self.half_size;
        let [thin, a, b] = [0, 1, 2].map(|next| (sizes.min_position() + next) % 3);
        axes[a].cross(axes[b]).try_normalize().filter(|_| sizes[thin] * 8.0 < sizes[a].min(sizes[b]))
    }
}

/// One view's ordering. The camera is relative to the scene's origin.
pub(crate) struct FarToNear<'o> {
    pub(crate) scene: &'o Scene,
    pub(crate) cache: &'o SceneCache,
    pub(crate) camera: &'o ViewCamera,
    /// How many times glass may ask for the picture so far.
    pub(crate) snapshots: u8,
    /// The sphere of each guest.
    pub(crate) guests: &'o [Vec4],
}

impl FarToNear<'_> {
    /// Adds the instances to `slots`, and returns the draws of each stratum. The first has no glass.
    pub(crate) fn draws(&self, seen: &[SeeThrough], slots: &mut Vec<u32>) -> Vec<Vec<Run>> {
        let mut strata = Vec::<Vec<Run>>::new();
        for run in self.arranged(self.pieces(seen)).chunk_by(Piece::shares_draw) {
            strata.resize(run[0].stratum() + 1, Vec::new());
            strata[run[0].stratum()].push(self.run_of(run, slots));
        }
        strata
    }

    pub(crate) fn arranged(&self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        sort_by_rank(&mut pieces, |piece| piece.rank);
        for same_order in pieces
            .chunk_by_mut(|a, b| a.rank >> 32 == b.rank >> 32)
            .filter(|same| same[0].part != Part::Solid)
        {
            self.part_by_panes(same_order);
        }
        self.gather(&mut pieces);
        pieces
    }

    /// The draw that some objects' pieces share.
    pub(crate) fn run_of(&self, pieces: &[Piece], slots: &mut Vec<u32>) -> Run {
        let (Piece { batch, part, grade, .. }, start) = (pieces[0], slots.len() as u32);
        slots.extend(pieces.iter().map(|piece| piece.slot));
        Run::new(self.cache.objects.batches().get(batch), part, grade, start..slots.len() as u32)
    }

    fn sphere(&self, slot: u32) -> Vec4 {
        let guest = self.guests.get((slot ^ GUEST) as usize).copied();
        guest.unwrap_or_else(|| self.cache.objects.placed.sphere(slot as usize))
    }

    /// From a point towards the camera, one metre of distance long.
    fn way_back(&self, point: Vec3) -> Vec3 {
        let (back, offset) = (self.camera.view_to_world.z_axis.truncate(), self.camera.position() - point);
        if self.camera.is_orthographic() || offset.dot(back) <= 0.0 {
            back
        } else {
            offset / offset.dot(back)
        }
    }

    /// Faces lie where the line of sight through an object's centre meets its box, so a shell encloses what it holds.
    pub(crate) fn pieces(&self, seen: &[SeeThrough]) -> Vec<Piece> {
        let mut pieces = Vec::with_capacity(seen.len());
        for &SeeThrough { slot, batch: id, distance, has_solid_part, grade } in seen {
            let batch = self.cache.objects.batches().get(id);
            let (grade, _) = batch.mesh.level(grade, Sides::Front);
            let order = order_of(batch.shading.draw_order);
            if has_solid_part && batch.shading.can_be_solid() {
                pieces.push(Piece {
                    slot,
                    batch: id,
                    part: Part::Solid,
                    grade,
                    rank: order << 32 | id.index() as u64,
                });
            }
            let depth = Shape::of(self.scene, slot)
                .map_or(0.0, |shape| shape.depth_along(self.way_back(self.sphere(slot).truncate())));
            pieces.extend(batch.faces().iter().map(|&part| {
                let distance = distance + if batch.sides(part) == Sides::Back { depth } else { -depth };
                Piece { slot, batch: id, part, grade, rank: (order + 1) << 32 | greatest_first(distance) }
            }));
        }
        pieces
    }

    /// A distance says little of a window or a lake that is seen at a slant. So, as in a BSP tree, what lies wholly
    /// behind one of the largest goes before it, and what lies wholly in front goes after.
    fn part_by_panes(&self, pieces: &mut [Piece]) {
        let radius = |piece: &Piece| self.sphere(piece.slot).w;
        let least = 2.0 * pieces.iter().map(radius).fold(f32::INFINITY, f32::min);
        let large = pieces.iter().filter(|piece| piece.part != Part::Back && radius(piece) > least);
        let mut panes: Vec<_> = large
            .filter_map(|piece| Some((*piece, Shape::of(self.scene, piece.slot)?.flat_side()?)))
            .collect();
        sort_by_rank(&mut panes, |(pane, _)| greatest_first(radius(pane)));
        for &(pane, normal) in panes.iter().take(MAX_PANES).rev() {
            let center = self.sphere(pane.slot).truncate();
            let to_eye = if self.camera.is_orthographic() {
                self.way_back(center)
            } else {
                self.camera.position() - center
            };
            let front = normal * normal.dot(to_eye).signum();
            let reach = |slot| Shape::of(self.scene, slot).map_or(0.0, |shape| shape.reach_along(front));
            // Rounding must not part what lies in its plane.
            let margin = reach(pane.slot) + radius(&pane) * 1e-4;
            let side = |piece: &Piece| {
                let height = (self.sphere(piece.slot).truncate() - center).dot(front);
                let is_clear =
                    height.abs() > margin + radius(piece) || height.abs() > margin + reach(piece.slot);
                if is_clear { 2 * u64::from(height > 0.0) } else { 1 }
            };
            sort_by_rank(pieces, side);
        }
    }

    /// Ranks the pieces by stratum and draw. One joins the latest draw of its kind, unless something that it overlaps has come since.
    fn gather(&self, pieces: &mut [Piece]) {
        let (cells, mut latest) = (Cells::new(self.camera), FxHashMap::default());
        // The stratum, in the top byte, and the draw that last touched each cell.
        let (mut touched, mut draws) = (vec![[0_u32; CELLS]; CELLS], 0);
        for piece in pieces.iter_mut() {
            let [left, top, right, bottom] =
                cells.of(self.sphere(piece.slot)).to_array().map(|cell| cell as usize);
            let under =
                touched[top..=bottom].iter().flat_map(|row| &row[left..=right]).copied().max().unwrap_or(0);
            let is_glass =
                piece.slot < GUEST && self.cache.objects.batches().get(piece.batch).shading.is_glass();
            let stratum = match (is_glass, piece.part) {
                (false, _) => under >> 24,
                // Far walls share one, which leaves more for the near ones.
                (true, Part::Back) => (under >> 24).max(1),
                (true, _) => ((under >> 24) + 1).min(self.snapshots.max(1).into()),
            };
            let draw = latest.entry((piece.batch, piece.part, piece.grade, stratum)).or_insert(0);
            if *draw < under.max(1) {
                draws += 1;
                *draw = stratum << 24 | draws;
            }
            touched[top..=bottom].iter_mut().for_each(|row| row[left..=right].fill(*draw));
            piece.rank = u64::from(stratum) << 32 | u64::from(*draw);
        }
        sort_by_rank(pieces, |piece| piece.rank);
    }
}
