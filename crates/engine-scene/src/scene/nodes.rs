//! The node hierarchy.

use super::{
    NodeId, PluginSet, Revision, Scene,
    children::{ChildKey, Children},
    slot_of,
};
use crate::{
    Appearance, Camera, HandleKind, Label, Light, Node, Probe, Renderable, SceneError, Transform,
    error::{Result, ensure},
};

pub(super) const STALE: SceneError = SceneError::Stale(HandleKind::Node);

#[derive(Debug, Default)]
pub(super) struct NodeData {
    pub(super) renderable: Option<Renderable>,
    pub(super) parent: Option<NodeId>,
    /// The node's key among its parent's children.
    child_key: ChildKey,
    children: Children,
    /// The revision of the last `update_objects` that looked at the node's ancestors.
    pub(super) climbed: Revision,
    /// The plugins that were applied to this very node.
    pub(super) plugins: PluginSet,
    pub(super) has_appearance: bool,
    pub(super) has_pose: bool,
    pub(super) is_joint: bool,
    pub(super) is_spawned_root: bool,
    /// Whether the node was copied from a model, as opposed to added by the game.
    pub(super) is_from_model: bool,
    /// Whether the node's light came with a model. The game and clips may have changed that light since.
    pub(super) has_model_light: bool,
    pub(super) is_visible: bool,
    pub(super) is_dirty: bool,
}

impl NodeData {
    /// Whether the node has no parent and no children, and is no joint, so that moving it involves nothing else.
    #[inline]
    pub(super) fn is_isolated(&self) -> bool {
        self.parent.is_none() && matches!(self.children, Children::None) && !self.is_joint
    }

    #[inline]
    pub(super) fn children(&self) -> impl Iterator<Item = NodeId> {
        self.children.iter()
    }

    /// An upper bound on the number of children, which is at most twice the real number.
    #[inline]
    pub(super) fn max_child_count(&self) -> usize {
        self.children.with_holes().len()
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

    /// Sets what a node draws, and updates the users of the meshes and materials.
    fn assign(&mut self, id: NodeId, renderable: Option<Renderable>) {
        let earlier = std::mem::replace(&mut self.nodes[id].renderable, renderable);
        self.surface_edits += u64::from(renderable.is_some());
        for (drawn, is_user) in [(earlier, false), (renderable, true)] {
            if let Some(Renderable { mesh, material }) = drawn {
                self.meshes.set_user(mesh, id.slot(), is_user);
                self.materials.set_user(material, id.slot(), is_user);
            }
        }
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

        let id = self.nodes.insert(NodeData { is_visible: true, ..NodeData::default() });
        self.assign(id, renderable);
        self.attach(id, parent);
        self.transforms.resize(self.transforms.len().max(slot_of(id) + 1), Transform::IDENTITY);
        self.transforms[slot_of(id)] = transform;
        self.lights.extend(light.map(|light| (id, light)));
        self.cameras.extend(camera.map(|camera| (id, self.default_exposure.applied_to(camera))));
        self.probes.extend(probe.map(|probe| (id, (probe, self.now))));
        self.labels.extend((label != Label::default()).then_some((id, label)));
        self.touch(id);
        appearance.into_iter().try_for_each(|appearance| self.set_appearance(id, appearance))?;
        Ok(id)
    }

    /// Removes a node and its descendants. Their meshes and materials stay, until [`remove_unused`](Self::remove_unused).
    pub fn remove(&mut self, id: NodeId) -> Result<()> {
        self.node(id)?;
        self.attach(id, None);
        let mut own_materials = Vec::new();
        for id in self.descendants(id).collect::<Vec<_>>() {
            self.assign(id, None);
            self.remove_pose(id);
            self.skins.forget_joint(id).into_iter().for_each(|skin| self.refresh_skin(skin));
            self.nodes.remove(id);
            self.moves.forget(id);
            self.lights.remove(&id);
            self.cameras.remove(&id);
            self.probes.remove(&id);
            self.labels.remove(id);
            self.animators.remove(&id);
            self.variants.remove(&id);
            own_materials.extend(self.own_materials.remove(&id).unwrap_or_default());
            if self.appearances.remove(id).is_some() {
                self.appearance_changes.mark(id.slot(), self.now);
            }
            self.objects.clear(id, self.now);
        }
        self.remove_if_unused(Vec::new(), own_materials, Vec::new());
        Ok(())
    }

    fn attach(&mut self, id: NodeId, parent: Option<NodeId>) {
        if let Some(earlier) = std::mem::replace(&mut self.nodes[id].parent, parent) {
            let child_key = self.nodes[id].child_key;
            self.nodes[earlier].children.remove(child_key);
            self.relink(earlier);
        }
        if let Some(parent) = parent {
            self.nodes[id].child_key = self.nodes[parent].children.push(id);
            self.relink(parent);
        }
        self.relink(id);
    }

    /// Sets a node's parent, or makes the node a root. Its local transform stays as it is.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<()> {
        let is_same = self.node(id)?.parent == parent;
        if let Some(parent) = parent {
            self.node(parent)?;
            // From a descendant of the node, the way up is no longer than the number of descendants, so the shorter
            // walk decides.
            let mut climb = self.ancestors(parent).zip(self.descendants(id));
            ensure(climb.all(|(ancestor, _)| ancestor != id), SceneError::Cycle)?;
        }
        self.attach(id, parent);
        if !is_same {
            self.touch(id);
        }
        Ok(())
    }

    /// A node, its parent, and so on up to its root.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes.contains(id).then_some(id), |&id| self.nodes[id].parent)
    }

    /// A node and everything below it, parents before their children.
    pub fn descendants(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let (mut next, mut open) = (Some(id), Vec::new());
        std::iter::from_fn(move || {
            while next.is_none() {
                next = Iterator::next(open.last_mut()?);
                open.truncate(open.len() - usize::from(next.is_none()));
            }
            let id = next.take()?;
            open.push(self.nodes.get(id)?.children());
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

    /// A node's children, in the order in which they were added.
    pub fn children(&self, id: NodeId) -> Result<&[NodeId]> {
        Ok(self.node(id)?.children.as_slice())
    }

    /// The first node at or below `root` with a name.
    pub fn find(&self, root: NodeId, name: &str) -> Option<NodeId> {
        self.descendants(root).find(|&id| self.name(id) == Ok(Some(name)))
    }

    /// Shows or hides the meshes and lights of a node and its descendants.
    pub fn set_visible(&mut self, id: NodeId, is_visible: bool) -> Result<()> {
        if self.node(id)?.is_visible == is_visible {
            return Ok(());
        }
        self.surface_edits += u64::from(is_visible);
        self.change(id, |node| node.is_visible = is_visible)
    }

    /// A node's own visibility flag, whatever those of its ancestors are.
    pub fn is_visible(&self, id: NodeId) -> Result<bool> {
        Ok(self.node(id)?.is_visible)
    }

    /// Counts the edits, other than moves, by which a surface may have appeared.
    #[doc(hidden)]
    pub fn surface_edits(&self) -> u64 {
        self.surface_edits
    }

    /// The mesh and material that a node draws.
    pub fn renderable(&self, id: NodeId) -> Result<Option<Renderable>> {
        Ok(self.node(id)?.renderable)
    }

    /// Sets the mesh and material that a node draws.
    pub fn set_renderable(&mut self, id: NodeId, renderable: Option<Renderable>) -> Result<()> {
        self.check_renderable(renderable).and(self.node(id))?;
        if self.nodes[id].renderable != renderable {
            self.assign(id, renderable);
            self.touch(id);
        }
        Ok(())
    }
}
