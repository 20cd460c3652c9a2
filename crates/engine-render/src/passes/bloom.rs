use engine_render::{Needs, Pass, Result, View};
use engine_resources::{BlendState, ColorWrites, Gpu, PipelineDesc, TextureDesc, TextureFormat};

/// Halving stops at about this many pixels, so the glow spreads as far in a picture of any size.
const SMALLEST_SIDE: u32 = 8;

const OVER: (Option<BlendState>, ColorWrites) =
    (Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING), ColorWrites::COLOR);

/// Spreads a share of all light over its surroundings, as a lens does. It adds no light.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bloom {
    /// The share of the light that is spread, from 0 to 1.
    pub strength: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { strength: 0.04 }
    }
}

impl Pass for Bloom {
    type State = PipelineDesc;

    fn create(&self, _gpu: &Gpu) -> Result<PipelineDesc> {
        Ok(PipelineDesc::new(engine_shaders::BLOOM))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color()
    }

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        super::expect_finite("the bloom's strength", &[self.strength])?;
        let (picture, size) = (view.color(), view.camera().size.map(|length| length.div_ceil(4)));
        let halvings = (size[0].min(size[1]) / SMALLEST_SIDE).max(1).ilog2();
        let levels = (0..=halvings).map(|level| size.map(|length| length.div_ceil(1 << level)));
        let levels =
            levels.map(|[width, height]| TextureDesc::d2("bloom", TextureFormat::Rgba16Float, width, height));
        let levels: Vec<_> = levels.map(|desc| view.transient_from(desc)).collect();
        let (glow, over) = (view.transient_like(levels[0])?, desc.clone().targets([OVER]));
        let mut filter = |from, to, reach: f32, share: f32, desc: &PipelineDesc| {
            let taps = view.uniform(&[reach, share])?;
            view.render("bloom").read("picture", from).read("taps", taps).target(to).fullscreen(desc.clone())
        };
        filter(picture, levels[0], 1.0, 1.0, desc)?;
        levels.windows(2).try_for_each(|pair| filter(pair[0], pair[1], 1.0, 1.0, desc))?;
        for (smaller_levels, pair) in (1_u8..).map(f32::from).zip(levels.windows(2).rev()) {
            // Every level gets an equal part of the glow.
            filter(pair[1], pair[0], 0.5, smaller_levels / (smaller_levels + 1.0), &over)?;
        }
        filter(levels[0], glow, 0.5, self.strength.clamp(0.0, 1.0), desc)?;
        if view.tone_map_adds_glow() {
            view.publish("glow", glow);
            return Ok(());
        }
        view.render("bloom")
            .read("picture", glow)
            .target(picture)
            .fullscreen(PipelineDesc::new(engine_shaders::PRESENT).targets([OVER]))
    }
}
