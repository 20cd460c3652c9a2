//! Drops the steps that nothing uses, merges the rest into passes, and finds how long each slot lives.

use std::ops::RangeInclusive;

use super::{
    slot::SlotData,
    step::{Declared, Step},
};

/// The passes that use a transient slot.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Lifetime {
    pub(super) passes: RangeInclusive<usize>,
    /// Whether the slot is an attachment of only one pass, and so need never leave a tile-based GPU's on-chip memory.
    pub(super) is_memoryless: bool,
}

pub(super) struct Schedule<'f> {
    /// The steps of each render or compute pass. They have the same attachments.
    pub(super) passes: Vec<Vec<Step<'f>>>,
    /// Each slot's lifetime. A slot that is imported, or never used, has none.
    pub(super) lifetimes: Vec<Option<Lifetime>>,
}

impl<'f> Schedule<'f> {
    pub(super) fn new(steps: Vec<Step<'f>>, slots: &[SlotData]) -> Self {
        let mut passes = Vec::<Vec<Step>>::new();
        for step in used_steps(steps, slots) {
            match passes.last_mut() {
                Some(pass) if pass.last().is_some_and(|last| merges(&last.declared, &step.declared)) => {
                    pass.push(step);
                }
                _ => passes.push(vec![step]),
            }
        }
        let mut lifetimes = vec![None::<Lifetime>; slots.len()];
        for (index, pass) in passes.iter().enumerate() {
            for Step { declared, .. } in pass {
                let in_memory = declared.bound_slots().chain(declared.resolves.iter().map(|&[_, to]| to));
                let uses =
                    declared.outputs().map(|slot| (slot, true)).chain(in_memory.map(|slot| (slot, false)));
                for (slot, is_on_chip) in uses.filter(|(slot, _)| slots[slot.index].imported.is_none()) {
                    let lifetime = lifetimes[slot.index]
                        .get_or_insert(Lifetime { passes: index..=index, is_memoryless: true });
                    lifetime.passes = *lifetime.passes.start()..=index;
                    lifetime.is_memoryless &= is_on_chip && *lifetime.passes.start() == index;
                }
            }
        }
        Self { passes, lifetimes }
    }
}

fn merges(first: &Declared, second: &Declared) -> bool {
    first.may_merge
        && second.may_merge
        && !second.clears
        && first.resolves.is_empty()
        && (&first.written, first.depth) == (&second.written, second.depth)
}

/// Leaves out each step whose outputs are all transients that nothing after it uses.
fn used_steps<'f>(steps: Vec<Step<'f>>, slots: &[SlotData]) -> Vec<Step<'f>> {
    let mut is_needed: Vec<_> = slots.iter().map(|slot| slot.imported.is_some()).collect();
    let is_used = |step: &Step| {
        let declared = &step.declared;
        // A step with no target is kept, so that its mistake is reported.
        let is_used = declared.always_runs
            || declared.outputs().next().is_none()
            || declared.outputs().any(|slot| is_needed[slot.index]);
        declared.outputs().chain(declared.bound_slots()).for_each(|slot| is_needed[slot.index] |= is_used);
        is_used
    };
    let mut used: Vec<_> = steps.into_iter().rev().filter(is_used).collect();
    used.reverse();
    used
}

#[cfg(test)]
mod tests {
    use engine_resources::{TextureDesc, TextureFormat};

    use super::*;
    use crate::graph::{Graph, RenderStep, Slot};

    fn slots<const N: usize>(graph: &mut Graph) -> [Slot; N] {
        [(); N].map(|()| graph.transient(TextureDesc::d2("", TextureFormat::Rgba8Unorm, 4, 4), [0.0; 4]))
    }

    fn draw(graph: &mut Graph<'static>, label: &'static str, color: Slot, depth: Slot) {
        RenderStep::new(graph, &[], label).target(color).depth(depth).record(|_| Ok(())).unwrap();
    }

    /// Ends with a step that reads `picture`. Gives each pass's labels, and the slots' lifetimes.
    fn show(mut graph: Graph, picture: Slot) -> (Vec<String>, Vec<Option<Lifetime>>) {
        let [screen] = slots(&mut graph);
        let step = RenderStep::new(&mut graph, &[], "show").read("picture", picture).target(screen);
        step.always_run().record(|_| Ok(())).unwrap();
        let Schedule { passes, lifetimes } = Schedule::new(graph.steps, &graph.slots);
        (passes.iter().map(|pass| pass.iter().map(|step| step.declared.label).collect()).collect(), lifetimes)
    }

    #[test]
    fn neighbours_merge_across_an_unused_step_and_their_depth_stays_on_chip() {
        let mut graph = Graph::new();
        let [color, depth, unused, unused_depth] = slots(&mut graph);
        draw(&mut graph, "a", color, depth);
        draw(&mut graph, "unused", unused, unused_depth);
        draw(&mut graph, "b", color, depth);
        let (passes, lifetimes) = show(graph, color);
        assert_eq!(passes, ["ab", "show"]);
        assert_eq!(lifetimes[color.index], Some(Lifetime { passes: 0..=1, is_memoryless: false }));
        assert_eq!(lifetimes[depth.index], Some(Lifetime { passes: 0..=0, is_memoryless: true }));
        assert_eq!(lifetimes[unused.index], None);
    }

    #[test]
    fn other_attachments_and_steps_that_always_run_start_a_pass() {
        let mut graph = Graph::new();
        let [color, depth] = slots(&mut graph);
        draw(&mut graph, "a", color, depth);
        draw(&mut graph, "b", color.layer(1), depth);
        let step = RenderStep::new(&mut graph, &[], "c").target(color.layer(1)).depth(depth);
        step.always_run().record(|_| Ok(())).unwrap();
        let (passes, lifetimes) = show(graph, color);
        assert_eq!(passes, ["a", "b", "c", "show"]);
        assert_eq!(lifetimes[depth.index], Some(Lifetime { passes: 0..=2, is_memoryless: false }));
    }

    #[test]
    fn samples_are_resolved_by_the_pass_that_drew_them_and_never_stored() {
        let mut graph = Graph::new();
        let [color, depth] = slots(&mut graph);
        assert!(graph.resolve(color).is_err());
        draw(&mut graph, "a", color, depth);
        draw(&mut graph, "b", color, depth);
        let resolved = graph.resolve(color).unwrap();
        draw(&mut graph, "too late", color, depth);
        let (passes, lifetimes) = show(graph, resolved);
        assert_eq!(passes, ["ab", "show"]);
        assert_eq!(lifetimes[color.index], Some(Lifetime { passes: 0..=0, is_memoryless: true }));
        assert_eq!(lifetimes[resolved.index], Some(Lifetime { passes: 0..=1, is_memoryless: false }));
    }
}
