//! Makes levels of detail for a round of meshes. `borders` and `overlays` find the vertices that must stay, and `levels`
//! simplifies each mesh, a `slice` at a time.

mod borders;
mod coverage;
mod levels;
mod overlays;
mod parts;
mod slice;
mod task;

use std::sync::{
    Arc, Weak,
    mpsc::{Receiver, TryRecvError, channel},
};

use engine_scene::DetailLevel;
use levels::Simplification;
use overlays::OverlaySearch;
use parts::Parts;
use rayon::prelude::*;
pub use task::LevelsTask;

use crate::lod::{PlacedMesh, SimplifyJob};

/// How many triangles a frame simplifies in a page that has no workers.
const FRAME_TRIANGLES: usize = 2048;

/// A quick pass over this many triangles takes as long as simplifying one.
const PASS_SPEED: usize = 8;

pub(crate) fn begin(meshes: Vec<PlacedMesh>, is_awaited: bool) -> Box<dyn SimplifyJob> {
    #[cfg(target_arch = "wasm32")]
    if engine_site::has_workers() {
        return task::begin_in_worker(meshes);
    }
    let round = Round::new(meshes);
    if cfg!(target_arch = "wasm32") {
        return Box::new(round);
    }
    // The pool is the round's own, so that neither a frame nor a pipeline ever waits behind it.
    let threads = std::thread::available_parallelism()
        .map_or(1, |cores| cores.get().div_ceil(if is_awaited { 1 } else { 2 }));
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "levels".to_owned());
    let Ok(pool) = builder.panic_handler(drop).build() else { return Box::new(round) };
    let ((sender, levels), wanted) = (channel(), Arc::new(()));
    let is_wanted = Arc::downgrade(&wanted);
    pool.spawn(move || _ = sender.send(round.run(&is_wanted)));
    Box::new(Background { levels, _wanted: wanted })
}

struct Round {
    meshes: Vec<PlacedMesh>,
    /// The parts of the meshes so far.
    parts: Vec<Parts>,
    search: Option<OverlaySearch>,
    simplifications: Vec<Simplification>,
    /// How many of those have all their levels.
    finished: usize,
}

impl Round {
    fn new(meshes: Vec<PlacedMesh>) -> Self {
        Self { meshes, parts: Vec::new(), search: None, simplifications: Vec::new(), finished: 0 }
    }

    fn is_analysed(&self) -> bool {
        self.simplifications.len() == self.meshes.len()
    }

    /// Takes one step towards `simplifications`, and returns how many triangles it has passed over.
    fn analyse(&mut self) -> usize {
        if let Some(PlacedMesh { mesh, .. }) = self.meshes.get(self.parts.len()) {
            self.parts.push(Parts::of(mesh));
            return mesh.indices().len() / 3;
        }
        let search = self.search.get_or_insert_with(|| {
            borders::keep_shared(&self.meshes, &mut self.parts);
            OverlaySearch::new(&self.meshes)
        });
        search.advance(&self.meshes, &mut self.parts).unwrap_or_else(|| {
            let index = self.simplifications.len();
            let mesh = self.meshes[index].mesh.clone();
            let triangles = mesh.indices().len() / 3;
            self.simplifications.push(Simplification::new(mesh, std::mem::take(&mut self.parts[index])));
            triangles
        })
    }

    /// Does all of the work, on the current pool, for as long as it is wanted.
    fn run(self, wanted: &Weak<()>) -> Vec<Vec<DetailLevel>> {
        let Self { meshes, .. } = self;
        let mut parts = Vec::from_par_iter(meshes.par_iter().map(|placed| Parts::of(&placed.mesh)));
        if wanted.strong_count() > 0 {
            borders::keep_shared(&meshes, &mut parts);
            OverlaySearch::new(&meshes).run(&meshes, &mut parts);
        }
        let simplify = |(placed, parts): (PlacedMesh, Parts)| {
            let mut simplification = Simplification::new(placed.mesh, parts);
            while wanted.strong_count() > 0 && simplification.advance().is_some() {}
            simplification.levels
        };
        meshes.into_par_iter().zip(parts).map(simplify).collect()
    }

    fn take_levels(&mut self) -> Vec<Vec<DetailLevel>> {
        self.simplifications.drain(..).map(|simplification| simplification.levels).collect()
    }
}

impl SimplifyJob for Round {
    fn poll(&mut self, must_wait: bool) -> Option<Vec<Vec<DetailLevel>>> {
        let mut triangles = 0;
        while must_wait || triangles < FRAME_TRIANGLES {
            if !self.is_analysed() {
                triangles += self.analyse().div_ceil(PASS_SPEED);
                continue;
            }
            let Some(next) = self.simplifications.get_mut(self.finished) else {
                return Some(self.take_levels());
            };
            match next.advance() {
                Some(done) => triangles += done,
                None => self.finished += 1,
            }
        }
        None
    }
}

/// A round on other threads. Dropping this stops them.
struct Background {
    levels: Receiver<Vec<Vec<DetailLevel>>>,
    _wanted: Arc<()>,
}

impl SimplifyJob for Background {
    fn poll(&mut self, must_wait: bool) -> Option<Vec<Vec<DetailLevel>>> {
        match self.levels.try_recv() {
            Err(TryRecvError::Empty) => must_wait.then(|| self.levels.recv().unwrap_or_default()),
            // A round that has panicked gives no levels.
            received => Some(received.unwrap_or_default()),
        }
    }
}
