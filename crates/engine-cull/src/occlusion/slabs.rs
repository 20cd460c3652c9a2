//! Finds occluders in a mesh: thin boxes, or slabs, that nothing can be seen through.
//!
//! Take any triangles that lie between two parallel planes. Where none of their open edges lies over a rectangle and
//! they wind around it, every ray that crosses the rectangle on both planes meets a front face in between. So a
//! wall may be tessellated, bumpy, or have holes elsewhere, and the mesh need not be closed.

use engine_scene::Mesh;
use glam::{Affine3A, IVec4, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// The most planes of a mesh that are tried, and the most rectangles that are kept in each plane.
const MAX_PLANES: usize = 24;
const MAX_RECTANGLES: usize = 4;

/// As shares of the mesh's radius: how far from a plane a flat wall may lie, and a wall with a relief.
const THICKNESSES: [f32; 2] = [1e-4, 0.03];

/// A slab's least area, as a share of the mesh's radius squared.
const LEAST_AREA: f32 = 0.01;

/// A plane is searched on a grid of so many cells each way, which keeps this share clear of its outline.
const GRID: usize = 32;
const INSET: f32 = 1e-3;

/// A box that no ray gets through from its front to its back.
pub(super) struct Slab {
    /// From the slab's space to the mesh's. The slab's x and y go from 0 to 1, and its z from 0 at the back to
    /// `thickness`.
    pub(super) placement: Affine3A,
    pub(super) thickness: f32,
}

impl Slab {
    fn area(&self) -> f32 {
        self.placement.x_axis.length() * self.placement.y_axis.length()
    }
}

fn corners(mesh: &Mesh, triangle: &[u32; 3]) -> [Vec3; 3] {
    triangle.map(|index| mesh.positions()[index as usize])
}

/// A triangle in each of a mesh's largest planes. The largest of all comes last.
pub(super) fn seeds_of(mesh: &Mesh) -> Vec<[u32; 3]> {
    let (center, radius) = mesh.bounds().sphere();
    // For each plane: its area, and its largest triangle with the area of that.
    let mut planes = FxHashMap::<IVec4, (f32, [u32; 3], f32)>::default();
    for triangle in mesh.indices().as_chunks().0 {
        let [a, b, c] = corners(mesh, triangle);
        let (normal, area) = ((b - a) / radius).cross((c - a) / radius).normalize_and_length();
        let key = (normal * 32.0).extend(normal.dot(a - center) / radius * 128.0).round().as_ivec4();
        let (sum, largest, most) = planes.entry(key).or_default();
        *sum += area / 2.0;
        (*largest, *most) = if area > *most { (*triangle, area) } else { (*largest, *most) };
    }
    let mut planes: Vec<_> = planes.into_values().filter(|plane| plane.0 >= LEAST_AREA).collect();
    planes.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    planes.iter().take(MAX_PLANES).rev().map(|plane| plane.1).collect()
}

/// The slabs in the plane of a triangle.
pub(super) fn slabs_around(mesh: &Mesh, seed: &[u32; 3]) -> Vec<Slab> {
    let (to_plane, (_, radius), triangles) =
        (frame_of(corners(mesh, seed)), mesh.bounds().sphere(), mesh.indices().as_chunks::<3>().0);
    let points: Vec<_> = mesh.positions().iter().map(|&point| to_plane.transform_point3(point)).collect();
    let [flat, relief] = THICKNESSES.map(|share| {
        let is_within = |index: &u32| points[*index as usize].z.abs() <= share * radius;
        Vec::from_iter(triangles.iter().filter(|triangle| triangle.iter().all(is_within)).copied())
    });
    let outline = flat.as_flattened().iter().map(|&index| points[index as usize].xy());
    let (low, high) = outline.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (low, size) = (low + (high - low) * INSET, (high - low) * (1.0 - 2.0 * INSET));
    let slabs = |triangles: &[[u32; 3]]| {
        let heights = triangles.as_flattened().iter().map(|&index| points[index as usize].z);
        let (back, front) = heights.fold((0.0_f32, 0.0_f32), |(low, high), z| (low.min(z), high.max(z)));
        let in_cells = |index: u32| (points[index as usize].xy() - low) / size * GRID as f32;
        let mut cells = covered_cells(open_edges(mesh, triangles).map(|ends| ends.map(in_cells)));
        let slab = |[corner, extent]: [Vec2; 2]| {
            let [corner, extent] = [corner, extent].map(|cells| cells * size / GRID as f32);
            let within = Affine3A::from_translation((low + corner).extend(back))
                * Affine3A::from_scale(extent.extend(1.0));
            Slab { placement: to_plane.inverse() * within, thickness: front - back }
        };
        let found = std::iter::from_fn(|| take_largest_rectangle(&mut cells)).take(MAX_RECTANGLES).map(slab);
        Vec::from_iter(found.take_while(|slab| slab.area() >= LEAST_AREA * radius * radius))
    };
    let (thin, area) = (slabs(&flat), |slabs: &[Slab]| slabs.iter().map(Slab::area).sum::<f32>());
    let thick = if area(&thin) < 0.75 * size.x * size.y && relief.len() > flat.len() {
        slabs(&relief)
    } else {
        Vec::new()
    };
    // A thick slab occludes less at a slant.
    if area(&thick) > 1.3 * area(&thin) { thick } else { thin }
}

/// The transform to a space in which a triangle lies at z = 0 and faces +z. Its shortest side, which is no quad's
/// diagonal, follows x.
fn frame_of([a, b, c]: [Vec3; 3]) -> Affine3A {
    let shortest = [c - b, a - c]
        .into_iter()
        .fold(b - a, |best, side| if side.length() < best.length() { side } else { best });
    let (x, z) = (shortest.normalize(), (b - a).cross(c - a).normalize());
    Affine3A::from_cols(x.into(), z.cross(x).into(), z.into(), a.into()).inverse()
}

/// The boundary edges: those that no neighbour has the other way round. Vertices are the same if their positions are
/// equal.
fn open_edges(mesh: &Mesh, triangles: &[[u32; 3]]) -> impl Iterator<Item = [u32; 2]> {
    let (mut firsts, mut edges) = (FxHashMap::default(), FxHashMap::<[u32; 2], i32>::default());
    for triangle in triangles {
        // Adding 0 turns -0 into 0.
        let place = |index: u32| (mesh.positions()[index as usize] + 0.0).to_array().map(f32::to_bits);
        let [a, b, c] = triangle.map(|index| *firsts.entry(place(index)).or_insert(index));
        for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
            *edges.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
        }
    }
    edges.into_iter().flat_map(|([low, high], count)| {
        std::iter::repeat_n(if count > 0 { [low, high] } else { [high, low] }, count.unsigned_abs() as usize)
    })
}

/// A bit for each cell of each row that some edges wind around anticlockwise, and do not touch.
fn covered_cells(edges: impl Iterator<Item = [Vec2; 2]>) -> [u32; GRID] {
    let margin = INSET * GRID as f32 / 2.0;
    let (mut touched, mut turns) = ([0_u32; GRID], [[0_i32; GRID + 1]; GRID]);
    let cells = |from: f32, to: f32| {
        (from.min(to) - margin) as usize..((from.max(to) + margin + 1.0) as usize).min(GRID)
    };
    for [from, to] in edges {
        let x_at = |y: f32| from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)).clamp(0.0, 1.0);
        for row in cells(from.y, to.y) {
            let y = row as f32;
            let columns = if from.y == to.y {
                cells(from.x, to.x)
            } else {
                cells(x_at(y - margin), x_at(y + 1.0 + margin))
            };
            columns.for_each(|column| touched[row] |= 1 << column);
            if (from.y <= y + 0.5) != (to.y <= y + 0.5) {
                turns[row][((x_at(y + 0.5) + 0.5) as usize).min(GRID)] += if to.y < from.y { 1 } else { -1 };
            }
        }
    }
    std::array::from_fn(|row| {
        let windings = turns[row][..GRID].iter().scan(0, |sum, turn| {
            *sum += turn;
            Some(*sum)
        });
        windings.zip(0..).map(|(winding, column)| u32::from(winding > 0) << column).sum::<u32>()
            & !touched[row]
    })
}

/// The corner and the size of the largest rectangle of set cells. Those cells are cleared.
fn take_largest_rectangle(rows: &mut [u32; GRID]) -> Option<[Vec2; 2]> {
    let mut best = (0, 0..0, 0);
    for first in 0..GRID {
        let mut shared = u32::MAX;
        for (last, row) in rows.iter().enumerate().skip(first) {
            shared &= row;
            if shared.count_ones() as usize * (GRID - first) <= best.0 as usize * best.1.len() {
                break;
            }
            // Each step shortens every run of bits by one, so the longest is left.
            let (mut starts, mut width) = (shared, u32::from(shared != 0));
            while starts & starts >> 1 != 0 {
                (starts, width) = (starts & starts >> 1, width + 1);
            }
            if width as usize * (last + 1 - first) > best.0 as usize * best.1.len() {
                best = (width, first..last + 1, starts.trailing_zeros());
            }
        }
    }
    let (width @ 1.., down, left) = best else { return None };
    rows[down.clone()].iter_mut().for_each(|row| *row &= !(u32::MAX >> (GRID as u32 - width) << left));
    Some([Vec2::new(left as f32, down.start as f32), Vec2::new(width as f32, down.len() as f32)])
}
