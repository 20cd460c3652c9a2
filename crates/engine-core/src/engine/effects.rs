use engine_effects::{Attached, Attachment, Daylight};
use engine_render::Passes;
use engine_scene::{Node, NodeId, Scene};

use super::Engine;
use crate::{Error, Result};

impl Engine {
    /// Puts particles, a decal, a sprite, text or a line on a node, in place of any of its type. The first of a type adds its pass.
    pub fn attach<T: Attachment>(&mut self, node: NodeId, value: T) -> Result<()> {
        let passes = self.renderer.passes_mut();
        let pass = passes.find().or_else(|_| {
            self.followers.push(follow::<T>);
            passes.add(Attached::<T>::STAGE, Attached::<T>::default())
        })?;
        Ok(passes.get_mut(pass)?.insert(&mut self.scene, node, value)?)
    }

    /// Adds a node to the scene, and [attaches](Self::attach) something to it.
    pub fn add_with<T: Attachment>(&mut self, node: Node, value: T) -> Result<NodeId> {
        let node = self.scene.add(node)?;
        self.attach(node, value).map(|()| node).inspect_err(|_| drop(self.scene.remove(node)))
    }

    /// What is attached to a node, to change.
    pub fn attached_mut<T: Attachment>(&mut self, node: NodeId) -> Result<&mut T> {
        self.scene.transform(node)?;
        let value = self.find_pass_mut::<Attached<T>>().ok().and_then(|pass| pass.get_mut(node));
        value.ok_or_else(not_attached::<T>)
    }

    /// Sets the sky, its light and the fog's colour, for a time of day. The first call adds the sky's passes and a node for the
    /// sun, which is the moon by night. It returns that node.
    pub fn set_daylight(&mut self, daylight: Daylight) -> Result<NodeId> {
        Ok(daylight.apply(self.renderer.passes_mut(), &mut self.scene)?)
    }

    /// Takes something off a node.
    pub fn detach<T: Attachment>(&mut self, node: NodeId) -> Result<T> {
        let value = self.find_pass_mut::<Attached<T>>().ok().and_then(|pass| pass.remove(node));
        value.ok_or_else(not_attached::<T>)
    }
}

fn follow<T: Attachment>(passes: &mut Passes, scene: &mut Scene) -> engine_render::Result<()> {
    passes.find::<Attached<T>>().map_or(Ok(()), |pass| passes.get_mut(pass)?.follow(scene))
}

fn not_attached<T>() -> Error {
    Error::NotAttached(std::any::type_name::<T>().rsplit("::").next().unwrap_or_default())
}
