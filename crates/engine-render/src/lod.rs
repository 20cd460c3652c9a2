use std::sync::Arc;

use engine_scene::{DetailLevel, Mesh};

/// Has far objects drawn with fewer triangles, leaves out those that are under a pixel, and poses far characters less
/// often. See [`Renderer::levels_of_detail`](crate::Renderer::levels_of_detail).
#[derive(Clone, Copy, Debug)]
pub struct LevelsOfDetail {
    pub(crate) pixel_error: f32,
    pub(crate) simplifier: Option<Simplifier>,
}

/// Starts simplifying a mesh. A function pointer, so that a game that generates no levels does not download the code.
pub(crate) type Simplifier = fn(Arc<Mesh>) -> Box<dyn SimplifyJob>;

/// The simplification of one mesh into levels of detail, while it runs.
pub(crate) trait SimplifyJob: Send {
    /// Does a slice of the work, and adds its triangles to a count. The last slice gives the levels.
    fn advance(&mut self, triangles: &mut usize) -> Option<Vec<DetailLevel>>;
}

impl LevelsOfDetail {
    /// Uses only the levels that meshes were [given](Mesh::with_levels).
    pub fn given() -> Self {
        Self { pixel_error: 2.0, simplifier: None }
    }

    /// Sets a surface's greatest error in pixels; on average the error is half of that. The default is 2, and a value
    /// that is not above 0 allows no level.
    pub fn pixel_error(self, pixels: f32) -> Self {
        Self { pixel_error: pixels.max(0.0), ..self }
    }
}
