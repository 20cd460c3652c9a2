//! One depth array for all shadows: tiles of some layers for point and spot lights, and then a layer for each cascade.

mod cascades;
mod map;
mod redraw;
mod tiles;

use engine_render::{Content, Needs, Pass, Provider, Result, Term, View};
use engine_resources::{
    Backend, CompareFunction, DriverFault, Gpu, SamplerDesc, Shader, TextureDesc, TextureFormat,
};
use map::{FIRST_LOCAL_MAP, MAX_LOCAL_LIGHTS, ShadowsUniform};
use redraw::{draw_layer, warm_up};

/// Draws the shadow maps of the lights that cast shadows, and provides them to the lighting. A map is kept for as
/// long as it does not move, and is drawn again only where casters do.
///
/// The maps' sizes and counts are in [`Settings`](engine_render::Settings).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shadows {
    /// The distances from the camera at which the cascades end. If it is empty, they are fitted to what is in view.
    pub cascade_ends: Vec<f32>,
}

impl Pass for Shadows {
    type State = [Shader; 2];

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        Ok([engine_shaders::SHADOW_MAPS, engine_shaders::SOFT_SHADOWS].map(Shader::from))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, [module, soft]: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        super::expect_finite("the cascades' ends", &self.cascade_ends)?;
        let casting =
            || view.scene().lights().filter(|(_, light)| light.casts_shadow).map(|(_, light)| light.kind);
        let has_suns = view.is_compiled_for(Content::SunShadows, false);
        let has_lamps = view.is_compiled_for(Content::LampShadows, false);
        if !has_suns && !has_lamps {
            return Ok(());
        }
        let local_faces: usize = casting().filter(|_| has_lamps).map(tiles::face_count).sum();
        let (settings, eye) = (*view.settings(), view.camera().exact_position());
        let side =
            1 << settings.shadow_map_size.min(view.gpu().profile().max_texture_size()).max(256).ilog2();
        let side = if view.is_probe() || view.is_warm_up() { side.min(512) } else { side };

        let casters =
            view.local_lights().iter().take_while(|placed| has_lamps && placed.light.casts_shadow).count();
        if casters > MAX_LOCAL_LIGHTS {
            view.gpu().warn_once(format!("of the point and spot lights in view that cast shadows, only the {MAX_LOCAL_LIGHTS} most important have them"));
        }
        // The layers follow the scene too, so that a lamp that comes into view allocates nothing.
        let mut layers = local_faces
            .div_ceil(tiles::LARGEST_IN_LAYER)
            .min(settings.local_shadow_layers.max(1).into()) as u32;
        let (mut uniform, mut maps_by_layer) =
            (ShadowsUniform::new(side), Vec::from_iter((0..layers).map(|_| Vec::new())));
        let lamps = &view.local_lights()[..casters.min(MAX_LOCAL_LIGHTS)];
        for (index, faces) in tiles::share(lamps, view.camera(), side, layers)?.into_iter().enumerate() {
            uniform.set(FIRST_LOCAL_MAP + index * 6, &faces, lamps[index].light.size, eye);
            faces.into_iter().for_each(|face| maps_by_layer[face.layer as usize].push(face));
        }
        for (index, sun) in
            view.suns().iter().enumerate().filter(|(_, sun)| has_suns && sun.light.casts_shadow)
        {
            let cascades =
                cascades::fit(view, (settings.cascades, &self.cascade_ends), sun.direction, side, layers)?;
            uniform.set(index * 4, &cascades, sun.light.size, eye);
            layers += cascades.len() as u32;
            maps_by_layer.extend(cascades.into_iter().map(|cascade| vec![cascade]));
        }

        let array = view.kept(TextureDesc::d2_array(
            "shadow maps",
            TextureFormat::Depth32Float,
            side,
            side,
            if view.is_warm_up() { 1 } else { layers.max(1) },
        ))?;
        if view.is_warm_up() {
            warm_up(view, array.layer(0), has_suns, has_lamps)?;
        } else {
            maps_by_layer
                .iter()
                .filter(|maps| !maps.is_empty())
                .try_for_each(|maps| draw_layer(view, array.layer(maps[0].layer), maps))?;
        }
        if !view.is_written(array) {
            draw_layer(view, array.layer(0), &[])?;
        }
        let is_manual = view.gpu().needs_remedy(DriverFault::ComparisonSamplers);
        let comparison = SamplerDesc::LINEAR.compare(CompareFunction::GreaterEqual);
        let sampler = view.gpu().sampler(if is_manual { SamplerDesc::NEAREST } else { comparison })?;
        let provider = Provider::new(Term::Shadows, module.clone())
            .helper("provided_soft_shadows", soft.clone())
            .flag("glsl", view.gpu().capabilities().adapter.backend == Backend::Gl)
            .flag("manual_comparison", is_manual)
            .flag("narrow_pcf", !settings.wide_pcf)
            .flag("sized_lights", view.is_compiled_for(Content::SizedLights, false))
            .flag("sun_shadows", has_suns)
            .flag("local_shadows", has_lamps);
        let provider = provider
            .read("shadows", view.uniform(&uniform)?)
            .read("shadow_maps", array)
            .read("shadow_sampler", sampler);
        view.provide(provider);
        Ok(())
    }
}
