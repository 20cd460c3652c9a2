//! A mesh's connected parts and open borders, and which of its vertices must stay.

use engine_scene::{Bounds, Mesh};
use rustc_hash::{FxHashMap, FxHashSet};

/// Vertices are welded if their positions round alike to so many steps of the radius. Otherwise the two sides of a seam
/// that differ by a rounding would part.
const WELD_STEPS: f32 = 65_536.0;

/// Until the error is this share of its radius, a part is large enough in the picture for a crack or a hole to show.
const SHOWS_UNTIL: f32 = 1.0 / 8.0;

#[derive(Default)]
pub(super) struct Parts {
    /// For each vertex, its place: the first vertex at its position.
    pub(super) places: Vec<u32>,
    /// For each place, the index of its part.
    part_at: Vec<u32>,
    pub(super) all: Vec<Part>,
    /// The places on the parts' borders.
    pub(super) border: Vec<u32>,
    /// For each place, the error up to which its vertices stay.
    pub(super) kept_until: Vec<f32>,
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    bounds: Bounds,
    pub(super) triangles: usize,
    /// Whether the part has a border.
    pub(super) is_open: bool,
}

impl Part {
    pub(super) fn radius(&self) -> f32 {
        self.bounds.half_size().length()
    }

    /// The error up to which the part's details show.
    pub(super) fn shows_until(&self) -> f32 {
        self.radius() * SHOWS_UNTIL
    }
}

impl Parts {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let (positions, (center, radius), mut firsts) =
            (mesh.positions(), mesh.bounds().sphere(), FxHashMap::default());
        let places = Vec::from_iter((0..).zip(positions).map(|(index, &at)| {
            *firsts.entry(((at - center) / radius * WELD_STEPS).round().as_ivec3()).or_insert(index)
        }));
        let triangles = || {
            mesh.indices()
                .as_chunks::<3>()
                .0
                .iter()
                .map(|corners| corners.map(|index| places[index as usize]))
        };
        let roots = engine_scene::connected_roots(places.len(), triangles());
        let (mut part_at, mut all) = (vec![u32::MAX; places.len()], Vec::new());
        for corners in triangles() {
            let root = roots[corners[0] as usize] as usize;
            if part_at[root] == u32::MAX {
                part_at[root] = all.len() as u32;
                all.push(Part { bounds: Bounds::EMPTY, triangles: 0, is_open: false });
            }
            let (index, own) =
                (part_at[root], Bounds::around(corners.map(|place| positions[place as usize])));
            corners.into_iter().for_each(|place| part_at[place as usize] = index);
            let part = &mut all[index as usize];
            (part.bounds, part.triangles) = (part.bounds.union(own), part.triangles + 1);
        }
        let edges = || triangles().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let walked = FxHashSet::from_iter(edges());
        // A border is a loop, so each of its places starts an edge.
        let border =
            Vec::from_iter(edges().filter(|&[from, to]| !walked.contains(&[to, from])).map(|[from, _]| from));
        border.iter().for_each(|&place| all[part_at[place as usize] as usize].is_open = true);
        Self { kept_until: vec![0.0; places.len()], places, part_at, all, border }
    }

    /// The index of the part that a vertex is in.
    pub(super) fn part_of(&self, vertex: u32) -> usize {
        self.part_at[self.places[vertex as usize] as usize] as usize
    }

    /// Has a vertex stay up to an error.
    pub(super) fn keep(&mut self, vertex: u32, until: f32) {
        let kept = &mut self.kept_until[self.places[vertex as usize] as usize];
        *kept = kept.max(until);
    }
}
