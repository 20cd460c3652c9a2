//! Gets each mesh its levels of detail before it is uploaded.

use std::sync::Arc;

use engine_resources::{Gpu, Task};
use engine_scene::{DetailLevel, Mesh, Topology};

use super::backlog::UploadBudget;
use crate::{
    LevelsOfDetail,
    lod::{Simplifier, SimplifyJob},
};

/// A mesh with fewer triangles costs less than a draw does, and gets no levels.
const LEAST_TRIANGLES: usize = 32;

/// What simplifying a triangle once costs, as bytes of the upload budget.
const TRIANGLE_BYTES: u64 = 1 << 10;

pub(super) enum Levels {
    Known(Arc<[DetailLevel]>),
    Background(Task<Arc<[DetailLevel]>>),
    /// Simplified a slice at a time, where there is no other thread.
    Incremental(Simplifier, Option<Box<dyn SimplifyJob>>),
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
        task.map_or(Self::Incremental(simplifier, None), Self::Background)
    }

    /// Returns the levels once they are made. A frame with an unlimited upload budget waits for them.
    pub(super) fn advance(
        &mut self,
        mesh: &Arc<Mesh>,
        upload_budget: &mut UploadBudget,
    ) -> Option<Arc<[DetailLevel]>> {
        match self {
            Self::Known(levels) => Some(levels.clone()),
            Self::Background(task) if upload_budget.is_unlimited() => Some(task.wait().unwrap_or_default()),
            Self::Background(task) => task.poll().map(Option::unwrap_or_default),
            Self::Incremental(simplifier, work) => {
                let (work, mut levels) = (work.get_or_insert_with(|| simplifier(mesh.clone())), None);
                while levels.is_none() && !upload_budget.is_spent() {
                    let mut triangles = 0;
                    levels = work.advance(&mut triangles);
                    upload_budget.spend(triangles as u64 * TRIANGLE_BYTES);
                }
                levels.map(Arc::from)
            }
        }
    }
}
