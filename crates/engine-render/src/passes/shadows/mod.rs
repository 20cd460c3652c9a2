//! One depth array for all shadows: tiles of some layers for point and spot lights, and then a layer for each cascade.

mod cascades;
mod map;
mod redraw;
mod tiles;

use bytemuck::Zeroable;
use engine_resources::{CompareFunction, Gpu, SamplerDesc, Shader, TextureDesc, TextureFormat};
use map::{FIRST_LOCAL_MAP, MAX_LOCAL_LIGHTS, ShadowsUniform};
use redraw::{draw_layer, warm_up};

use crate::{Content, Needs, Pass, Provider, Quality, Result, Settings, Term, View, order::sort_by_rank};

/// Draws the shadow maps of the lights that cast shadows, and provides them to the lighting. A map is kept for as
/// long as it does not move, and is drawn again only where casters do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shadows {
    /// The side of a cascade, and of each layer that point and spot lights share. It is rounded down to a power of
    /// two within the texture limit.
    pub map_size: u32,
    /// The most cascades for each directional light, from 1 to 4.
    pub cascades: u8,
    /// The distances from the camera at which the cascades end. If it is empty, they are fitted to what is in view.
    pub cascade_ends: Vec<f32>,
    /// The layers that point and spot lights share. When they are full, the least important lights get smaller tiles.
    pub local_layers: u8,
}

impl Default for Shadows {
    fn default() -> Self {
        Self { map_size: 2048, cascades: 4, cascade_ends: Vec::new(), local_layers: 2 }
    }
}

impl Shadows {
    pub(crate) fn with(&self, settings: &Settings) -> Self {
        Self {
            map_size: settings.shadow_map_size.unwrap_or(self.map_size),
            cascades: settings.cascades.unwrap_or(self.cascades),
            local_layers: settings.local_shadow_layers.unwrap_or(self.local_layers),
            cascade_ends: self.cascade_ends.clone(),
        }
    }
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
        let (settings, eye) = (self.with(view.settings()), view.camera().exact_position());
        let side = 1 << settings.map_size.min(view.gpu().profile().max_texture_size()).max(256).ilog2();
        let side = if view.is_probe() || view.is_warm_up() { side.min(512) } else { side };

        let casters =
            view.local_lights().iter().take_while(|placed| has_lamps && placed.light.casts_shadow).count();
        if casters > MAX_LOCAL_LIGHTS {
            view.gpu().warn_once(format!("of the point and spot lights in view that cast shadows, only the {MAX_LOCAL_LIGHTS} most important have them"));
        }
        // The layers follow the scene too, so that a lamp that comes into view allocates nothing.
        let mut layers =
            local_faces.div_ceil(tiles::LARGEST_IN_LAYER).min(settings.local_layers.max(1).into()) as u32;
        let (mut uniform, mut maps) = (ShadowsUniform::zeroed(), Vec::new());
        let lamps = &view.local_lights()[..casters.min(MAX_LOCAL_LIGHTS)];
        for (index, faces) in tiles::share(lamps, view.camera(), side, layers)?.into_iter().enumerate() {
            uniform.set(FIRST_LOCAL_MAP + index * 6, (&faces, lamps[index].light.size), side, eye);
            maps.extend(faces);
        }
        for (index, sun) in
            view.suns().iter().enumerate().filter(|(_, sun)| has_suns && sun.light.casts_shadow)
        {
            let cascades =
                cascades::fit(view, (settings.cascades, &self.cascade_ends), sun.direction, side, layers)?;
            uniform.set(index * 4, (&cascades, sun.light.size), side, eye);
            layers += cascades.len() as u32;
            maps.extend(cascades);
        }

        let array = view.kept(TextureDesc::d2_array(
            "shadow maps",
            TextureFormat::Depth32Float,
            side,
            side,
            if view.is_warm_up() { 1 } else { layers.max(1) },
        ))?;
        sort_by_rank(&mut maps, |map| map.layer.into());
        if view.is_warm_up() {
            warm_up(view, array.layer(0))?;
        } else {
            maps.chunk_by(|a, b| a.layer == b.layer)
                .try_for_each(|maps| draw_layer(view, array.layer(maps[0].layer), maps))?;
        }
        if !view.is_written(array) {
            draw_layer(view, array.layer(0), &[])?;
        }
        let sampler = view.gpu().sampler(SamplerDesc::LINEAR.compare(CompareFunction::GreaterEqual))?;
        let is_soft = view.settings().wide_pcf.unwrap_or(view.settings().quality > Some(Quality::Low));
        let provider = Provider::new(Term::Shadows, module.clone())
            .helper("provided_soft_shadows", soft.clone())
            .flag("narrow_pcf", !is_soft)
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
