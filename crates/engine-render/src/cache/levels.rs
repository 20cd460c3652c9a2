//! Has levels of detail made for the meshes that are already drawn, so that no picture waits for them.

use std::{collections::VecDeque, sync::Arc};

use engine_scene::{DetailLevel, Mesh, MeshId, Revision, Scene, Topology};
use glam::Affine3A;

use crate::{
    LevelsOfDetail,
    lod::{LEAST_TRIANGLES, PlacedMesh, Simplifier, SimplifyJob},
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
    /// The simplifier, if levels are to be made now.
    pub(super) fn simplifier(self) -> Option<Simplifier> {
        self.settings.filter(|lod| lod.is_eager || self.was_dense)?.simplifier
    }

    pub(super) fn given(self, mesh: &Mesh) -> Arc<[DetailLevel]> {
        self.settings.map_or(&[][..], |_| mesh.levels()).into()
    }
}

/// A mesh, as it was when its levels were begun.
pub(super) type Source = (MeshId, Arc<Mesh>);

/// Where a mesh is, if any node with a volume draws it. Only then can the meshes that lie on it be found.
fn place_of(scene: &Scene, id: MeshId) -> Option<Affine3A> {
    let worlds = scene.mesh_table().users(id.slot()).map(|slot| (slot, scene.objects()[slot].world));
    let has_volume = |(_, world): &(usize, Affine3A)| world.matrix3.determinant().is_normal();
    worlds.filter(has_volume).min_by_key(|&(slot, _)| slot).map(|(_, world)| world)
}

/// The triangles of all of a scene's nodes, in view or not.
pub(crate) fn triangles_in(scene: &Scene) -> u64 {
    let table = scene.mesh_table();
    let triangles_of = |slot| Some(table.at(slot)?.1.indices().len() / 3 * table.users(slot).count());
    table.changed(Revision::default()).filter_map(triangles_of).sum::<usize>() as u64
}

/// Meshes are simplified in rounds, and each round's levels arrive together, so that bundles are made again only once.
#[derive(Default)]
pub(super) struct Levels {
    /// The meshes that wait for a node.
    unplaced: Vec<MeshId>,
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
            self.unplaced.push(id);
        }
    }

    /// Forgets the meshes that the scene has removed, once they could be most of a list.
    pub(super) fn prune(&mut self, scene: &Scene, resident_slots: usize) {
        for list in [&mut self.unplaced, &mut self.lacking] {
            if list.len() > 2 * resident_slots {
                list.retain(|&id| scene.mesh(id).is_ok());
            }
        }
    }

    /// Puts the meshes that have got a node into the next round.
    pub(super) fn collect_placed(&mut self, scene: &Scene) {
        for id in self.unplaced.extract_if(.., |&mut id| place_of(scene, id).is_some()) {
            self.is_any_large |= scene.mesh(id).is_ok_and(|mesh| mesh.indices().len() >= 3 * LEAST_TRIANGLES);
            self.lacking.push(id);
        }
    }

    /// Whether any levels are due, and not uploaded yet.
    pub(super) fn has_work(&self, policy: LodPolicy) -> bool {
        (self.is_any_large && policy.simplifier().is_some()) || self.round.is_some() || !self.made.is_empty()
    }

    /// Begins a round if one is due, and collects its levels. `is_unchanged` leaves out the meshes that were replaced.
    pub(super) fn advance(
        &mut self,
        scene: &Scene,
        policy: LodPolicy,
        is_unchanged: impl Fn(MeshId) -> bool,
    ) {
        loop {
            if let Some(begin) = policy.simplifier().filter(|_| self.round.is_none() && self.is_any_large) {
                let (mut sources, mut placed) = (Vec::new(), Vec::new());
                for id in self.lacking.drain(..).filter(|&id| is_unchanged(id)) {
                    match scene.mesh_table().at(id.slot()).zip(place_of(scene, id)) {
                        Some(((_, mesh), world)) => {
                            sources.push((id, mesh.clone()));
                            placed.push(PlacedMesh { mesh: mesh.clone(), world });
                        }
                        None => self.unplaced.push(id),
                    }
                }
                let job = begin(placed, policy.must_wait);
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
