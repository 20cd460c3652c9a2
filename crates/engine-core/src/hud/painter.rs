use std::{cell::RefCell, collections::HashMap};

use egui::epaint::{ClippedPrimitive, Primitive, Vertex};
use engine_render::{Needs, Pass, Result, SceneTexture, View, passes::ToneCurve};
use engine_resources::{
    BlendState, BufferUsages, Gpu, IndexFormat, PipelineDesc, Resource, SamplerDesc, VertexFormat,
    VertexLayout,
};

use super::images::{Images, Uploaded};

/// A texture of the scene that the HUD shows as an image.
pub(super) struct SceneImage {
    pub(super) texture: engine_scene::TextureId,
    /// The exposure and the tone curve, if the texture holds HDR radiance.
    pub(super) tone: Option<(f32, ToneCurve)>,
}

/// The pipeline and the bindings that draw one of egui's meshes.
struct DrawState {
    desc: PipelineDesc,
    bindings: Vec<(&'static str, Resource)>,
}

/// Draws egui's meshes.
#[derive(Default)]
pub(super) struct Painter {
    pub(super) images: Images,
    pub(super) of_scene: HashMap<egui::TextureId, SceneImage>,
    pub(super) primitives: Vec<ClippedPrimitive>,
    /// The screen size, in egui's points, that the primitives were laid out for.
    pub(super) points: egui::Vec2,
}

impl Painter {
    /// The pipeline and bindings for an egui texture, or `None` if the texture was removed or is not uploaded
    /// yet.
    fn draw_state(
        &self,
        view: &mut View,
        desc: &PipelineDesc,
        uploaded: &Uploaded,
        id: egui::TextureId,
    ) -> Result<Option<DrawState>> {
        let desc = view.with_display(desc.clone());
        if let Some((texture, sampler, _)) = uploaded.get(&id) {
            return Ok(Some(DrawState {
                desc,
                bindings: vec![("image", texture.into()), ("image_sampler", sampler.into())],
            }));
        }
        let Some(SceneImage { texture, tone }) = self.of_scene.get(&id) else { return Ok(None) };
        let Ok(Some(SceneTexture { texture, is_premultiplied, .. })) = view.sampled_texture(*texture) else {
            return Ok(None);
        };
        let (exposure, curve) = tone.unwrap_or((1.0, ToneCurve::None));
        let bindings = vec![
            ("image", texture.into()),
            ("image_sampler", view.gpu().sampler(SamplerDesc::LINEAR)?.into()),
            ("light", view.uniform(&[exposure, f32::from(is_premultiplied || tone.is_some())])?),
        ];
        Ok(Some(DrawState {
            desc: curve.specialize(desc.flag("of_scene", true), false, view.display_format()),
            bindings,
        }))
    }
}

impl Pass for Painter {
    type State = (PipelineDesc, RefCell<Uploaded>);

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        let vertex = VertexLayout::per_vertex()
            .attribute(0, VertexFormat::Float32x2)
            .attribute(1, VertexFormat::Float32x2)
            .attribute(2, VertexFormat::Unorm8x4);
        let desc = PipelineDesc::new(engine_shaders::HUD)
            .vertex_buffer(vertex)
            .blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        Ok((desc, RefCell::default()))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, (desc, uploaded): &'f Self::State, view: &mut View<'f>) -> Result<()> {
        let (uploaded, size) = (&mut *uploaded.borrow_mut(), view.camera().size);
        self.images.upload(view.gpu(), uploaded)?;
        let scale = egui::vec2(size[0] as f32, size[1] as f32) / self.points;
        let in_pixels = |point: egui::Pos2| (point.to_vec2() * scale).to_pos2();
        let (mut vertices, mut indices, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        for ClippedPrimitive { clip_rect, primitive } in &self.primitives {
            let [[left, top], [right, bottom]] = [clip_rect.min, clip_rect.max]
                .map(|corner| [0, 1].map(|axis| (in_pixels(corner)[axis].round() as u32).min(size[axis])));
            if let Primitive::Mesh(mesh) = primitive
                && let Some(draw_state) = self.draw_state(view, desc, uploaded, mesh.texture_id)?
                && left < right
                && top < bottom
            {
                let (first_vertex, first_index) = (vertices.len() as u32, indices.len() as u32);
                vertices.extend(
                    mesh.vertices.iter().map(|&vertex| Vertex { pos: in_pixels(vertex.pos), ..vertex }),
                );
                indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
                draws.push((
                    draw_state,
                    [left, top, right - left, bottom - top],
                    first_index..indices.len() as u32,
                ));
            }
        }
        if indices.is_empty() {
            return Ok(());
        }
        let (vertices, indices) =
            (view.buffer(BufferUsages::VERTEX, &vertices)?, view.buffer(BufferUsages::INDEX, &indices)?);
        let color = view.color();
        view.render("HUD").target(color).record(move |draw| {
            draw.pass().set_vertex_buffer(0, &vertices)?;
            draw.pass().set_index_buffer(&indices, IndexFormat::Uint32)?;
            for run in draws.chunk_by(|(a, ..), (b, ..)| a.desc == b.desc) {
                if !draw.try_pipeline(&run[0].0.desc)? {
                    continue;
                }
                for (DrawState { bindings, .. }, scissor, indices) in run {
                    bindings.iter().for_each(|(name, resource)| draw.bind(name, resource.clone()));
                    draw.pass().set_scissor(*scissor)?;
                    draw.bound()?.draw_indexed(indices.clone(), 0, 0..1)?;
                }
            }
            Ok(())
        })
    }
}
