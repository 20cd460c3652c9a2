use engine_render::{Needs, Pass, Provider, Result, Term, View};
use engine_resources::{Gpu, PipelineDesc, Shader, TextureDesc, TextureFormat};

const UNLIMITED: f32 = 1e15;

/// How far away a surface can be and still block light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reach {
    /// A distance, which is the same wherever the camera is.
    Metres(f32),
    /// A share of the picture's height, which suits a scene of any size.
    ShareOfHeight(f32),
}

/// Finds from depth how much ambient light reaches each pixel and from where, by GTAO at half size, and provides
/// that to the lighting. Its sample counts are in [`Settings`](engine_render::Settings).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AmbientOcclusion {
    /// How far away a surface still blocks light.
    pub reach: Reach,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { reach: Reach::ShareOfHeight(0.25) }
    }
}

impl Pass for AmbientOcclusion {
    type State = ([PipelineDesc; 3], Shader);

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        use engine_shaders::{AMBIENT_OCCLUSION, HALF_DISTANCE, OCCLUSION_BLUR, OCCLUSION_MAP};
        Ok(([HALF_DISTANCE, AMBIENT_OCCLUSION, OCCLUSION_BLUR].map(PipelineDesc::new), OCCLUSION_MAP.into()))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.depth()
    }

    fn plan<'f>(
        &'f self,
        ([halve, search, blur], module): &'f Self::State,
        view: &mut View<'f>,
    ) -> Result<()> {
        let (metres, share) = match self.reach {
            Reach::Metres(metres) => (metres, UNLIMITED),
            Reach::ShareOfHeight(share) => (UNLIMITED, share),
        };
        super::expect_finite("the occlusion's reach", &[metres, share])?;
        let metres = metres.min(view.provided_detail().unwrap_or(UNLIMITED));
        if metres.min(share) <= 0.0 {
            return Ok(());
        }
        let [slices, steps] = view.settings().ambient_occlusion_samples;
        let settings = view.uniform(&[metres, share, slices.max(1).into(), steps.into()])?;
        let [width, height] = view.camera().size.map(|length| length.div_ceil(2));
        // WebGL2 may have no float targets, so floats are stored as their bits.
        use TextureFormat::{R32Uint, Rg32Uint};
        let [distances, noisy, blurred, smooth] = [R32Uint, Rg32Uint, Rg32Uint, Rg32Uint]
            .map(|format| view.transient_from(TextureDesc::d2("occlusion", format, width, height)));
        view.render("occlusion depth").read_gbuffer_depth().target(distances).fullscreen(halve.clone())?;
        let step = view.render("occlusion").read("distances", distances).read("search", settings);
        step.target(noisy).fullscreen(search.clone())?;
        view.render("occlusion blur").read("source", noisy).target(blurred).fullscreen(blur.clone())?;
        view.render("occlusion blur")
            .read("source", blurred)
            .target(smooth)
            .fullscreen(blur.clone().flag("wide", true))?;
        view.provide(Provider::new(Term::Occlusion, module.clone()).read("occlusion_map", smooth));
        Ok(())
    }
}
