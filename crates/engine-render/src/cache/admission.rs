//! Which batch each object is drawn in. An object waits for its assets and pipelines, and a model for all of its objects.

use std::rc::Rc;

use engine_cull::{BatchId, DrawRequest};
use engine_scene::NodeId;
use rustc_hash::FxHashSet;

use super::{
    backlog::at,
    batches::{Batch, Batches, Culling},
    materials::Materials,
    meshes::Meshes,
};

#[derive(Clone, Copy, Default)]
struct ObjectState {
    shown: Option<BatchId>,
    /// The batch that the object waits for, once its assets are uploaded.
    next: Option<BatchId>,
    node: Option<NodeId>,
    model: Option<NodeId>,
    is_waiting: bool,
    is_listed: bool,
}

#[derive(Default)]
pub(super) struct Admission {
    pub(super) batches: Batches,
    states: Vec<ObjectState>,
    waiting: Vec<usize>,
    /// The roots of the models that are left out, because one of their objects is.
    late_models: FxHashSet<NodeId>,
}

impl Admission {
    /// Requests a batch for an object. Returns whether the object stays in its last batch for now, as it does if only
    /// its shading changes.
    pub(super) fn ask(
        &mut self,
        (slot, node): (usize, Option<NodeId>),
        request: Option<DrawRequest>,
        meshes: &Meshes,
        materials: &Materials,
    ) -> bool {
        let (state, batches) = (at(&mut self.states, slot), &mut self.batches);
        let mesh = request.and_then(|request| meshes.get(request.drawn.mesh));
        let next = request.and_then(|DrawRequest { drawn, is_mirrored, layers, variation, .. }| {
            let (mesh, shading) = (mesh?, materials.shading(drawn.material, variation)?);
            let culling = Culling::of(mesh, shading, is_mirrored, materials.is_backdrop(drawn.material));
            Some(batches.acquire(mesh, shading, culling, layers))
        });
        let model = request.and_then(|request| request.model);
        let is_outdated = |shown: &mut BatchId| {
            let (shown, is_same_object) = (batches.get(*shown), (state.node, state.model) == (node, model));
            let stands_in_for = |next: &Batch| {
                Rc::ptr_eq(&next.mesh, &shown.mesh) && shown.shading.can_read_record_of(&next.shading)
            };
            !is_same_object || next.is_none_or(|next| !stands_in_for(batches.get(next)))
        };
        let dropped = [state.shown.take_if(is_outdated), std::mem::replace(&mut state.next, next)];
        dropped.into_iter().flatten().for_each(|id| batches.release(id));
        (state.node, state.model) = (node, model);
        state.is_waiting =
            request.is_some_and(|request| mesh.is_some() || meshes.is_pending(request.drawn.mesh));
        if !std::mem::replace(&mut state.is_listed, true) {
            self.waiting.push(slot);
        }
        state.shown.is_some()
    }

    /// Calls `show` for each waiting object whose batch is now ready.
    pub(super) fn admit(&mut self, mut show: impl FnMut(usize, BatchId, &Batches)) {
        let Self { batches, states, waiting, late_models } = self;
        let is_late = |state: &&ObjectState| {
            state.is_waiting
                && state.shown.is_none()
                && !state.next.is_some_and(|next| batches.is_ready(next))
        };
        *late_models = waiting
            .iter()
            .map(|&slot| &states[slot])
            .filter(is_late)
            .filter_map(|state| state.model)
            .collect();
        waiting.retain(|&slot| {
            let state = &mut states[slot];
            let is_free =
                state.shown.is_some() || state.model.is_none_or(|model| !late_models.contains(&model));
            if let Some(next) = state.next.take_if(|next| is_free && batches.is_ready(*next)) {
                state.shown.replace(next).into_iter().for_each(|earlier| batches.release(earlier));
                state.is_waiting = false;
                show(slot, next, batches);
            }
            state.is_listed = state.is_waiting;
            state.is_waiting
        });
        batches.sort_and_free();
    }

    /// The batch that an object is in, or waits for.
    pub(super) fn wanted(&self, slot: usize) -> Option<BatchId> {
        self.states.get(slot).and_then(|state| state.next.or(state.shown))
    }

    /// Whether any of some nodes is left out until it has arrived, or is the root of a model that is.
    pub(super) fn holds_back(&self, mut nodes: impl Iterator<Item = NodeId>) -> bool {
        let is_left_out = |state: &ObjectState| state.is_waiting && state.shown.is_none();
        !self.waiting.is_empty()
            && nodes.any(|node| {
                self.late_models.contains(&node) || self.states.get(node.slot()).is_some_and(is_left_out)
            })
    }

    pub(super) fn is_any_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(super) fn is_waiting(&self, slot: usize) -> bool {
        self.states.get(slot).is_some_and(|state| state.is_waiting)
    }
}
