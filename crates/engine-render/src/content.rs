use engine_scene::{LightKind, Scene};

/// Scene content that changes which shader variants are needed. [`Renderer::expect`](crate::Renderer::expect) lets it
/// come and go with no compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// Point and spot lights.
    Lamps,
    /// Point and spot lights with shadows.
    LampShadows,
    /// Directional lights with shadows.
    SunShadows,
    /// [`Fog`](crate::passes::Fog) of a density above 0.
    Fog,
    /// Reflection probes.
    Probes,
    /// An environment.
    Environment,
    /// Materials that blend, and under MSAA those with cut-outs. At Low the first one changes the format that surfaces are
    /// drawn in, and so every other shader.
    Blending,
    /// Materials that let light through. The first one makes any view keep HDR colour.
    Glass,
    /// Lights with shadows and a [size](engine_scene::Light::size).
    SizedLights,
    /// More than one directional light.
    SeveralSuns,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ContentSet(u16);

impl ContentSet {
    pub(crate) fn with(self, content: Content, is_in: bool) -> Self {
        let lamps = u16::from(content == Content::LampShadows) << Content::Lamps as u8;
        Self(self.0 | if is_in { 1 << content as u8 | lamps } else { 0 })
    }

    pub(crate) fn has(self, content: Content) -> bool {
        self.0 >> content as u8 & 1 == 1
    }

    pub(crate) fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Adds a scene's lights and environment, in view or not, so that turning the camera compiles no shader.
    pub(crate) fn with_those_of(self, scene: &Scene) -> Self {
        let mut suns = scene.lights().filter(|(_, light)| light.kind == LightKind::Directional);
        scene.lights().fold(
            self.with(Content::Environment, scene.environment.is_some())
                .with(Content::SeveralSuns, suns.nth(1).is_some()),
            |all, (_, light)| {
                let all = all.with(Content::SizedLights, light.casts_shadow && light.size > 0.0);
                match light.kind {
                    LightKind::Directional => all.with(Content::SunShadows, light.casts_shadow),
                    _ => all.with(Content::Lamps, true).with(Content::LampShadows, light.casts_shadow),
                }
            },
        )
    }
}
