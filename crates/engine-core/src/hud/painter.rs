use std::cell::RefCell;

use egui::epaint::{ClippedPrimitive, Primitive, Vertex};
use engine_render::{Pass, Result, View};
use engine_resources::{
    BlendState, BufferUsages, Gpu, IndexFormat, PipelineDesc, VertexFormat, VertexLayout,
};

use super::images::{Images, Uploaded};

/// Draws egui's meshes.
#[derive(Default)]
pub(super) struct Painter {
    pub(super) images: Images,
    pub(super) primitives: Vec<ClippedPrimitive>,
    /// The size that they were laid out for.
    pub(super) points: egui::Vec2,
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
                && let Some(image) = uploaded.get(&mesh.texture_id)
                && left < right
                && top < bottom
            {
                let (first_vertex, first_index) = (vertices.len() as u32, indices.len() as u32);
                vertices.extend(
                    mesh.vertices.iter().map(|&vertex| Vertex { pos: in_pixels(vertex.pos), ..vertex }),
                );
                indices.extend(mesh.indices.iter().map(|index| first_vertex + index));
                draws.push((
                    image.clone(),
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
        let (desc, color) = (view.with_display(desc.clone()), view.color());
        view.render("HUD").target(color).record(move |draw| {
            if !draw.try_pipeline(&desc)? {
                return Ok(());
            }
            draw.pass().set_vertex_buffer(0, &vertices)?;
            draw.pass().set_index_buffer(&indices, IndexFormat::Uint32)?;
            draws.into_iter().try_for_each(|((texture, sampler, _), scissor, indices)| {
                draw.bind("image", &texture);
                draw.bind("image_sampler", sampler);
                draw.pass().set_scissor(scissor)?;
                Ok(draw.bound()?.draw_indexed(indices, 0, 0..1)?)
            })
        })
    }
}
