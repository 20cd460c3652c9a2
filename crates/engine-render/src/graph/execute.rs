//! Runs a schedule: gives slots memory, and chooses loads and stores.

use std::borrow::Cow;

use engine_resources::{Attachment, ColorTarget, DepthTarget, Encoder, Gpu, Load, RenderTargets, Resource};

use super::{
    Dispatch, Draw, Graph, Input, Slot, TexturePool,
    schedule::{Lifetime, Schedule},
    slot::SlotData,
    step::{Declared, Step, Work},
};
use crate::{Result, error::StillCompiling};

/// A slot while steps run.
struct Backing {
    data: SlotData,
    lifetime: Option<Lifetime>,
    attachment: Option<Attachment>,
    /// The layers and mips that steps have drawn to.
    filled: Vec<[u32; 2]>,
}

struct Executor<'e, 'f> {
    gpu: Gpu,
    pool: &'e mut TexturePool,
    backings: Vec<Backing>,
    bindings: Vec<(&'f str, Resource)>,
    material_flags: Vec<&'static str>,
}

pub(crate) fn execute(graph: Graph, pool: &mut TexturePool, encoder: &mut Encoder) -> Result<()> {
    let Graph { slots, steps, bindings, material_flags, .. } = graph;
    let Schedule { passes, lifetimes } = Schedule::new(steps, &slots);
    let backing = |(data, lifetime): (SlotData, _)| Backing {
        attachment: data.imported.clone(),
        data,
        lifetime,
        filled: Vec::new(),
    };
    let backings = slots.into_iter().zip(lifetimes).map(backing).collect();
    let mut executor = Executor { gpu: encoder.gpu().clone(), pool, backings, bindings, material_flags };
    let mut compiling = StillCompiling::default();
    for (index, steps) in passes.into_iter().enumerate() {
        let label = steps[0].declared.label;
        compiling.tolerate(executor.run(steps, index, encoder).map_err(|error| error.in_pass(label)))?;
        let finished = executor.backings.iter().filter(|backing| backing.ends_with(index));
        finished
            .flat_map(|backing| &backing.attachment)
            .for_each(|used| executor.pool.give_back(used.texture()));
    }
    compiling.outcome()
}

impl Backing {
    fn ends_with(&self, pass: usize) -> bool {
        self.lifetime.as_ref().is_some_and(|lifetime| *lifetime.passes.end() == pass)
    }
}

impl<'f> Executor<'_, 'f> {
    /// Returns a slot's texture, and the load operation of the step that uses it.
    fn open(&mut self, slot: Slot) -> Result<(Attachment, Load<[f32; 4]>)> {
        let Backing { data, lifetime, attachment, filled } = &mut self.backings[slot.index];
        let whole = match attachment {
            Some(attachment) => attachment,
            None => {
                let is_memoryless = lifetime.as_ref().is_some_and(|lifetime| lifetime.is_memoryless);
                let desc = if is_memoryless { data.desc.clone().memoryless() } else { data.desc.clone() };
                attachment.insert((&self.pool.take(&self.gpu, &desc)?).into())
            }
        };
        let part @ [layer, mip] = slot.part();
        let is_whole = slot.layer.or(slot.mip).is_none();
        let attachment = if is_whole { whole.clone() } else { whole.texture().attachment(layer, mip)? };
        let clear = data.clear.filter(|_| !filled.contains(&part));
        filled.extend(clear.map(|_| part));
        Ok((attachment, clear.map_or(Load::Keep, Load::Clear)))
    }

    /// The attachments of a render pass. The pass's first step may clear, and its last has any resolves.
    fn targets(&mut self, label: String, steps: &[Step], pass: usize) -> Result<RenderTargets> {
        let (clears, last) = (steps[0].declared.clears, &steps[steps.len() - 1].declared);
        let mut targets = RenderTargets::new(label);
        for &slot in &last.written {
            let (attachment, load) = self.open(slot)?;
            let load = if clears { Load::Clear([0.0; 4]) } else { load };
            let target = ColorTarget::new(attachment, load).store(!self.backings[slot.index].ends_with(pass));
            targets = targets.color(match last.resolves.iter().find(|pair| pair[0] == slot) {
                Some(&[_, resolved]) => target.resolve_to(self.open(resolved)?.0),
                None => target,
            });
        }
        if let Some(slot) = last.depth {
            let (attachment, load) = self.open(slot)?;
            let load = if load == Load::Keep && !clears { Load::Keep } else { Load::Clear(0.0) };
            let store = !self.backings[slot.index].ends_with(pass);
            targets = targets.depth(DepthTarget::new(attachment, load).store(store));
        }
        Ok(targets)
    }

    fn bindings(&mut self, declared: Declared<'f>) -> Result<Vec<(Cow<'f, str>, Resource)>> {
        let shared = self.bindings[..declared.shared_bindings].iter();
        let mut bindings: Vec<_> =
            shared.map(|(name, resource)| (Cow::from(*name), resource.clone())).collect();
        for (name, input) in declared.inputs {
            let resource = match input {
                Input::Slot(slot @ Slot { mip: Some(mip), .. }) => {
                    self.open(slot)?.0.texture().mip(mip)?.into()
                }
                Input::Slot(slot) => self.open(slot)?.0.texture().into(),
                Input::Resource(resource) => resource,
            };
            bindings.push((name.into(), resource));
        }
        Ok(bindings)
    }

    fn run(&mut self, steps: Vec<Step<'f>>, index: usize, encoder: &mut Encoder) -> Result<()> {
        let mut labels: Vec<_> = steps.iter().map(|step| step.declared.label).collect();
        labels.dedup();
        let targets = self.targets(labels.join(" + "), &steps, index)?;
        let mut draws = Vec::new();
        for Step { declared, work } in steps {
            let (label, bindings) = (declared.label, self.bindings(declared)?);
            match work {
                Work::Render(record) => draws.push((label, bindings, record)),
                Work::Compute(record) => {
                    return encoder.compute(label, |pass| record(&mut Dispatch::new(pass, bindings)));
                }
                Work::Mips(slot) => {
                    let texture = self.open(slot)?.0.texture().clone();
                    let parts = (0..texture.layers())
                        .flat_map(|layer| (0..texture.mips()).map(move |mip| [layer, mip]));
                    self.backings[slot.index].filled.extend(parts);
                    return Ok(encoder.generate_mips(&texture)?);
                }
            }
        }
        encoder.render(&targets, |pass| {
            let mut compiling = StillCompiling::default();
            for (label, bindings, record) in draws {
                pass.reset_dynamic_state();
                let recorded = record(&mut Draw::new(pass, bindings, self.material_flags.clone()));
                compiling.tolerate(recorded.map_err(|error| error.in_pass(label)))?;
            }
            compiling.outcome()
        })
    }
}
