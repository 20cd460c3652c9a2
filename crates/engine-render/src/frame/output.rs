//! The way from a view's picture to its target.

use engine_resources::{Attachment, PipelineDesc};

use super::{Slot, View};
use crate::Result;

impl View<'_> {
    /// Undoes the render scale.
    pub(crate) fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        let scaled = std::mem::replace(&mut self.setup.camera.size, size);
        if scaled == size {
            return Ok(());
        }
        self.bind_camera()?;
        let full = self.transient("full-size colour", self.desc(self.color())?.format());
        self.copy_color(
            PipelineDesc::new(engine_shaders::PRESENT).flag("shrink", scaled > size),
            full,
            None,
        )?;
        self.set_color(full);
        Ok(())
    }

    /// Multiplies display colour by its alpha.
    pub(crate) fn premultiply(&mut self) -> Result<()> {
        let output = self.transient_like(self.color())?;
        self.copy_color(PipelineDesc::new(engine_shaders::PRESENT).flag("premultiply", true), output, None)?;
        self.set_color(output);
        Ok(())
    }

    /// Stores HDR colour in a target, without the exposure.
    pub(crate) fn store_radiance(&mut self, target: &Attachment) -> Result<()> {
        let output = self.import(target.clone());
        self.copy_color(PipelineDesc::new(engine_shaders::PRESENT).flag("as_radiance", true), output, None)
    }

    /// Makes the picture reach a target: by drawing its last steps straight into it where that is the same, and
    /// otherwise by one more step. Outside `viewport`, the target is cleared unless `keeps_rest`.
    pub(crate) fn present(
        &mut self,
        target: &Attachment,
        viewport: Option<[u32; 4]>,
        keeps_rest: bool,
    ) -> Result<()> {
        let color = self.color();
        let [width, height, _] = self.desc(color)?.size();
        let data = &self.slots[color.index];
        let has_display_format = data.desc.format() == self.display_format();
        let is_read =
            self.steps.iter().flat_map(|step| step.declared.bound_slots()).any(|slot| slot == color);
        let fills_target = [width, height] == target.size() && viewport.is_none();
        if has_display_format && fills_target && !is_read && data.is_written && data.imported.is_none() {
            self.slots[color.index].imported = Some(target.clone());
            return Ok(());
        }
        let desc = PipelineDesc::new(engine_shaders::PRESENT);
        let output = self.import(target.clone());
        self.slots[output.index].is_kept = keeps_rest && viewport.is_some();
        self.copy_color(if has_display_format { desc } else { self.with_display(desc) }, output, viewport)
    }

    fn copy_color(&mut self, desc: PipelineDesc, output: Slot, viewport: Option<[u32; 4]>) -> Result<()> {
        let color = self.color();
        let recorded = self.render("present").read("picture", color).target(output).record(move |draw| {
            viewport.map_or(Ok(()), |rect| draw.pass().set_viewport(rect))?;
            draw.fullscreen(&draw.gpu().pipeline(&desc)?)
        });
        recorded.map_err(|error| error.in_pass("present"))
    }
}
