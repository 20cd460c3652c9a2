use bytemuck::{Pod, Zeroable};
use engine_render::{Content, Needs, Pass, Provider, Result, Term, View};
use engine_resources::{Gpu, Shader};
use glam::Vec3;

/// Fog over every surface and the sky. It does not cover a background of one colour.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Fog {
    /// The radiance of thick fog.
    pub color: Vec3,
    /// At `height`, `exp(-density)` of the light gets through each metre. At 0 there is no fog.
    pub density: f32,
    /// The height in the world at which the fog has its `density`.
    pub height: f32,
    /// Each metre up multiplies the density by `exp(-falloff)`. At 0 the fog is even, and hides the sky.
    pub falloff: f32,
}

/// `Fog` in `providers/height_fog.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FogUniform {
    color: Vec3,
    density: f32,
    height: f32,
    falloff: [f32; 3],
}

impl Pass for Fog {
    type State = Shader;

    fn create(&self, _gpu: &Gpu) -> Result<Shader> {
        Ok(engine_shaders::HEIGHT_FOG.into())
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn content(&self) -> Option<Content> {
        (self.density > 0.0).then_some(Content::Fog)
    }

    fn plan<'f>(&'f self, module: &'f Shader, view: &mut View<'f>) -> Result<()> {
        let Self { color, density, height, falloff } = *self;
        super::expect_finite("the fog", &[color.element_sum(), density, height, falloff])?;
        let (is_present, density) = (density > 0.0, density.max(0.0));
        if view.is_compiled_for(Content::Fog, is_present) && (is_present || !view.is_provided(Term::Fog)) {
            let color =
                (color * view.camera().camera.exposure).clamp(Vec3::ZERO, Vec3::splat(half::f16::MAX.into()));
            let height = (f64::from(height) - view.camera().exact_position().y) as f32;
            let uniform = view.uniform(&FogUniform { color, density, height, falloff: [falloff; 3] })?;
            view.provide(Provider::new(Term::Fog, module.clone()).read("fog", uniform));
        }
        Ok(())
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(FogUniform, "fog": color, density, height, falloff);
