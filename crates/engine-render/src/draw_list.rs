use std::{ops::Range, rc::Rc};

use engine_resources::Buffer;

use crate::cache::Batch;

/// Visible objects, grouped into draws, for [`Draw::scene`](crate::Draw::scene). Clones are cheap.
#[derive(Clone, Default)]
pub struct DrawList {
    /// Each instance's slot, as a vertex buffer.
    pub(crate) instances: Option<Buffer>,
    pub(crate) draws: Rc<[(Rc<Batch>, Range<u32>)]>,
}

impl std::fmt::Debug for DrawList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DrawList").field("objects", &self.objects()).finish_non_exhaustive()
    }
}

impl DrawList {
    /// Whether nothing in it is visible.
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    /// How many objects it draws.
    pub fn objects(&self) -> usize {
        self.draws.iter().map(|(_, instances)| instances.len()).sum()
    }

    /// Those whose materials the G-buffer cannot hold: with a clear coat, sheen or lighting of their own.
    pub fn layered(&self) -> Self {
        let draws = self.draws.iter().filter(|(batch, _)| batch.shading.is_layered()).cloned().collect();
        Self { draws, ..self.clone() }
    }

    /// Whether any of its materials reads `opaque_color`.
    pub fn reads_snapshot(&self) -> bool {
        self.draws.iter().any(|(batch, _)| batch.shading.reads_snapshot())
    }
}

/// What a camera sees.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Visible {
    /// The objects that are solid or cut out, roughly from near to far.
    pub opaque: DrawList,
    /// Those that are blended, let light through, or have a draw order or a depth state of their own, from far to near.
    pub sorted: DrawList,
    /// The distances in front of the camera between which they all lie.
    pub distances: Range<f32>,
}
