//! The steps that take a view's picture to its target.

use engine_resources::{Attachment, PipelineDesc, fit_within};

use crate::{Result, Slot, View, view_request::Display};

fn copy(view: &mut View, desc: PipelineDesc, output: Slot, viewport: Option<[u32; 4]>) -> Result<()> {
    let color = view.color();
    let recorded = view.render("present").read("picture", color).target(output).record(move |draw| {
        viewport.map_or(Ok(()), |rect| draw.pass().set_viewport(rect))?;
        draw.fullscreen(&draw.gpu().pipeline(&desc)?)
    });
    view.set_color(output);
    recorded.map_err(|error| error.in_pass("present"))
}

fn shader() -> PipelineDesc {
    PipelineDesc::new(engine_shaders::PRESENT)
}

/// Brings the picture to the size at which it is shown.
pub(crate) fn undo_render_scale(view: &mut View, display: &Display) -> Result<()> {
    let size = fit_within(display.size(), view.gpu().profile().max_texture_size());
    let (scaled, format) = (view.camera().size, view.desc(view.color())?.format());
    if scaled == size {
        return Ok(());
    }
    view.resize(size)?;
    let has_straight_alpha = view.is_transparent() && format == view.display_format();
    let full = view.transient("full-size colour", format);
    copy(view, shader().flag("shrink", scaled > size).flag("weigh_alpha", has_straight_alpha), full, None)
}

/// Multiplies display colour by its alpha.
fn premultiply(view: &mut View) -> Result<()> {
    let output = view.transient_like(view.color())?;
    copy(view, shader().flag("premultiply", true), output, None)
}

/// Stores HDR colour in a target, without the exposure.
pub(crate) fn store_radiance(view: &mut View, target: &Attachment) -> Result<()> {
    let output = view.graph.import(target.clone(), Some([0.0; 4]));
    copy(view, shader().flag("as_radiance", true), output, None)
}

/// Makes the picture reach a target: by drawing its last steps straight into it where that is the same, and
/// otherwise by one more step. Outside the viewport, the target is cleared unless `keeps_rest`.
pub(crate) fn show(view: &mut View, display: &Display, keeps_rest: bool) -> Result<()> {
    let (target, viewport) = (&display.attachment, display.viewport);
    if display.is_premultiplied && view.is_transparent() {
        premultiply(view)?;
    }
    let (color, display_format) = (view.color(), view.display_format());
    let is_read = view.graph.is_read(color);
    let data = view.graph.slot_mut(color)?;
    let [width, height, _] = data.desc.size();
    let has_display_format = data.desc.format() == display_format;
    let fills_target = [width, height] == target.size() && viewport.is_none();
    if has_display_format && fills_target && !is_read && data.is_written && data.imported.is_none() {
        data.imported = Some(target.clone());
        return Ok(());
    }
    let output = view.graph.import(target.clone(), (!keeps_rest || viewport.is_none()).then_some([0.0; 4]));
    copy(view, if has_display_format { shader() } else { view.with_display(shader()) }, output, viewport)
}
