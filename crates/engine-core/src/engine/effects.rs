use engine_effects::{Attachable, Attached, Daylight};

use engine_scene::{Node, NodeId};

use super::Engine;
use crate::{Error, Result};

impl Engine {
    /// Puts particles, a decal, a sprite, text, a line, a mirror, a clip plane or a shadow catcher on a node, in place of any of its type. The first of a type adds its pass.
    pub fn attach<T: Attachable>(&mut self, node: NodeId, value: T) -> Result<()> {
        Attached::insert(&mut self.scene, node, value)?;
        Ok(Attached::<T>::find_or_add_pass(self.renderer.passes_mut()).map(drop)?)
    }

    /// Adds a node to the scene, and [attaches](Self::attach) something to it.
    pub fn add_with<T: Attachable>(&mut self, node: Node, value: T) -> Result<NodeId> {
        let node = self.scene.add(node)?;
        self.attach(node, value).map(|()| node).inspect_err(|_| drop(self.scene.remove(node)))
    }

    /// The value of a type that is attached to a node.
    pub fn attached<T: Attachable>(&self, node: NodeId) -> Result<&T> {
        self.scene.transform(node)?;
        Attached::get(&self.scene, node).ok_or_else(not_attached::<T>)
    }

    /// The value of a type that is attached to a node, to change. While it is invalid it is not drawn, and a warning is
    /// logged.
    pub fn attached_mut<T: Attachable>(&mut self, node: NodeId) -> Result<&mut T> {
        self.scene.transform(node)?;
        Attached::slot(&mut self.scene, node).and_then(Option::as_mut).ok_or_else(not_attached::<T>)
    }

    /// Sets the sky, its light and the fog's colour, for a time of day. The first call adds the sky's passes and a node for the
    /// sun, which is the moon by night. It returns that node.
    pub fn set_daylight(&mut self, daylight: Daylight) -> Result<NodeId> {
        Ok(daylight.apply(self.renderer.passes_mut(), &mut self.scene)?)
    }

    /// Removes the attached value of a type from a node, and returns it.
    pub fn detach<T: Attachable>(&mut self, node: NodeId) -> Result<T> {
        self.scene.transform(node)?;
        Attached::slot(&mut self.scene, node).and_then(Option::take).ok_or_else(not_attached::<T>)
    }
}

fn not_attached<T>() -> Error {
    let without_path = |part: &'static str| part.rsplit("::").next().unwrap_or(part);
    Error::NotAttached(std::any::type_name::<T>().split_inclusive('<').map(without_path).collect())
}
