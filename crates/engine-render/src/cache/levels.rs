//! Gets each mesh its levels of detail before it is uploaded.

use std::sync::Arc;

use engine_resources::{Gpu, Task};
use engine_scene::{DetailLevel, Mesh, Topology};

use super::backlog::Allowance;
use crate::{
    LevelsOfDetail,
    lod::{Simplifier, Simplifying},
};

/// A mesh with fewer triangles costs less than a draw does, and gets no levels.
const LEAST_TRIANGLES: usize = 32;

/// What simplifying a triangle once costs, as bytes of the upload budget.
const TRIANGLE_BYTES: u64 = 1 << 10;

pub(super) enum Levels {
    Known(Arc<[DetailLevel]>),
    Elsewhere(Task<Arc<[DetailLevel]>>),
    /// Simplified a slice at a time, where there is no other thread.
    InSlices(Simplifier, Option<Box<dyn Simplifying>>),
}

impl Levels {
    pub(super) fn given(mesh: &Mesh, lod: Option<LevelsOfDetail>) -> Arc<[DetailLevel]> {
        lod.map_or(&[][..], |_| mesh.levels()).into()
    }

    pub(super) fn begin(gpu: &Gpu, mesh: &Arc<Mesh>, lod: Option<LevelsOfDetail>) -> Self {
        let lacks_levels = mesh.levels().is_empty()
            && mesh.topology() == Topology::Triangles
            && mesh.indices().len() >= 3 * LEAST_TRIANGLES;
        let Some(simplifier) = lod.and_then(|lod| lod.simplifier).filter(|_| lacks_levels) else {
            return Self::Known(Self::given(mesh, lod));
        };
        let mesh = mesh.clone();
        let task = gpu.device().begin(move |_| {
            let mut work = simplifier(mesh);
            std::iter::repeat_with(|| work.advance(&mut 0)).flatten().next().map(Arc::from)
        });
        task.map_or(Self::InSlices(simplifier, None), Self::Elsewhere)
    }

    /// Returns the levels once they are made. A frame with an unlimited upload budget waits for them.
    pub(super) fn advance(
        &mut self,
        mesh: &Arc<Mesh>,
        allowance: &mut Allowance,
    ) -> Option<Arc<[DetailLevel]>> {
        match self {
            Self::Known(levels) => Some(levels.clone()),
            Self::Elsewhere(task) if allowance.is_unlimited() => Some(task.wait().unwrap_or_default()),
            Self::Elsewhere(task) => task.poll().map(Option::unwrap_or_default),
            Self::InSlices(simplifier, work) => {
                let (work, mut levels) = (work.get_or_insert_with(|| simplifier(mesh.clone())), None);
                while levels.is_none() && !allowance.is_spent() {
                    let mut triangles = 0;
                    levels = work.advance(&mut triangles);
                    allowance.spend(triangles as u64 * TRIANGLE_BYTES);
                }
                levels.map(Arc::from)
            }
        }
    }
}
