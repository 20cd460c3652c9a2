//! The node hierarchy, and the lights and cameras on it.

use glam::{Affine3A, Quat, Vec3};

use super::{NodeId, Scene};
use crate::{
    Camera, Light, Node, Renderable, SceneError, Transform,
    error::{Result, ensure},
};

const STALE: SceneError = SceneError::Stale("node");

#[derive(Debug)]
pub(super) struct NodeData {
    pub(super) transform: Transform,
    pub(super) renderable: Option<Renderable>,
    pub(super) parent: Option<NodeId>,
    pub(super) children: Vec<NodeId>,
    pub(super) name: Option<Box<str>>,
    pub(super) is_visible: bool,
    pub(super) is_unsettled: bool,
}

fn check_transform(transform: &Transform) -> Result<()> {
    ensure(transform.is_finite(), SceneError::NotFinite("a transform"))
}

impl Scene {
    fn node(&self, id: NodeId) -> Result<&NodeData> {
        self.nodes.get(id).ok_or(STALE)
    }

    fn change(&mut self, id: NodeId, change: impl FnOnce(&mut NodeData)) -> Result<()> {
        change(self.nodes.get_mut(id).ok_or(STALE)?);
        self.touch(id);
        Ok(())
    }

    fn check_renderable(&self, renderable: Option<Renderable>) -> Result<()> {
        renderable.map_or(Ok(()), |drawn| self.mesh(drawn.mesh).and(self.material(drawn.material)).map(drop))
    }

    pub(super) fn renderables(&self) -> impl Iterator<Item = Renderable> {
        self.nodes.values().filter_map(|node| node.renderable)
    }

    /// Adds a node.
    pub fn add(&mut self, node: Node) -> Result<NodeId> {
        let Node { name, parent, transform, renderable, light, camera } = node;
        check_transform(&transform)?;
        self.check_renderable(renderable)?;
        parent.map(|parent| self.node(parent)).transpose()?;
        light.iter().try_for_each(Light::check)?;
        camera.iter().try_for_each(Camera::check)?;

        let children = Vec::new();
        let id = self.nodes.insert(NodeData {
            transform,
            renderable,
            parent,
            children,
            name,
            is_visible: true,
            is_unsettled: false,
        });
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        self.lights.extend(light.map(|light| (id, light)));
        self.cameras.extend(camera.map(|camera| (id, camera)));
        self.touch(id);
        Ok(id)
    }

    /// Removes a node and its descendants. Their meshes and materials stay.
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        self.detach(id)?;
        for id in self.descendants(id).collect::<Vec<_>>() {
            self.nodes.remove(id);
            self.lights.remove(&id);
            self.cameras.remove(&id);
            self.objects.clear(id, self.now);
        }
        Ok(())
    }

    fn detach(&mut self, id: NodeId) -> Result<()> {
        if let Some(parent) = self.node(id)?.parent {
            self.nodes[parent].children.retain(|&child| child != id);
        }
        Ok(())
    }

    /// Makes a node follow another, or none. Its own transform stays as it is.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        if let Some(parent) = parent {
            self.node(parent)?;
            ensure(self.ancestors(parent).all(|ancestor| ancestor != id), SceneError::Cycle)?;
        }
        self.detach(id)?;
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        self.change(id, |node| node.parent = parent)
    }

    /// A node, its parent, and so on up to its root.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes.contains_key(id).then_some(id), |&id| self.nodes[id].parent)
    }

    /// A node and everything below it, parents before their children.
    pub fn descendants(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![id];
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            pending.extend(self.nodes.get(id)?.children.iter().rev());
            Some(id)
        })
    }

    /// A node's name, if it has one.
    pub fn name(&self, id: NodeId) -> Result<Option<&str>> {
        Ok(self.node(id)?.name.as_deref())
    }

    /// The first node at or below `root` with a name.
    pub fn find(&self, root: NodeId, name: &str) -> Option<NodeId> {
        self.descendants(root).find(|&id| self.nodes[id].name.as_deref() == Some(name))
    }

    /// A node's transform, relative to its parent.
    pub fn transform(&self, id: NodeId) -> Result<Transform> {
        Ok(self.node(id)?.transform)
    }

    /// A node's transform, with those of its ancestors.
    pub fn world_transform(&self, id: NodeId) -> Result<Affine3A> {
        self.node(id)?;
        Ok(self
            .ancestors(id)
            .fold(Affine3A::IDENTITY, |below, id| self.nodes[id].transform.to_affine() * below))
    }

    /// Moves a node, relative to its parent.
    #[inline]
    pub fn set_transform(&mut self, id: NodeId, transform: Transform) -> Result<()> {
        check_transform(&transform)?;
        if self.node(id)?.transform == transform {
            return Ok(());
        }
        self.change(id, |node| node.transform = transform)
    }

    /// Changes only a node's translation.
    pub fn set_translation(&mut self, id: NodeId, translation: Vec3) -> Result<()> {
        self.set_transform(id, Transform { translation, ..self.transform(id)? })
    }

    /// Changes only a node's rotation.
    pub fn set_rotation(&mut self, id: NodeId, rotation: Quat) -> Result<()> {
        self.set_transform(id, self.transform(id)?.rotated(rotation))
    }

    /// Shows or hides the meshes and lights of a node and its descendants.
    pub fn set_visible(&mut self, id: NodeId, is_visible: bool) -> Result<()> {
        self.change(id, |node| node.is_visible = is_visible)
    }

    /// What a node draws.
    pub fn renderable(&self, id: NodeId) -> Result<Option<Renderable>> {
        Ok(self.node(id)?.renderable)
    }

    /// Changes what a node draws.
    pub fn set_renderable(&mut self, id: NodeId, renderable: Option<Renderable>) -> Result<()> {
        self.check_renderable(renderable)?;
        self.change(id, |node| node.renderable = renderable)
    }

    /// Every node that has a light.
    pub fn lights(&self) -> impl Iterator<Item = (NodeId, &Light)> {
        self.lights.iter().map(|(&id, light)| (id, light))
    }

    /// Gives a node a light, or replaces the one that it has.
    pub fn set_light(&mut self, id: NodeId, light: Light) -> Result<()> {
        self.node(id).and(light.check())?;
        self.lights.insert(id, light);
        Ok(())
    }

    /// Every node that has a camera.
    pub fn cameras(&self) -> impl Iterator<Item = (NodeId, &Camera)> {
        self.cameras.iter().map(|(&id, camera)| (id, camera))
    }

    /// A node's camera.
    pub fn camera(&self, id: NodeId) -> Result<Camera> {
        self.node(id)?;
        self.cameras.get(&id).copied().ok_or(SceneError::OutOfRange("the node has no camera"))
    }

    /// Gives a node a camera, or replaces the one that it has.
    pub fn set_camera(&mut self, id: NodeId, camera: Camera) -> Result<()> {
        self.node(id).and(camera.check())?;
        self.cameras.insert(id, camera);
        Ok(())
    }
}
