use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::NoUninit;
use engine_resources::{
    Attachment, BufferUsages, Gpu, PipelineDesc, Resource, Texture, TextureDesc, TextureFormat,
};
use engine_scene::{Background, Scene};

use super::{ComputeStep, RenderStep, Uploads, step::Step};
use crate::{DrawList, RenderError, RenderPath, Result, ViewCamera};

/// A texture that steps of one view read and write. It has memory only while they need it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    view: u32,
    pub(super) index: usize,
}

pub(super) struct SlotData {
    pub(super) desc: TextureDesc,
    /// What its first step finds in it.
    pub(super) clear: [f32; 4],
    /// A texture that outlives the frame, in place of one from the pool.
    pub(super) imported: Option<Attachment>,
    pub(super) is_written: bool,
}

/// What is settled about a view before any pass plans.
pub(crate) struct ViewSetup<'f> {
    pub(crate) gpu: &'f Gpu,
    pub(crate) scene: &'f Scene,
    pub(crate) camera: ViewCamera,
    pub(crate) path: RenderPath,
    pub(crate) display_format: TextureFormat,
    pub(crate) opaque: DrawList,
    pub(crate) blended: DrawList,
    pub(crate) sky: Option<&'f Texture>,
    pub(crate) has_local_lights: bool,
    pub(crate) bindings: Vec<(&'f str, Resource)>,
}

/// One camera's picture while it is planned. `'f` is the frame: steps can borrow anything that outlives it.
///
/// Every step can bind the engine's own resources, such as `camera`, without declaring them.
pub struct View<'f> {
    id: u32,
    pub(super) setup: ViewSetup<'f>,
    uploads: &'f mut Uploads,
    pub(super) slots: Vec<SlotData>,
    pub(super) steps: Vec<Step<'f>>,
    published: Vec<(&'f str, Slot)>,
    color: Slot,
    depth: Slot,
}

impl<'f> View<'f> {
    pub(crate) fn new(setup: ViewSetup<'f>, uploads: &'f mut Uploads) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let background = match setup.scene.background {
            Background::Color(color) => color.extend(1.0).into(),
            Background::Transparent => [0.0; 4],
            _ => [0.0, 0.0, 0.0, 1.0],
        };
        let [color, depth] = [0, 1].map(|index| Slot { view: id, index });
        let mut view = Self {
            id,
            setup,
            uploads,
            slots: Vec::new(),
            steps: Vec::new(),
            published: Vec::new(),
            color,
            depth,
        };
        view.transient("HDR colour", TextureFormat::Rgba16Float);
        view.transient("depth", TextureFormat::Depth32Float);
        view.slots[color.index].clear = background;
        view
    }

    /// The device.
    pub fn gpu(&self) -> &'f Gpu {
        self.setup.gpu
    }

    /// The scene.
    pub fn scene(&self) -> &'f Scene {
        self.setup.scene
    }

    /// The camera, and the view's size.
    pub fn camera(&self) -> &ViewCamera {
        &self.setup.camera
    }

    /// How opaque surfaces are lit.
    pub fn path(&self) -> RenderPath {
        self.setup.path
    }

    /// The visible objects that are solid or cut out.
    pub fn opaque(&self) -> DrawList {
        self.setup.opaque.clone()
    }

    /// The visible objects that are blended, from far to near.
    pub fn blended(&self) -> DrawList {
        self.setup.blended.clone()
    }

    /// The scene's environment, as a cube with mips.
    pub fn sky(&self) -> Option<&'f Texture> {
        self.setup.sky
    }

    /// The picture so far. Before tone mapping it is `rgba16float`: linear, exposed, with premultiplied alpha.
    pub fn color(&self) -> Slot {
        self.color
    }

    /// Makes a slot the picture so far. The last one reaches the view's target.
    pub fn set_color(&mut self, slot: Slot) {
        self.color = slot;
    }

    /// The depth of opaque surfaces. It is reversed: 1 is near, and 0 is far or nothing.
    pub fn depth(&self) -> Slot {
        self.depth
    }

    /// The format of the view's target, and of the picture after tone mapping.
    pub fn display_format(&self) -> TextureFormat {
        self.setup.display_format
    }

    /// Adds the flags that `engine::lighting` needs for this view's lights.
    pub fn with_lighting(&self, desc: PipelineDesc) -> PipelineDesc {
        desc.flag("environment", self.setup.sky.is_some()).flag("local_lights", self.setup.has_local_lights)
    }

    /// Adds the flag that `engine::color::for_display` needs for the display format.
    pub fn with_display(&self, desc: PipelineDesc) -> PipelineDesc {
        use TextureFormat::{Bgra8Unorm, Rgb10a2Unorm, Rgba8Unorm};
        desc.flag("encode_srgb", matches!(self.display_format(), Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm))
    }

    /// A new texture of the view's size. Its first step finds it cleared to zero.
    pub fn transient(&mut self, label: &'static str, format: TextureFormat) -> Slot {
        let [width, height] = self.camera().size;
        self.transient_from(TextureDesc::d2(label, format, width, height))
    }

    /// A new texture of any description.
    pub fn transient_from(&mut self, desc: TextureDesc) -> Slot {
        self.slots.push(SlotData { desc, clear: [0.0; 4], imported: None, is_written: false });
        Slot { view: self.id, index: self.slots.len() - 1 }
    }

    /// A new texture like another.
    pub fn transient_like(&mut self, slot: Slot) -> Result<Slot> {
        Ok(self.transient_from(self.desc(slot)?.clone()))
    }

    /// A slot for a texture that a pass owns. Its contents are kept, and steps that write it always run.
    pub fn import(&mut self, attachment: impl Into<Attachment>) -> Slot {
        let attachment = attachment.into();
        let slot = self.transient_from(attachment.texture().desc().clone());
        (self.slots[slot.index].imported, self.slots[slot.index].is_written) = (Some(attachment), true);
        slot
    }

    /// What a slot holds.
    pub fn desc(&self, slot: Slot) -> Result<&TextureDesc> {
        self.slots
            .get(slot.index)
            .filter(|_| slot.view == self.id)
            .map(|data| &data.desc)
            .ok_or(RenderError::ForeignSlot)
    }

    /// Offers a slot to later passes.
    pub fn publish(&mut self, name: &'f str, slot: Slot) {
        self.published.push((name, slot));
    }

    /// The slot that was last published under a name.
    pub fn published(&self, name: &str) -> Result<Slot> {
        let found = self.published.iter().rev().find(|(published, _)| *published == name);
        found.map(|&(_, slot)| slot).ok_or_else(|| RenderError::Unpublished(name.to_owned()))
    }

    /// A value for a `var<uniform>`, for this frame.
    pub fn uniform<T: NoUninit>(&mut self, value: &T) -> Result<Resource> {
        Ok(self.uploads.uniform(value)?.into())
    }

    /// Values for a `var<storage, read>`, for this frame. `arrayLength` may count more than were given.
    pub fn data<T: NoUninit>(&mut self, values: &[T]) -> Result<Resource> {
        Ok(self.uploads.buffer(BufferUsages::STORAGE, values)?.into())
    }

    /// Starts a step that draws. Errors name it by `label`.
    pub fn render<'v>(&'v mut self, label: &'f str) -> RenderStep<'v, 'f> {
        RenderStep::new(self, label)
    }

    /// Starts a step that runs compute shaders. The fallback level has none.
    pub fn compute<'v>(&'v mut self, label: &'f str) -> ComputeStep<'v, 'f> {
        ComputeStep::new(self, label)
    }
}
