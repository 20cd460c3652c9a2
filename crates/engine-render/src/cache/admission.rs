//! Which batch each object is drawn in. An object waits for its assets and pipelines, and a model for all of its objects.

use std::rc::Rc;

use engine_cull::{BatchId, Request};
use engine_scene::NodeId;
use rustc_hash::FxHashSet;

use super::{
    backlog::at,
    batches::{Batch, Batches},
    materials::Materials,
    meshes::Meshes,
};

#[derive(Clone, Copy, Default)]
struct Seat {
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
    seats: Vec<Seat>,
    waiting: Vec<usize>,
}

impl Admission {
    /// Requests a batch for an object. Returns whether the object stays in its last batch for now, as it does if only
    /// its shading changes.
    pub(super) fn ask(
        &mut self,
        (slot, node): (usize, Option<NodeId>),
        request: Option<Request>,
        meshes: &Meshes,
        materials: &Materials,
    ) -> bool {
        let (seat, batches) = (at(&mut self.seats, slot), &mut self.batches);
        let mesh = request.and_then(|request| meshes.get(request.drawn.mesh));
        let next = request.and_then(|Request { drawn, is_mirrored, layers, .. }| {
            Some(batches.hold(mesh?, materials.shading(drawn.material)?, is_mirrored, layers))
        });
        let model = request.and_then(|request| request.model);
        let is_outdated = |shown: &mut BatchId| {
            let (shown, is_same_object) = (batches.get(*shown), (seat.node, seat.model) == (node, model));
            let stands_in_for = |next: &Batch| {
                Rc::ptr_eq(&next.mesh, &shown.mesh) && shown.shading.can_read_record_of(&next.shading)
            };
            !is_same_object || next.is_none_or(|next| !stands_in_for(batches.get(next)))
        };
        let dropped = [seat.shown.take_if(is_outdated), std::mem::replace(&mut seat.next, next)];
        dropped.into_iter().flatten().for_each(|id| batches.let_go(id));
        (seat.node, seat.model) = (node, model);
        seat.is_waiting =
            request.is_some_and(|request| mesh.is_some() || meshes.is_on_its_way(request.drawn.mesh));
        if !std::mem::replace(&mut seat.is_listed, true) {
            self.waiting.push(slot);
        }
        seat.shown.is_some()
    }

    /// Calls `show` for each waiting object whose batch is now ready.
    pub(super) fn admit(&mut self, mut show: impl FnMut(usize, BatchId, &Batches)) {
        let Self { batches, seats, waiting } = self;
        let is_late = |seat: &&Seat| {
            seat.is_waiting && seat.shown.is_none() && !seat.next.is_some_and(|next| batches.is_ready(next))
        };
        let late_models: FxHashSet<_> =
            waiting.iter().map(|&slot| &seats[slot]).filter(is_late).filter_map(|seat| seat.model).collect();
        waiting.retain(|&slot| {
            let seat = &mut seats[slot];
            let is_free =
                seat.shown.is_some() || seat.model.is_none_or(|model| !late_models.contains(&model));
            if let Some(next) = seat.next.take_if(|next| is_free && batches.is_ready(*next)) {
                seat.shown.replace(next).into_iter().for_each(|earlier| batches.let_go(earlier));
                seat.is_waiting = false;
                show(slot, next, batches);
            }
            seat.is_listed = seat.is_waiting;
            seat.is_waiting
        });
        batches.tidy();
    }

    /// The batch that an object is in, or waits for.
    pub(super) fn wanted(&self, slot: usize) -> Option<BatchId> {
        self.seats.get(slot).and_then(|seat| seat.next.or(seat.shown))
    }

    pub(super) fn is_waiting(&self, slot: usize) -> bool {
        self.seats.get(slot).is_some_and(|seat| seat.is_waiting)
    }
}
