//! Runs a planned view: drops unused steps, gives slots memory, and chooses loads and stores.

use engine_resources::{
    Attachment, ColorTarget, DepthTarget, Encoder, Load, PipelineDesc, RenderTargets, Resource,
};

use super::{
    Dispatch, Draw, Input, Slot, TexturePool, View,
    step::{Step, Work},
    view::SlotData,
};
use crate::{RenderError, Result};

/// A slot while steps run.
#[derive(Default)]
struct Memory {
    attachment: Option<Attachment>,
    has_contents: bool,
    /// The last step that needs it. `None` for a slot that outlives the view.
    last_step: Option<usize>,
}

impl<'f> View<'f> {
    /// `viewport` is the part of the target to fill. The rest is kept if an earlier view has drawn to it.
    pub(crate) fn execute(
        mut self,
        encoder: &mut Encoder,
        pool: &mut TexturePool,
        target: &Attachment,
        viewport: Option<[u32; 4]>,
        keeps_target: bool,
    ) -> Result<()> {
        let output = self.route_to(target, viewport)?;
        let steps = used_steps(std::mem::take(&mut self.steps), &self.slots);
        let memory_of = |slot: &SlotData| Memory {
            attachment: slot.imported.clone(),
            has_contents: slot.imported.is_some(),
            last_step: None,
        };
        let mut memory: Vec<_> = self.slots.iter().map(memory_of).collect();
        memory[output.index].has_contents = keeps_target && viewport.is_some();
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
            self.run(step, index, &mut memory, encoder, pool).map_err(|error| error.in_pass(label))?;
            let finished = memory.iter().filter(|memory| memory.last_step == Some(index));
            finished
                .flat_map(|memory| &memory.attachment)
                .for_each(|attachment| pool.give_back(attachment.texture()));
        }
        Ok(())
    }

    /// Makes the picture reach the target: by drawing its last steps straight into it where that is the same,
    /// and otherwise by one more step. Returns the slot that stands for the target.
    fn route_to(&mut self, target: &Attachment, viewport: Option<[u32; 4]>) -> Result<Slot> {
        let color = self.color();
        let [width, height, _] = self.desc(color)?.size();
        let data = &self.slots[color.index];
        let has_display_format = data.desc.format() == self.display_format();
        let is_read =
            self.steps.iter().flat_map(|step| step.declared.bound_slots()).any(|slot| slot == color);
        if has_display_format
            && [width, height] == target.size()
            && viewport.is_none()
            && !is_read
            && data.is_written
            && data.imported.is_none()
        {
            self.slots[color.index].imported = Some(target.clone());
            return Ok(color);
        }
        let desc = PipelineDesc::new(engine_shaders::PRESENT);
        let desc = if has_display_format { desc } else { self.with_display(desc) };
        let output = self.import(target.clone());
        let step = self.render("present").read("source", color).target(output);
        let recorded = step.record(move |draw| {
            viewport.map_or(Ok(()), |rect| draw.pass().set_viewport(rect))?;
            draw.fullscreen(&draw.gpu().pipeline(&desc)?)
        });
        recorded.map(|()| output).map_err(|error| error.in_pass("present"))
    }

    fn run(
        &self,
        step: Step<'f>,
        index: usize,
        memory: &mut [Memory],
        encoder: &mut Encoder,
        pool: &mut TexturePool,
    ) -> Result<()> {
        let Step { declared, work } = step;
        // Returns the slot's texture, what the step finds in it, and whether a later step needs it.
        let mut open = |slot: Slot| {
            let (data, memory) = (&self.slots[slot.index], &mut memory[slot.index]);
            let attachment = match &memory.attachment {
                Some(attachment) => attachment.clone(),
                None => memory.attachment.insert((&pool.take(self.gpu(), &data.desc)?).into()).clone(),
            };
            let load = if std::mem::replace(&mut memory.has_contents, true) {
                Load::Keep
            } else {
                Load::Clear(data.clear)
            };
            Ok::<_, RenderError>((attachment, load, memory.last_step != Some(index)))
        };

        let mut targets = RenderTargets::new(declared.label);
        for &slot in &declared.written {
            let (attachment, load, store) = open(slot)?;
            targets = targets.color(ColorTarget::new(attachment, load).store(store));
        }
        if let Some(slot) = declared.depth {
            let (attachment, load, store) = open(slot)?;
            let load = if load == Load::Keep { Load::Keep } else { Load::Clear(0.0) };
            targets = targets.depth(DepthTarget::new(attachment, load).store(store));
        }
        let mut bindings = self.setup.bindings.clone();
        for (name, input) in declared.inputs {
            let resource: Resource = match input {
                Input::Slot(slot) => open(slot)?.0.texture().into(),
                Input::Resource(resource) => resource,
            };
            bindings.push((name, resource));
        }
        match work {
            Work::Render(record) => encoder.render(&targets, |pass| record(&mut Draw::new(pass, bindings))),
            Work::Compute(record) => {
                encoder.compute(declared.label, |pass| record(&mut Dispatch::new(pass, bindings)))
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
