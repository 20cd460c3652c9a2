use std::sync::atomic::{AtomicU32, Ordering};

use engine_resources::{Attachment, Resource, TextureDesc};

use super::{
    Slot,
    slot::SlotData,
    step::{Declared, Step, Work},
};
use crate::{RenderError, Result};

/// The slots and steps that have been planned so far.
#[derive(Default)]
pub(crate) struct Graph<'f> {
    id: u32,
    pub(super) slots: Vec<SlotData>,
    pub(super) steps: Vec<Step<'f>>,
    published: Vec<(&'f str, Slot)>,
    /// The resources that later steps can bind without declaring them.
    pub(crate) bindings: Vec<(&'f str, Resource)>,
    /// Shader flags for every material that a step draws.
    pub(crate) material_flags: Vec<&'static str>,
}

impl<'f> Graph<'f> {
    pub(crate) fn new() -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), ..Self::default() }
    }

    fn add_slot(&mut self, data: SlotData) -> Slot {
        self.slots.push(data);
        Slot { graph: self.id, index: self.slots.len() - 1, layer: None, mip: None }
    }

    pub(crate) fn transient(&mut self, desc: TextureDesc, clear: [f32; 4]) -> Slot {
        self.add_slot(SlotData { desc, clear: Some(clear), imported: None, is_written: false })
    }

    pub(crate) fn import(&mut self, attachment: Attachment, clear: Option<[f32; 4]>) -> Slot {
        let desc = attachment.texture().desc().clone();
        self.add_slot(SlotData { desc, clear, imported: Some(attachment), is_written: true })
    }

    pub(crate) fn slot(&self, slot: Slot) -> Result<&SlotData> {
        self.slots.get(slot.index).filter(|_| slot.graph == self.id).ok_or(RenderError::ForeignSlot)
    }

    pub(crate) fn slot_mut(&mut self, slot: Slot) -> Result<&mut SlotData> {
        self.slots.get_mut(slot.index).filter(|_| slot.graph == self.id).ok_or(RenderError::ForeignSlot)
    }

    pub(crate) fn is_read(&self, slot: Slot) -> bool {
        self.steps.iter().flat_map(|step| step.declared.bound_slots()).any(|read| read.index == slot.index)
    }

    pub(crate) fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Whether any step from an index on writes a buffer or a texture that outlives the frame.
    pub(crate) fn has_lasting_writes_from(&self, first_step: usize) -> bool {
        self.steps[first_step..].iter().any(|Step { declared, .. }| {
            declared.always_runs || declared.outputs().any(|slot| self.slots[slot.index].imported.is_some())
        })
    }

    pub(crate) fn publish(&mut self, name: &'f str, slot: Slot) {
        self.published.push((name, slot));
    }

    pub(crate) fn published(&self, name: &str) -> Result<Slot> {
        let found = self.published.iter().rev().find(|(published, _)| *published == name);
        found.map(|&(_, slot)| slot).ok_or_else(|| RenderError::Unpublished(name.to_owned()))
    }

    pub(super) fn add_step(&mut self, mut declared: Declared<'f>, work: Work<'f>) -> Result<()> {
        declared.outputs().try_for_each(|slot| self.slot(slot).map(drop))?;
        for slot in declared.bound_slots() {
            let data = self.slot(slot)?;
            let is_storage = matches!(work, Work::Compute(_)) && declared.written.contains(&slot);
            if !data.is_written && !is_storage {
                return Err(RenderError::Unwritten(data.desc.to_string()));
            }
        }
        declared.outputs().for_each(|slot| self.slots[slot.index].is_written = true);
        declared.shared_bindings = self.bindings.len();
        declared.may_merge = !declared.always_runs && matches!(work, Work::Render(_));
        self.steps.push(Step { declared, work });
        Ok(())
    }

    pub(crate) fn generate_mips(&mut self, slot: Slot) -> Result<()> {
        let (inputs, written) = (vec![("", slot.into())], vec![slot]);
        self.add_step(Declared { label: "mips", inputs, written, ..Declared::default() }, Work::Mips(slot))
    }

    /// Resolves a multisampled slot. The last step that drew to the slot resolves it as its render pass ends.
    pub(crate) fn resolve(&mut self, samples: Slot) -> Result<Slot> {
        let desc = self.slot(samples)?.desc.clone();
        let last = self.steps.iter().rposition(|step| step.declared.written.contains(&samples));
        let last = last.ok_or_else(|| RenderError::Unwritten(desc.to_string()))?;
        if let Some(&[_, known]) = self.steps[last].declared.resolves.iter().find(|pair| pair[0] == samples) {
            return Ok(known);
        }
        let [width, height, _] = desc.size();
        let resolved = self.transient(TextureDesc::d2("resolved", desc.format(), width, height), [0.0; 4]);
        self.slots[resolved.index].is_written = true;
        self.steps[last].declared.resolves.push([samples, resolved]);
        Ok(resolved)
    }
}
