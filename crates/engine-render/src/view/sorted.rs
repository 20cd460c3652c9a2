//! The one queue of all that is drawn from far to near: blended meshes, glass, and what passes add among them.

use std::{ops::Range, rc::Rc};

use engine_cull::Frustum;
use engine_resources::BufferUsages;

use super::{Blended, BlendedDraw, View, blended::InstanceGroup};
use crate::{
    DrawList, Place, RenderError, Result, Role,
    draw_list::Run,
    far_to_near::{FarToNear, SortItem},
};

/// One entry of a view's sorted queue. See [`View::take_sorted`].
#[derive(Debug)]
pub enum SortedDraw<'f> {
    /// Glass comes next, and refracts what has been drawn so far. Publish that as `opaque_color`, as
    /// [`Snapshot::take`](crate::passes::Snapshot::take) does.
    Snapshot,
    /// Meshes of the scene, for [`Draw::blended_scene`](crate::Draw::blended_scene). The pixels of a blended surface
    /// whose alpha is 1 come as a draw of their own, which the shader must then leave out, as `passes/forward.wesl` does.
    Meshes(DrawList),
    /// Particles, sprites, text, lines, or whatever else a pass has given to [`View::draw_blended`].
    Blended(BlendedDraw<'f>),
}

/// A draw, and how many snapshots for glass come before it.
type LayeredDraw<'f> = (u8, SortedDraw<'f>);

/// Orders what passes have queued among a view's sorted meshes.
type Merge<'f> = fn(&mut View<'f>, &[Rc<Blended<'f>>]) -> Result<Vec<LayeredDraw<'f>>>;

/// What passes have added to a view's queue.
#[derive(Default)]
pub(super) struct SortedQueue<'f> {
    blended: Vec<Rc<Blended<'f>>>,
    /// A function pointer, so that a game that queues nothing does not download the code.
    merge: Option<Merge<'f>>,
    is_taken: bool,
    moving: Vec<BlendedDraw<'f>>,
}

impl<'f> View<'f> {
    /// Adds instances to the sorted queue, to be drawn in their places among the blended meshes and the glass. Call it
    /// before [`Role::ForwardSorted`], as from [`Stage::Sky`](crate::Stage::Sky).
    pub fn draw_blended(&mut self, instances: Blended<'f>) -> Result<()> {
        instances.check()?;
        if self.sorted.is_taken {
            return Err(RenderError::AfterBlending);
        }
        self.sorted.blended.push(instances.into());
        self.sorted.merge = Some(merge);
        Ok(())
    }

    /// Takes the sorted queue, in the order in which it is to be drawn. The pass in [`Role::ForwardSorted`] calls this,
    /// once for each view.
    pub fn take_sorted(&mut self) -> Result<Vec<SortedDraw<'f>>> {
        let queue =
            std::mem::replace(&mut self.sorted, SortedQueue { is_taken: true, ..SortedQueue::default() });
        let layered = match queue.merge {
            _ if queue.is_taken => return Err(RenderError::AfterBlending),
            Some(merge) => merge(self, &queue.blended)?,
            None => meshes_by_glass_layer(&self.visible().sorted).collect(),
        };
        let (mut draws, mut current_layer) = (Vec::new(), 0);
        for (layer, draw) in layered {
            let is_snapshot_current = draws.is_empty() && self.published("opaque_color").is_ok();
            if std::mem::replace(&mut current_layer, layer) < layer && !is_snapshot_current {
                draws.push(SortedDraw::Snapshot);
            }
            draws.push(draw);
        }
        Ok(draws)
    }

    /// The instances of the sorted queue that have moved against what lies behind them since the last frame. The pass in
    /// [`Role::MotionVectors`] takes them, after the queue is drawn.
    pub fn take_moving_blended(&mut self) -> Vec<BlendedDraw<'f>> {
        std::mem::take(&mut self.sorted.moving)
    }

    /// Warns if nothing took the queue. A pass that replaces the built-in one could otherwise lose every particle in
    /// silence.
    pub(crate) fn warn_of_undrawn_queue(&self) {
        let has_pass = self.plan().passes_at(Place::Role(Role::ForwardSorted)).next().is_some();
        if has_pass && !self.sorted.blended.is_empty() {
            self.gpu().warn_once(
                "particles, sprites, text and lines are left out, because the pass in `Role::ForwardSorted` does not draw `View::take_sorted`",
            );
        }
    }
}

fn meshes_by_glass_layer<'f>(sorted: &DrawList) -> impl Iterator<Item = LayeredDraw<'f>> {
    sorted.draws.chunk_by(|a, b| a.glass_layer == b.glass_layer).map(|runs| {
        let list = DrawList::new(sorted.instances.clone(), runs).with_solid_parts();
        (runs[0].glass_layer, SortedDraw::Meshes(list))
    })
}

/// A draw whose instances' numbers are not uploaded yet.
enum Pending {
    Meshes(Vec<Run>),
    Blended { index: usize, instances: Range<u32> },
}

fn merge<'f>(view: &mut View<'f>, blended: &[Rc<Blended<'f>>]) -> Result<Vec<LayeredDraw<'f>>> {
    view.sorted.moving = moving(view, blended)?;
    let mut numbers = Vec::new();
    let pending = if view.is_warm_up() {
        // One instance of each pipeline, in view or not.
        numbers.push(0);
        Vec::from_iter((0..blended.len()).map(|index| (0, Pending::Blended { index, instances: 0..1 })))
    } else {
        far_to_near(view, blended, &mut numbers)
    };
    if numbers.is_empty() {
        return Ok(Vec::new());
    }
    let buffer = view.persistent.uploads.unhashed_buffer(BufferUsages::VERTEX, &numbers)?;
    let draw = |pending| match pending {
        Pending::Meshes(runs) => {
            SortedDraw::Meshes(DrawList::new(Some(buffer.clone()), runs).with_solid_parts())
        }
        Pending::Blended { index, instances } => SortedDraw::Blended(BlendedDraw {
            blended: blended[index].clone(),
            numbers: buffer.clone(),
            instances,
        }),
    };
    let mut draws = Vec::from_iter(pending.into_iter().map(|(layer, pending)| (layer, draw(pending))));
    if view.is_warm_up() {
        draws.extend(meshes_by_glass_layer(&view.visible().sorted));
    }
    Ok(draws)
}

/// The instances that the motion vectors of what lies behind them do not describe. A camera that only turns has no
/// parallax.
fn moving<'f>(view: &mut View<'f>, blended: &[Rc<Blended<'f>>]) -> Result<Vec<BlendedDraw<'f>>> {
    let Some(pane) = view.kind().pane().filter(|_| view.needs().motion) else { return Ok(Vec::new()) };
    let (mut numbers, mut ranges) = (Vec::new(), Vec::new());
    if view.is_warm_up() {
        (numbers, ranges) = (vec![0], vec![0..1; blended.len()]);
    } else {
        let bits = |group: &InstanceGroup| group.sphere.to_array().map(f32::to_bits);
        let spheres = &mut view.persistent.queued_spheres;
        spheres.resize_with(spheres.len().max(pane + 1), Default::default);
        let now = blended.iter().flat_map(|blended| &blended.groups).map(bits).collect();
        let earlier = std::mem::replace(&mut spheres[pane], now);
        let Some(previous) = view.previous else { return Ok(Vec::new()) };
        let has_travelled = previous.camera.exact_position() != view.camera().exact_position();
        for blended in blended {
            let all_move = has_travelled || blended.is_animated && previous.seconds != view.scene().seconds;
            let groups = blended.groups.iter().filter(|group| all_move || !earlier.contains(&bits(group)));
            // What is drawn after a draw order lies on a surface, and has that surface's motion.
            let groups = groups.filter(|_| blended.after_draw_order.is_none());
            let start = numbers.len() as u32;
            numbers.extend(groups.flat_map(|group| group.instances.clone()));
            ranges.push(start..numbers.len() as u32);
        }
    }
    if numbers.is_empty() {
        return Ok(Vec::new());
    }
    let numbers = view.persistent.uploads.unhashed_buffer(BufferUsages::VERTEX, &numbers)?;
    let draw = |(blended, instances): (&Rc<Blended<'f>>, _)| BlendedDraw {
        blended: Rc::clone(blended),
        numbers: numbers.clone(),
        instances,
    };
    Ok(blended.iter().zip(ranges).filter(|(_, range)| !range.is_empty()).map(draw).collect())
}

/// Each draw with its glass layer. The draws' instances are added to `numbers`.
fn far_to_near(view: &View, blended: &[Rc<Blended>], numbers: &mut Vec<u32>) -> Vec<(u8, Pending)> {
    let camera = view.camera().shifted(-view.origin());
    let (frustum, eye) = (Frustum::of(&camera), camera.position().extend(0.0));
    let (mut spheres, mut ranges, mut items) = (Vec::new(), Vec::new(), Vec::new());
    for (index, blended) in blended.iter().enumerate() {
        for group in blended.groups.iter().filter(|group| !group.instances.is_empty()) {
            let Some(distance) = frustum.distance_if_seen(group.sphere + eye) else { continue };
            items.push(SortItem::queued(spheres.len(), index, distance, blended.after_draw_order));
            spheres.push(group.sphere + eye);
            ranges.push(&group.instances);
        }
    }
    let order = FarToNear {
        scene: view.scene(),
        cache: view.setup.cache,
        camera: &camera,
        glass_layers: view.settings().glass_layers,
        queued_spheres: &spheres,
    };
    items.extend(order.items(&view.persistent.sorter.see_through));
    let mut draws = Vec::new();
    for run in order.arranged(items).chunk_by(SortItem::shares_draw) {
        let (layer, start) = (run[0].glass_layer(), numbers.len() as u32);
        match (run[0].as_queued(), draws.last_mut()) {
            (Some(first), _) => {
                let groups = run.iter().filter_map(SortItem::as_queued);
                numbers.extend(groups.flat_map(|queued| ranges[queued.group].clone()));
                let instances = start..numbers.len() as u32;
                draws.push((layer, Pending::Blended { index: first.pipeline, instances }));
            }
            (None, Some((last, Pending::Meshes(runs)))) if *last == layer => {
                runs.push(order.run_of(run, numbers))
            }
            (None, _) => draws.push((layer, Pending::Meshes(vec![order.run_of(run, numbers)]))),
        }
    }
    draws
}
