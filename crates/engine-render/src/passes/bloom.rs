use engine_resources::{BlendState, ColorWrites, Gpu, PipelineDesc, TextureDesc, TextureFormat};

use crate::{Pass, Result, View};

/// Halving stops at about this many pixels, so the glow spreads as far in a picture of any size.
const SMALLEST_SIDE: u32 = 8;

/// Spreads a share of all light over its surroundings, as a lens does. It adds none.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bloom {
    /// The share that is spread, from 0 to 1.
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

    fn plan<'f>(&'f self, desc: &'f PipelineDesc, view: &mut View<'f>) -> Result<()> {
        super::expect_finite("the bloom's strength", &[self.strength])?;
        let (mut levels, mut size) = (vec![view.color()], view.camera().size);
        while let Some(&larger) = levels.last().filter(|_| size[0].min(size[1]) >= 2 * SMALLEST_SIDE) {
            size = size.map(|length| length.div_ceil(2));
            let half =
                view.transient_from(TextureDesc::d2("bloom", TextureFormat::Rgba16Float, size[0], size[1]));
            view.render("bloom").read("picture", larger).target(half).fullscreen(desc.clone())?;
            levels.push(half);
        }
        let spread = desc
            .clone()
            .flag("upsample", true)
            .targets([(Some(BlendState::ALPHA_BLENDING), ColorWrites::COLOR)]);
        for (index, pair) in levels.windows(2).enumerate().rev() {
            // Every level gets an equal part of the glow.
            let smaller_levels = (levels.len() - 1 - index) as f32;
            let share = view.uniform(&if index == 0 {
                self.strength.clamp(0.0, 1.0)
            } else {
                smaller_levels / (smaller_levels + 1.0)
            })?;
            view.render("bloom")
                .read("picture", pair[1])
                .read("blend", share)
                .target(pair[0])
                .fullscreen(spread.clone())?;
        }
        Ok(())
    }
}
