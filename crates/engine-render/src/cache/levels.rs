//! Has levels of detail made for the meshes that are already drawn, so that no picture waits for them.

use std::{collections::VecDeque, sync::Arc};

use engine_scene::{DetailLevel, Mesh, MeshId, Scene, Topology};

use crate::{
    LevelsOfDetail,
    lod::{LEAST_TRIANGLES, PlacedMesh, SimplifyJob},
};

/// What a sync does about levels of detail.
#[derive(Clone, Copy, Default)]
pub(crate) struct LodPolicy {
    pub(crate) settings: Option<LevelsOfDetail>,
    /// Whether a view of the last frame had enough triangles to gain from levels.
    pub(crate) was_dense: bool,
    /// Whether the sync waits for the levels that are due.
    pub(crate) must_wait: bool,
}

impl LodPolicy {
    pub(super) fn given(self, mesh: &Mesh) -> Arc<[DetailLevel]> {
        self.settings.map_or(&[][..], |_| mesh.levels()).into()
    }
}

/// A mesh, as it was when its levels were begun.
pub(super) type Source = (MeshId, Arc<Mesh>);

/// Meshes are simplified in rounds, and each round's levels arrive together, so that bundles are made again only once.
#[derive(Default)]
pub(super) struct Levels {
    /// The meshes for the next round.
    lacking: Vec<MeshId>,
    /// Whether any of those is large enough to get levels. The others may lie on it.
    is_any_large: bool,
    round: Option<(Vec<Source>, Box<dyn SimplifyJob>)>,
    made: VecDeque<(Source, Vec<DetailLevel>)>,
}

impl Levels {
    pub(super) fn note_arrival(&mut self, id: MeshId, mesh: &Mesh) {
        if mesh.levels().is_empty() && mesh.topology() == Topology::Triangles {
            self.lacking.push(id);
            self.is_any_large |= mesh.indices().len() >= 3 * LEAST_TRIANGLES;
        }
    }

    /// Forgets the meshes that the scene has removed, once they could be most of the list.
    pub(super) fn prune(&mut self, scene: &Scene, resident_slots: usize) {
        if self.lacking.len() > 2 * resident_slots {
            self.lacking.retain(|&id| scene.mesh(id).is_ok());
        }
    }

    fn is_round_due(&self, policy: LodPolicy) -> bool {
        let makes_levels =
            |lod: LevelsOfDetail| lod.simplifier.is_some() && (lod.is_eager || policy.was_dense);
        self.is_any_large && policy.settings.is_some_and(makes_levels)
    }

    /// Whether any levels are due, and not uploaded yet.
    pub(super) fn has_work(&self, policy: LodPolicy) -> bool {
        self.is_round_due(policy) || self.round.is_some() || !self.made.is_empty()
    }

    /// Begins a round if one is due, and collects its levels. `is_unchanged` leaves out the meshes that were replaced.
    pub(super) fn advance(
        &mut self,
        scene: &Scene,
        policy: LodPolicy,
        is_unchanged: impl Fn(MeshId) -> bool,
    ) {
        loop {
            let simplifier = policy.settings.and_then(|lod| lod.simplifier);
            if let Some(begin) = simplifier.filter(|_| self.round.is_none() && self.is_round_due(policy)) {
                let table = scene.mesh_table();
                let unchanged = self.lacking.drain(..).filter(|&id| is_unchanged(id));
                let sources =
                    Vec::from_iter(unchanged.filter_map(|id| Some((id, table.at(id.slot())?.1.clone()))));
                let place = |(id, mesh): &Source| PlacedMesh {
                    mesh: mesh.clone(),
                    world: table.users(id.slot()).min().map(|slot| scene.objects()[slot].world),
                };
                let job = begin(sources.iter().map(place).collect());
                (self.round, self.is_any_large) = (Some((sources, job)), false);
            }
            let Some(levels) = self.round.as_mut().and_then(|(_, job)| job.poll(policy.must_wait)) else {
                return;
            };
            let sources = self.round.take().into_iter().flat_map(|(sources, _)| sources);
            self.made.extend(sources.zip(levels).filter(|(_, levels)| !levels.is_empty()));
        }
    }

    /// A mesh that has got levels.
    pub(super) fn take_made(&mut self) -> Option<(Source, Vec<DetailLevel>)> {
        self.made.pop_front()
    }
}
