use std::sync::Arc;

use engine_scene::{DetailLevel, Mesh};
use glam::Affine3A;

/// Has far objects drawn with fewer triangles. See [`Renderer::levels_of_detail`](crate::Renderer::levels_of_detail).
///
/// The default poses every character in every step. With the cargo feature `lod` it
/// makes levels once a view has more than one triangle for every 8 pixels.
#[derive(Clone, Copy, Debug)]
pub struct LevelsOfDetail {
    pub(crate) pixel_error: f32,
    pub(crate) simplifier: Option<Simplifier>,
    /// Whether levels are made however few triangles are in view, and far characters are posed less often.
    pub(crate) is_eager: bool,
}

/// With more pixels than this for each of its triangles, a view gains too little from levels to make them.
const DENSE_PIXELS_PER_TRIANGLE: u64 = 8;

/// Whether a view of a size gains from levels of detail.
pub(crate) fn is_dense(triangles: u64, [width, height]: [u32; 2]) -> bool {
    triangles * DENSE_PIXELS_PER_TRIANGLE > u64::from(width) * u64::from(height)
}

/// A mesh with fewer triangles costs less than a draw does, and gets no levels.
pub(crate) const LEAST_TRIANGLES: usize = 32;

/// Starts simplifying some meshes, on all cores if the caller will wait. A function pointer, so that a game that generates no levels does not download the code.
pub(crate) type Simplifier = fn(Vec<PlacedMesh>, bool) -> Box<dyn SimplifyJob>;

/// A mesh to simplify, and where one of its nodes is. Meshes that lie on each other are simplified with more care.
#[derive(Clone)]
#[cfg_attr(not(feature = "lod"), expect(dead_code, reason = "only the simplifier reads it"))]
pub(crate) struct PlacedMesh {
    pub(crate) mesh: Arc<Mesh>,
    pub(crate) world: Affine3A,
}

#[cfg(feature = "lod")]
impl PlacedMesh {
    /// The world's length of one of the mesh's units, as a mean over the axes.
    pub(crate) fn scale(&self) -> f32 {
        self.world.matrix3.determinant().abs().cbrt()
    }
}

/// The simplification of some meshes, while it runs.
pub(crate) trait SimplifyJob {
    /// Each mesh's levels, once all are made. Where there is no other thread, each call does a frame's share of the work.
    fn poll(&mut self, must_wait: bool) -> Option<Vec<Vec<DetailLevel>>>;
}

impl Default for LevelsOfDetail {
    fn default() -> Self {
        #[cfg(feature = "lod")]
        let eager = Self::generated();
        #[cfg(not(feature = "lod"))]
        let eager = Self::given();
        Self { is_eager: false, ..eager }
    }
}

impl LevelsOfDetail {
    /// Uses only the levels that meshes were [given](Mesh::with_levels). It also poses far characters less often.
    pub fn given() -> Self {
        Self { pixel_error: 2.0, simplifier: None, is_eager: true }
    }

    /// As [`given`](Self::given), and also makes levels for each mesh that has none, in the background. It needs the
    /// cargo feature `lod`.
    #[cfg(feature = "lod")]
    pub fn generated() -> Self {
        Self { simplifier: Some(crate::simplify::begin), ..Self::given() }
    }

    /// Sets a surface's greatest error in pixels; on average the error is half of that. The default is 2. A value that is not above 0
    /// allows no level.
    pub fn pixel_error(self, pixels: f32) -> Self {
        Self { pixel_error: pixels.max(0.0), ..self }
    }
}
