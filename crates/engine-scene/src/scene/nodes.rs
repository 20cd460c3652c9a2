//! The node hierarchy.

use super::{NodeId, Scene, slot_of};
use crate::{
    Appearance, Camera, HandleKind, Label, Light, Node, Probe, Renderable, SceneError, Transform,
    error::{Result, ensure},
};

pub(super) const STALE: SceneError = SceneError::Stale(HandleKind::Node);

#[derive(Debug)]
pub(super) struct NodeData {
    pub(super) renderable: Option<Renderable>,
    pub(super) parent: Option<NodeId>,
    pub(super) children: Vec<NodeId>,
    pub(super) has_appearance: bool,
    pub(super) has_pose: bool,
    pub(super) is_visible: bool,
    pub(super) is_unsettled: bool,
}

impl NodeData {
    /// Whether moving it moves nothing else, and needs nothing else.
    #[inline]
    pub(super) fn is_alone(&self) -> bool {
        self.parent.is_none() && self.children.is_empty()
    }
}

#[inline]
pub(super) fn check_transform(transform: &Transform) -> Result<()> {
    if transform.is_finite() { Ok(()) } else { Err(SceneError::NotFinite("a transform")) }
}

impl Scene {
    #[inline]
    pub(super) fn node(&self, id: NodeId) -> Result<&NodeData> {
        // `ok_or` would make and drop an error in every call, which shows in a profile.
        let Some(node) = self.nodes.get(id) else { return Err(STALE) };
        Ok(node)
    }

    pub(super) fn change(&mut self, id: NodeId, change: impl FnOnce(&mut NodeData)) -> Result<()> {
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
        let Node { label, appearance, probe, parent, transform, renderable, light, camera } = node;
        check_transform(&transform)?;
        self.check_renderable(renderable)?;
        parent.map(|parent| self.node(parent)).transpose()?;
        light.iter().try_for_each(Light::check)?;
        camera.iter().try_for_each(Camera::check)?;
        appearance.iter().try_for_each(Appearance::check)?;
        probe.iter().try_for_each(Probe::check)?;

        let children = Vec::new();
        let id = self.nodes.insert(NodeData {
            renderable,
            parent,
            children,
            has_appearance: false,
            has_pose: false,
            is_visible: true,
            is_unsettled: false,
        });
        self.transforms.resize(self.transforms.len().max(slot_of(id) + 1), Transform::IDENTITY);
        self.transforms[slot_of(id)] = transform;
        if let Some(parent) = parent {
            self.nodes[parent].children.push(id);
        }
        self.lights.extend(light.map(|light| (id, light)));
        self.cameras.extend(camera.map(|camera| (id, camera)));
        self.probes.extend(probe.map(|probe| (id, (probe, self.now))));
        self.labels.extend((label != Label::default()).then_some((id, label)));
        self.touch(id);
        appearance.into_iter().try_for_each(|appearance| self.set_appearance(id, appearance))?;
        Ok(id)
    }

    /// Removes a node and its descendants. Their meshes and materials stay, until [`remove_unused`](Self::remove_unused).
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        self.detach(id)?;
        for id in self.descendants(id).collect::<Vec<_>>() {
            self.nodes.remove(id);
            self.lights.remove(&id);
            self.cameras.remove(&id);
            self.probes.remove(&id);
            self.labels.remove(id);
            self.animators.remove(&id);
            self.variants.remove(&id);
            if self.appearances.remove(id).is_some() | self.poses.remove(&id).is_some() {
                self.attachments_changed = self.now;
            }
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
        self.node(id).map(|_| self.labels.get(id)?.name.as_deref())
    }

    /// A node's glTF `extras` as JSON text, if it has any.
    pub fn extras(&self, id: NodeId) -> Result<Option<&str>> {
        self.node(id).map(|_| self.labels.get(id)?.extras.as_deref())
    }

    /// The nodes that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(|(_, node)| node.parent.is_none()).map(|(id, _)| id)
    }

    /// The nodes that follow a node directly.
    pub fn children(&self, id: NodeId) -> Result<&[NodeId]> {
        Ok(&self.node(id)?.children)
    }

    /// The first node at or below `root` with a name.
    pub fn find(&self, root: NodeId, name: &str) -> Option<NodeId> {
        self.descendants(root).find(|&id| self.name(id) == Ok(Some(name)))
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
}
