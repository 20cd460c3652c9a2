use engine_resources::{Gpu, PipelineDesc, TextureDesc, TextureFormat};

use crate::{Pass, Result, View};

/// How far away a surface can be and still block light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reach {
    /// The same wherever the camera is.
    Metres(f32),
    /// As a share of the picture's height, which suits a scene of any size.
    ShareOfHeight(f32),
}

/// Finds from depth how much ambient light reaches each pixel and from where, and adds that to the lighting.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AmbientOcclusion {
    /// How far it looks.
    pub reach: Reach,
    /// The directions in which each texel looks. Its neighbours look in others.
    pub slices: u8,
    /// The samples to each side in each direction.
    pub steps: u8,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { reach: Reach::ShareOfHeight(0.25), slices: 3, steps: 8 }
    }
}

impl Pass for AmbientOcclusion {
    type State = [PipelineDesc; 2];

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        Ok([engine_shaders::AMBIENT_OCCLUSION, engine_shaders::OCCLUSION_BLUR].map(PipelineDesc::new))
    }

    fn plan<'f>(&'f self, [search, blur]: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        let (metres, share) = match self.reach {
            Reach::Metres(metres) => (metres, 0.0),
            Reach::ShareOfHeight(share) => (0.0, share),
        };
        super::expect_finite("the occlusion's reach", &[metres, share])?;
        if metres + share <= 0.0 {
            return Ok(());
        }
        let settings = view.uniform(&[metres, share, self.slices.max(1).into(), self.steps.into()])?;
        let [width, height] = view.camera().size.map(|length| length.div_ceil(2));
        let [noisy, smooth] = [(); 2].map(|()| {
            view.transient_from(TextureDesc::d2(
                "half-size occlusion",
                TextureFormat::Rgba8Unorm,
                width,
                height,
            ))
        });
        let full = view.transient("occlusion", TextureFormat::Rgba8Unorm);
        view.render("occlusion")
            .read_gbuffer_depth()
            .read("search", settings)
            .target(noisy)
            .fullscreen(search.clone())?;
        view.render("occlusion blur")
            .read_gbuffer()
            .read("source", noisy)
            .target(smooth)
            .fullscreen(blur.clone())?;
        view.render("occlusion blur")
            .read_gbuffer()
            .read("source", smooth)
            .target(full)
            .fullscreen(blur.clone().flag("upsample", true))?;
        view.add_lighting("ambient_occlusion", [("occlusion_map", full.into())]);
        Ok(())
    }
}
