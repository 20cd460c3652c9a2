//! Material plugins: shader code that runs after the materials' own, for all of a scene or of a model.

use std::ops::BitOr;

use super::{NodeId, Scene, Table};
use crate::{
    CustomMaterial, HandleKind, ParameterValue, PluginId, SceneError,
    error::{Result, ensure},
    id::GlobalId,
};

const STALE: SceneError = SceneError::Stale(HandleKind::Plugin);

/// What a plugin is applied to. A [`NodeId`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// Every node, and any that is added later.
    Scene,
    /// A node and its descendants, whatever materials they have or are given.
    Node(NodeId),
}

impl From<NodeId> for Scope {
    fn from(node: NodeId) -> Self {
        Self::Node(node)
    }
}

/// Some of a scene's plugins, as a bit for each slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub struct PluginSet(u16);

impl PluginSet {
    /// An arena's slots start at 1.
    fn bit(slot: usize) -> u16 {
        1_u16.unbounded_shl((slot as u32).wrapping_sub(1))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has_slot(self, slot: usize) -> bool {
        self.0 & Self::bit(slot) != 0
    }

    fn with(self, id: PluginId, is_in: bool) -> Self {
        Self(if is_in { self.0 | Self::bit(id.slot()) } else { self.0 & !Self::bit(id.slot()) })
    }
}

impl BitOr for PluginSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Debug)]
#[doc(hidden)]
pub struct Plugin {
    /// Each of its parameters is a global.
    pub code: CustomMaterial,
    /// The globals that were made for the parameters that the game gave as values.
    own_globals: Vec<GlobalId>,
}

#[derive(Debug, Default)]
pub(super) struct Plugins {
    pub(super) table: Table<PluginId, Plugin>,
    /// The plugins in the order in which they were added, and run.
    order: Vec<PluginId>,
    pub(super) everywhere: PluginSet,
}

impl Scene {
    /// The most plugins of a scene.
    pub const MAX_PLUGINS: usize = u16::BITS as usize;

    /// Adds a material plugin: code that is [applied](Self::apply_plugin) to many materials at once. Its hooks run after a
    /// material's own, and after those of earlier plugins. Only one `light` runs: the material's own, or else the last plugin's.
    pub fn add_plugin(&mut self, mut code: CustomMaterial) -> Result<PluginId> {
        self.check_code(&code)?;
        ensure(
            self.plugins.order.len() < Self::MAX_PLUGINS,
            SceneError::OutOfRange(
                "a scene has at most 16 plugins, each of which any number of nodes can share",
            ),
        )?;
        let own = Vec::from_iter(code.parameters.values_mut().filter(|parameter| parameter.global.is_none()));
        self.check_room_for_globals(own.len())?;
        let own_globals = own
            .into_iter()
            .map(|parameter| *parameter.global.insert(self.globals.add(parameter.numbers, self.now)))
            .collect();
        let id = self.plugins.table.add(Plugin { code, own_globals }, self.now);
        self.plugins.order.push(id);
        Ok(id)
    }

    /// Applies a plugin to the whole scene, or to a node and its descendants.
    pub fn apply_plugin(&mut self, id: PluginId, scope: impl Into<Scope>) -> Result<()> {
        self.set_applied(id, scope.into(), true)
    }

    /// Undoes [`apply_plugin`](Self::apply_plugin) for the same scope.
    pub fn withdraw_plugin(&mut self, id: PluginId, scope: impl Into<Scope>) -> Result<()> {
        self.set_applied(id, scope.into(), false)
    }

    fn set_applied(&mut self, id: PluginId, scope: Scope, is_applied: bool) -> Result<()> {
        self.plugins.table.get(id).ok_or(STALE)?;
        let earlier = match scope {
            Scope::Scene => self.plugins.everywhere,
            Scope::Node(node) => self.node(node)?.plugins,
        };
        let now = earlier.with(id, is_applied);
        match scope {
            _ if now == earlier => {}
            Scope::Node(node) => self.change(node, |node| node.plugins = now)?,
            Scope::Scene => {
                self.plugins.everywhere = now;
                Vec::from_iter(self.roots()).into_iter().for_each(|root| self.touch(root));
            }
        }
        Ok(())
    }

    /// Sets one parameter of a plugin. It may be called in every frame.
    pub fn set_plugin_parameter(
        &mut self,
        id: PluginId,
        name: &str,
        value: impl ParameterValue,
    ) -> Result<()> {
        let value = value.into();
        let known = self.plugins.table.get(id).ok_or(STALE)?.code.parameter_like(name, value)?;
        known.global.into_iter().try_for_each(|global| self.write_global(global, value))
    }

    /// Withdraws a plugin from everything, and removes it.
    pub fn remove_plugin(&mut self, id: PluginId) -> Result<()> {
        self.withdraw_plugin(id, Scope::Scene)?;
        let users =
            self.nodes.iter().filter(|(_, node)| node.plugins.has_slot(id.slot())).map(|(node, _)| node);
        Vec::from_iter(users).into_iter().try_for_each(|node| self.withdraw_plugin(id, node))?;
        self.plugins.order.retain(|&other| other != id);
        // In reverse, so that the same code would get the same slots again, and so the same shaders.
        for &global in self.plugins.table.remove(id, self.now).ok_or(STALE)?.own_globals.iter().rev() {
            self.globals.remove(global, self.now);
        }
        Ok(())
    }

    /// The code of the plugins that apply to a node, in the order in which they run.
    pub fn plugins_of(&self, node: NodeId) -> impl Iterator<Item = &CustomMaterial> {
        let set = self.ancestors(node).fold(self.plugins.everywhere, |set, id| set | self.nodes[id].plugins);
        self.plugins_in(set).map(|(_, code)| code)
    }

    #[doc(hidden)]
    pub fn plugin_table(&self) -> &Table<PluginId, Plugin> {
        &self.plugins.table
    }

    /// Whether no plugin of a set has been removed.
    #[doc(hidden)]
    pub fn has_plugins(&self, set: PluginSet) -> bool {
        self.plugins_in(set).count() == set.0.count_ones() as usize
    }

    /// The plugins of a set, in the order in which they run.
    #[doc(hidden)]
    pub fn plugins_in(&self, set: PluginSet) -> impl Iterator<Item = (PluginId, &CustomMaterial)> {
        let ids = self.plugins.order.iter().filter(move |id| set.has_slot(id.slot()));
        ids.filter_map(|&id| Some((id, &self.plugins.table.get(id)?.code)))
    }
}
