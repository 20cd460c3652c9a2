use engine_render::{Needs, Output, Pass, Result, View};
use engine_resources::{
    BlendState, CompareFunction, DepthState, Gpu, PipelineDesc, TextureDesc, TextureFormat,
};
use engine_scene::Layers;
use glam::Vec4;

use crate::ensure;

/// A selection outline around the nodes of some layers. Add it to [`Stage::Forward`](engine_render::Stage::Forward),
/// once for each colour. The pass costs nothing while none of those nodes is in view.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Outline {
    /// The layers whose nodes are outlined.
    pub layers: Layers,
    /// The outline's colour and alpha, which lighting and exposure do not affect.
    pub color: Vec4,
    /// The outline's width, in pixels of the view, up to 16.
    pub width: f32,
    /// Whether occluded parts are outlined too.
    pub is_on_top: bool,
}

setters!(Outline: color: Vec4, width: f32);

impl Outline {
    /// A white outline, 2 pixels wide.
    pub fn new(layers: Layers) -> Self {
        Self { layers, color: Vec4::ONE, width: 2.0, is_on_top: false }
    }

    /// Makes the outline show through occluders.
    pub fn on_top(self) -> Self {
        Self { is_on_top: true, ..self }
    }
}

impl Pass for Outline {
    type State = [PipelineDesc; 3];

    fn create(&self, _gpu: &Gpu) -> Result<Self::State> {
        // The depth bias lets a surface pass against its own depth, which another shader has computed.
        let mask = PipelineDesc::new(embedded!("outline_mask"))
            .depth(DepthState::test(CompareFunction::GreaterEqual).bias(8, 0.02));
        let rows = PipelineDesc::new(embedded!("outline"));
        Ok([mask, rows.clone(), rows.flag("line", true).blend(BlendState::PREMULTIPLIED_ALPHA_BLENDING)])
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING
    }

    fn plan<'f>(&'f self, [shape, rows, line]: &'f Self::State, view: &mut View<'f>) -> Result<()> {
        ensure((0.0..=16.0).contains(&self.width), "an outline's width must be from 0 to 16 pixels")?;
        ensure(self.color.is_finite(), "an outline's colour must be finite")?;
        // A warm-up takes every layer, since any node may be selected later.
        let layers = if view.is_warm_up() {
            Layers::ALL
        } else {
            Layers(self.layers.0 & view.camera().camera.layers.0)
        };
        let selected = view.visible_in(layers)?;
        if view.is_probe() || (selected.opaque.is_empty() && selected.sorted.is_empty()) {
            return Ok(());
        }
        let ([width, height], is_multisampled) = (view.camera().size, view.output() == Output::Multisampled);
        let desc = TextureDesc::d2("outline mask", TextureFormat::R8Unorm, width, height);
        let (mut mask, depth) =
            (view.transient_from(desc.samples(if is_multisampled { 4 } else { 1 })), view.depth());
        let shape = if self.is_on_top { shape.clone().depth(DepthState::ignore()) } else { shape.clone() };
        let step = view.render("outline mask").target(mask).depth(depth);
        step.record(move |draw| {
            [selected.opaque, selected.sorted].iter().try_for_each(|list| draw.shapes(list, &shape))
        })?;
        if is_multisampled {
            mask = view.resolve(mask)?;
        }
        let (distances, settings) = (
            view.transient("outline gaps", TextureFormat::R8Unorm),
            view.uniform(&[self.color, Vec4::splat(self.width)])?,
        );
        view.render("outline rows")
            .read("source", mask)
            .read("outline", settings.clone())
            .target(distances)
            .fullscreen(rows.clone())?;
        let (line, color) = (view.with_output(line.clone()), view.color());
        view.render("outline")
            .read("source", distances)
            .read("outline", settings)
            .target(color)
            .fullscreen(line)
    }
}
