//! One depth array for all shadows: a layer for each cascade, and tiles of further layers for point and spot lights.

mod cascades;
mod tiles;

use std::{cell::Cell, ops::Range};

use bytemuck::{Pod, Zeroable};
use engine_resources::{
    CompareFunction, DepthState, Gpu, PipelineDesc, SamplerDesc, TextureDesc, TextureFormat,
};
use engine_scene::{LightKind, ViewCamera};
use glam::{Mat4, Vec4};

use crate::{Pass, Result, View};

/// With 4 maps for each of 4 suns and 6 for each of these, the uniform fits compat's 16 KiB.
const MAX_LOCAL_LIGHTS: usize = 24;
const FIRST_LOCAL_MAP: usize = 16;

/// The filter reaches this many texels, so a surface is pushed back by what it recedes over as many.
const FILTER_REACH: f32 = 2.5;

/// Draws the shadow maps of the lights that cast shadows, and adds them to the lighting.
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

/// One shadow map while it is planned.
struct Map {
    camera: ViewCamera,
    layer: u32,
    corner: [u32; 2],
    /// The distances from the view's camera over which a cascade fades.
    fade: [f32; 2],
    reach: Reach,
}

/// Where a map's shadows matter.
enum Reach {
    /// Up to a distance from the light.
    Range(f32),
    /// Between distances from the view's camera, and as far around as the filter reads.
    Slice { distances: Range<f32>, margin: f32 },
}

/// `ShadowMap` in `modules/shadows.wesl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapRecord {
    world_to_clip: Mat4,
    tile: Vec4,
    texel: f32,
    fade: [f32; 2],
    count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShadowsUniform {
    maps: [MapRecord; FIRST_LOCAL_MAP + 6 * MAX_LOCAL_LIGHTS],
}

impl ShadowsUniform {
    fn set(&mut self, first: usize, maps: &[Map], layer_side: u32) {
        for (record, Map { camera, layer, corner, fade, .. }) in self.maps[first..].iter_mut().zip(maps) {
            let (side, count) = (camera.size[0] as f32, maps.len() as u32);
            let tile = (Vec4::new(corner[0] as f32, corner[1] as f32, side, 0.0) / layer_side as f32)
                .with_w(*layer as f32);
            *record = MapRecord {
                world_to_clip: camera.world_to_clip(),
                tile,
                texel: 2.0 / camera.view_to_clip.y_axis.y / side,
                fade: *fade,
                count,
            };
        }
    }
}

impl Pass for Shadows {
    /// And whether it has warned of too many lights.
    type State = (PipelineDesc, Cell<bool>);

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        Ok((
            PipelineDesc::new(engine_shaders::SHADOWS)
                .depth(DepthState::test_and_write(CompareFunction::Greater).bias(-2, -FILTER_REACH)),
            Cell::new(false),
        ))
    }

    fn plan<'f>(&'f self, (desc, has_warned): &'f Self::State, view: &mut View<'f>) -> Result<()> {
        super::expect_finite("the cascades' ends", &self.cascade_ends)?;
        // The flags follow the scene and not what is in view, so that turning compiles no shader.
        let casts = |is_sun| {
            view.scene()
                .lights()
                .any(|(_, light)| light.casts_shadow && (light.kind == LightKind::Directional) == is_sun)
        };
        let flags = [("sun_shadows", casts(true)), ("local_shadows", casts(false))];
        if flags.iter().all(|&(_, is_on)| !is_on) {
            return Ok(());
        }
        let side = 1 << self.map_size.min(view.gpu().profile().max_texture_size()).max(256).ilog2();
        let side = if view.is_probe() { side.min(512) } else { side };
        let (mut uniform, mut maps) = (ShadowsUniform::zeroed(), Vec::new());
        for (index, sun) in view.suns().iter().enumerate().filter(|(_, sun)| sun.light.casts_shadow) {
            let cascades = cascades::fit(self, view, sun.direction, side, maps.len() as u32)?;
            uniform.set(index * 4, &cascades, side);
            maps.extend(cascades);
        }
        let casters = view.local_lights().iter().take_while(|placed| placed.light.casts_shadow).count();
        if casters > MAX_LOCAL_LIGHTS && !has_warned.replace(true) {
            log::warn!(
                "{casters} point and spot lights in view cast shadows; only the {MAX_LOCAL_LIGHTS} most important have them"
            );
        }
        let layers = maps.len() as u32..maps.len() as u32 + u32::from(self.local_layers.max(1));
        for (index, faces) in
            tiles::share(&view.local_lights()[..casters.min(MAX_LOCAL_LIGHTS)], view.camera(), side, layers)?
                .into_iter()
                .enumerate()
        {
            uniform.set(FIRST_LOCAL_MAP + index * 6, &faces, side);
            maps.extend(faces);
        }

        let layers = maps.iter().map(|map| map.layer + 1).max().unwrap_or(1);
        let array = view.transient_from(TextureDesc::d2_array(
            "shadow maps",
            TextureFormat::Depth32Float,
            side,
            side,
            layers,
        ));
        for layer in 0..layers {
            let prepare = |map: &Map| {
                Ok((
                    [map.corner[0], map.corner[1], map.camera.size[0], map.camera.size[1]],
                    view.camera_uniform(&map.camera)?,
                    match &map.reach {
                        Reach::Range(range) => view.casters_for(&map.camera, *range)?,
                        Reach::Slice { distances, margin } => {
                            view.casters_into(&map.camera, distances.clone(), *margin)?
                        }
                    },
                ))
            };
            let tiles =
                maps.iter().filter(|map| map.layer == layer).map(prepare).collect::<Result<Vec<_>>>()?;
            view.render("shadows").depth(array.layer(layer)).record(move |draw| {
                tiles.into_iter().try_for_each(|(rect, camera, casters)| {
                    draw.pass().set_viewport(rect)?;
                    draw.bind("camera", camera);
                    draw.shapes(&casters, desc)
                })
            })?;
        }
        let sampler = view.gpu().sampler(SamplerDesc::LINEAR.compare(CompareFunction::GreaterEqual))?;
        let inputs = [
            ("shadows", view.uniform(&uniform)?.into()),
            ("shadow_maps", array.into()),
            ("shadow_sampler", sampler.into()),
        ];
        flags
            .into_iter()
            .filter(|&(_, is_on)| is_on)
            .for_each(|(flag, _)| view.add_lighting(flag, inputs.clone()));
        Ok(())
    }
}

#[cfg(test)]
crate::shader_layout::layout_test!(ShadowsUniform, "shadows": maps);
