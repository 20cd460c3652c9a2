use std::sync::Arc;

use crate::{Bounds, Scene};

/// Nodes, meshes, materials and textures that a scene can [`spawn`](Scene::spawn) any number of times. It never
/// changes, and clones share it.
#[derive(Clone, Debug)]
pub struct Model(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    scene: Scene,
    bounds: Bounds,
    warnings: Vec<String>,
}

impl Model {
    /// Freezes a scene. `warnings` say what its file held that is not shown as written.
    pub fn new(mut scene: Scene, warnings: Vec<String>) -> Self {
        Self(Arc::new(Contents { bounds: scene.bounds(), scene, warnings }))
    }

    /// What it holds.
    pub fn scene(&self) -> &Scene {
        &self.0.scene
    }

    /// The box around its meshes.
    pub fn bounds(&self) -> Bounds {
        self.0.bounds
    }

    /// What its file held that is not shown as written.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }
}
