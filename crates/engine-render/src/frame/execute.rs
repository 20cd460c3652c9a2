//! Runs a planned view: drops unused steps, gives slots memory, and chooses loads and stores.

use std::borrow::Cow;

use engine_resources::{Attachment, ColorTarget, DepthTarget, Encoder, Load, RenderTargets, Resource};

use super::{
    Dispatch, Draw, Input, Slot, View,
    slots::SlotData,
    step::{Step, Work},
};
use crate::Result;

/// A slot while steps run.
#[derive(Default)]
struct Memory {
    attachment: Option<Attachment>,
    filled_layers: Vec<u32>,
    /// The last step that needs it. `None` for a slot that outlives the view.
    last_step: Option<usize>,
}

impl<'f> View<'f> {
    pub(crate) fn execute(mut self, encoder: &mut Encoder) -> Result<()> {
        let steps = used_steps(std::mem::take(&mut self.steps), &self.slots);
        let memory_of = |slot: &SlotData| Memory { attachment: slot.imported.clone(), ..Memory::default() };
        let mut memory: Vec<_> = self.slots.iter().map(memory_of).collect();
        for (index, step) in steps.iter().enumerate() {
            let transients = step
                .declared
                .outputs()
                .chain(step.declared.bound_slots())
                .filter(|slot| self.slots[slot.index].imported.is_none());
            transients.for_each(|slot| memory[slot.index].last_step = Some(index));
        }
        for (index, step) in steps.into_iter().enumerate() {
            let label = step.declared.label;
            self.run(step, index, &mut memory, encoder).map_err(|error| error.in_pass(label))?;
            let finished = memory.iter().filter(|memory| memory.last_step == Some(index));
            finished
                .flat_map(|memory| &memory.attachment)
                .for_each(|attachment| self.scratch.pool.give_back(attachment.texture()));
        }
        Ok(())
    }

    /// Returns a slot's texture, and what a step finds in it.
    fn open(&mut self, slot: Slot, memory: &mut Memory) -> Result<(Attachment, Load<[f32; 4]>)> {
        let data = &self.slots[slot.index];
        let whole = match &memory.attachment {
            Some(attachment) => attachment,
            None => memory.attachment.insert((&self.scratch.pool.take(self.setup.gpu, &data.desc)?).into()),
        };
        let attachment =
            slot.layer.map_or(Ok(whole.clone()), |layer| whole.texture().attachment(layer, 0))?;
        let is_filled = data.is_kept || memory.filled_layers.contains(&slot.layer.unwrap_or(0));
        memory.filled_layers.push(slot.layer.unwrap_or(0));
        Ok((attachment, if is_filled { Load::Keep } else { Load::Clear(data.clear) }))
    }

    fn run(
        &mut self,
        step: Step<'f>,
        index: usize,
        memory: &mut [Memory],
        encoder: &mut Encoder,
    ) -> Result<()> {
        let Step { declared, work } = step;
        let mut targets = RenderTargets::new(declared.label);
        for &slot in &declared.written {
            let (attachment, load) = self.open(slot, &mut memory[slot.index])?;
            targets = targets
                .color(ColorTarget::new(attachment, load).store(memory[slot.index].last_step != Some(index)));
        }
        if let Some(slot) = declared.depth {
            let (attachment, load) = self.open(slot, &mut memory[slot.index])?;
            let load = if load == Load::Keep { Load::Keep } else { Load::Clear(0.0) };
            targets = targets
                .depth(DepthTarget::new(attachment, load).store(memory[slot.index].last_step != Some(index)));
        }
        let shared = self.bindings[..declared.shared_bindings].iter();
        let mut bindings: Vec<_> =
            shared.map(|(name, resource)| (Cow::from(*name), resource.clone())).collect();
        for (name, input) in declared.inputs {
            let resource: Resource = match input {
                Input::Slot(slot) => self.open(slot, &mut memory[slot.index])?.0.texture().into(),
                Input::Resource(resource) => resource,
            };
            bindings.push((name.into(), resource));
        }
        match work {
            Work::Render(record) => encoder
                .render(&targets, |pass| record(&mut Draw::new(pass, bindings, self.material_flags.clone()))),
            Work::Compute(record) => {
                encoder.compute(declared.label, |pass| record(&mut Dispatch::new(pass, bindings)))
            }
            Work::Mips(slot) => {
                Ok(encoder.generate_mips(self.open(slot, &mut memory[slot.index])?.0.texture())?)
            }
        }
    }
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
