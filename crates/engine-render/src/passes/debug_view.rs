use engine_render::{Needs, Pass, Result, Term, View};
use engine_resources::{Gpu, PipelineDesc};

/// A part of the G-buffer, or of how it is lit. Data is shown so that a pixel's byte is the value times 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// The base colour.
    BaseColor,
    /// The normal in the world, from -1..1 to 0..1.
    Normal,
    /// Perceptual roughness.
    Roughness,
    /// Metalness.
    Metallic,
    /// The share of ambient light that arrives.
    Occlusion,
    /// Exposed emitted light.
    Emissive,
    /// `10 / (10 + metres from the camera)`, or as [`DebugView::depth_range`] says.
    Depth,
    /// The cascade of the brightest sun with shadows: red, green, blue and yellow from the nearest, and grey beyond.
    Cascades,
    /// The lights in a pixel's cluster: grey for none, then from blue for 1 through green for 4 to red for 16 or more.
    Clusters,
}

/// Shows a channel of the G-buffer in place of the picture.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DebugView {
    /// The channel to show. With none, the pass does nothing.
    pub channel: Option<Channel>,
    /// The distances, above 0, at which depth is white and nearly black. Between them it is logarithmic.
    pub depth_range: Option<[f32; 2]>,
}

impl Pass for DebugView {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::DEBUG_VIEW))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        if self.channel.is_some() { Needs::NOTHING.gbuffer() } else { Needs::NOTHING }
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        let flag = match self.channel {
            None => return Ok(()),
            Some(Channel::BaseColor) => "show_base_color",
            Some(Channel::Normal) => "show_normal",
            Some(Channel::Roughness) => "show_roughness",
            Some(Channel::Metallic) => "show_metallic",
            Some(Channel::Occlusion) => "show_occlusion",
            Some(Channel::Emissive) => "show_emissive",
            Some(Channel::Depth) => "show_depth",
            Some(Channel::Cascades) => "show_cascades",
            Some(Channel::Clusters) => "show_clusters",
        };
        let desc = view.with_display(desc.clone()).flag(flag, true);
        let desc = if matches!(self.channel, Some(Channel::Cascades | Channel::Clusters)) {
            view.with_terms(desc, |term| term == Term::Shadows)
        } else {
            desc
        };
        let display = view.transient("debug view", view.display_format());
        view.set_color(display);
        let [near, far] = self.depth_range.unwrap_or_default();
        let range = view.uniform(&[near, far, 0.0, 0.0])?;
        view.render("debug view")
            .read("depth_range", range)
            .read_gbuffer()
            .read_lighting()
            .target(display)
            .fullscreen(desc)
    }
}
