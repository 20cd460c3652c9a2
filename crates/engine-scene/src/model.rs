use std::sync::Arc;

use crate::{Bounds, Clip, Label, NodeId, Scene, SceneError, Variant, error::Result};

/// One of a file's glTF scenes: a choice of root nodes to show.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Arrangement {
    /// The name and extras that the root of a spawned copy is given.
    pub label: Label,
    /// The nodes that the arrangement shows, with their descendants.
    pub roots: Vec<NodeId>,
}

impl Arrangement {
    /// An arrangement of these root nodes.
    pub fn new(label: Label, roots: Vec<NodeId>) -> Self {
        Self { label, roots }
    }
}

/// What a [`Model`] is made of. Every handle is one of `scene`'s.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ModelParts {
    /// The nodes, meshes, materials and textures.
    pub scene: Scene,
    /// The file's glTF scenes. With none, the model shows every node.
    pub arrangements: Vec<Arrangement>,
    /// The index of the arrangement that the model shows.
    pub shown: usize,
    /// The animation clips.
    pub clips: Vec<Clip>,
    /// The material variants.
    pub variants: Vec<Variant>,
    /// Warnings about what the file held that is not shown as written.
    pub warnings: Vec<String>,
}

/// Nodes, assets and clips that a scene can [`spawn`](Scene::spawn) any number of times. A model never changes, and its
/// clones share its data.
#[derive(Clone, Debug)]
pub struct Model {
    parts: Arc<ModelParts>,
    shown: usize,
    /// Replaces the clips of `parts`, once the model has taken clips from another.
    clips: Option<Arc<[Clip]>>,
}

impl From<ModelParts> for Model {
    fn from(mut parts: ModelParts) -> Self {
        parts.scene.update_objects();
        if parts.arrangements.is_empty() {
            parts
                .arrangements
                .push(Arrangement { label: Label::default(), roots: parts.scene.roots().collect() });
        }
        Self { shown: parts.shown.min(parts.arrangements.len() - 1), parts: Arc::new(parts), clips: None }
    }
}

impl From<Scene> for Model {
    fn from(scene: Scene) -> Self {
        ModelParts { scene, ..ModelParts::default() }.into()
    }
}

impl Model {
    /// The nodes, meshes, materials and textures of all of the model's arrangements.
    pub fn scene(&self) -> &Scene {
        &self.parts.scene
    }

    /// The arrangement that is spawned.
    pub fn arrangement(&self) -> &Arrangement {
        &self.parts.arrangements[self.shown]
    }

    /// Every arrangement of the model: its file's glTF scenes.
    pub fn arrangements(&self) -> &[Arrangement] {
        &self.parts.arrangements
    }

    /// The same model, showing another arrangement.
    pub fn arranged(&self, index: usize) -> Result<Self> {
        let beyond = SceneError::OutOfRange("the model has no arrangement of that index");
        self.arrangements().get(index).map(|_| Self { shown: index, ..self.clone() }).ok_or(beyond)
    }

    /// The box around the model's meshes, at rest.
    pub fn bounds(&self) -> Bounds {
        let scene = self.scene();
        let nodes = self.arrangement().roots.iter().flat_map(|&root| scene.descendants(root));
        nodes.filter_map(|node| scene.bounds_of(scene.object(node)?)).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The model's animation clips.
    pub fn clips(&self) -> &[Clip] {
        self.clips.as_deref().unwrap_or(&self.parts.clips)
    }

    pub(crate) fn with_clips(&self, more: Vec<Clip>) -> Result<Self> {
        Ok(Self { clips: Some(Clip::joined(self.clips(), more)?.into()), ..self.clone() })
    }

    /// The model's material variants.
    pub fn variants(&self) -> &[Variant] {
        &self.parts.variants
    }

    /// Warnings about what the model's file held that is not shown as written.
    pub fn warnings(&self) -> &[String] {
        &self.parts.warnings
    }
}
