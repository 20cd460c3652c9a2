use engine_render::{GBufferChannel, GBufferLayout, Needs, Pass, Result, View};
use engine_resources::{CompareFunction, DepthState, DriverFault, Gpu, PipelineDesc, TextureFormat};

/// Writes opaque surfaces to the G-buffer, and publishes `gbuffer_color` and the game's own channel.
/// On the forward path it runs only if a pass needs them, and the forward pass then reuses its depth.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GBuffer {
    /// A game's own channel, of a float, unorm or uint format. Materials write it as `Surface::channel`.
    pub channel: Option<GBufferChannel>,
}

impl Pass for GBuffer {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::GBUFFER)
            .depth(DepthState::test_and_write(CompareFunction::Greater)))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.deferred()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let mut channels = Vec::new();
        for channel in GBufferLayout::new(self.channel.as_slice()).channels() {
            let slot = view.transient(channel.name, channel.format);
            view.publish(channel.name, slot);
            channels.push(slot);
        }
        let is_uint = self.channel.map(|channel| {
            channel.format.sample_type(None, None) == TextureFormat::R8Uint.sample_type(None, None)
        });
        let desc = desc
            .clone()
            .flag("uint_channel", is_uint == Some(true))
            .flag("float_channel", is_uint == Some(false));
        let depth = view.depth();
        let objects = view.visible().opaque.clone();
        if view.gpu().needs_remedy(DriverFault::NarrowStructs) {
            // Several outputs are a struct, so each channel is drawn alone, and finds the nearest surfaces for itself.
            let scratch = view.transient("a channel's depth", TextureFormat::Depth32Float);
            let steps = [("only_color", depth), ("only_fields", scratch), ("only_channel", scratch)];
            return channels.into_iter().zip(steps).try_for_each(|(slot, (flag, depth))| {
                let (objects, desc) = (objects.clone(), desc.clone().flag(flag, true));
                let step = view.render("G-buffer").target(slot).depth(depth).cleared();
                step.record(move |draw| draw.base_layers(&objects, &desc))
            });
        }
        let step = channels.into_iter().fold(view.render("G-buffer"), |step, slot| step.target(slot));
        step.depth(depth).record(move |draw| draw.base_layers(&objects, &desc))
    }
}
