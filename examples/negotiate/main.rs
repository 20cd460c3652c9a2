//! Required and preferred needs, a pass that follows what was granted, and the message when needs are not met.
//!
//! Try it with `ENGINE_DEVICE=floor` or `ENGINE_DEVICE=no-shader-f16`.

use engine_core::{
    device::negotiate,
    gpu::{Buffer, BufferUsages},
    prelude::*,
};

/// Fills the picture with a gradient, in `f16` where that was granted.
struct Gradient;

impl Pass for Gradient {
    type State = (Pipeline, Buffer);

    fn create(&self, gpu: &Gpu) -> Result<Self::State, RenderError> {
        let pipeline = gpu.pipeline(&PipelineDesc::new(shader!("gradient.wesl")))?;
        // The same numbers take 16 bytes in the f16 variant, and 32 in the other.
        let colors = pipeline.layout().pack("colors", &[0.05, 0.2, 0.9, 1.0, 1.0, 0.4, 0.1, 1.0])?;
        println!("the gradient's colours take {} bytes", colors.len());
        Ok((pipeline, gpu.buffer_with("colors", BufferUsages::UNIFORM, &colors)?))
    }

    fn needs(&self, _: &Self::State) -> Needs {
        Needs::NOTHING.hdr_color()
    }

    fn plan<'f>(
        &'f self,
        (pipeline, colors): &'f Self::State,
        view: &mut View<'f>,
    ) -> Result<(), RenderError> {
        let color = view.color();
        view.render("gradient").read("colors", colors).target(color).record(|draw| draw.fullscreen(pipeline))
    }
}

fn main() -> anyhow::Result<()> {
    let needs = Requirements::default()
        .require_limit(Limit::TextureDimension2d, 2048)
        .prefer_limit(Limit::TextureDimension2d, 8192)
        .prefer_feature(Feature::ShaderF16);
    run(Config::default().requirements(needs).title("negotiate"), async |engine| {
        let too_much = Requirements::default()
            .require_limit(Limit::ColorAttachments, 64)
            .require_limit(Limit::TextureDimension2d, 1 << 20);
        if let Err(error) = negotiate(&too_much).await {
            println!("asking too much: {error}");
        }

        let granted = engine.gpu().capabilities();
        println!("{} at the {} level", granted.adapter, granted.level());
        println!("textures up to {}, f16: {}", granted.profile.max_texture_size(), granted.has_f16());
        engine.scene_mut().add(Node::camera(Camera::perspective(1.0, 0.1)))?;
        engine.add_pass(Stage::Sky, Gradient)?;
        Ok(|_: &mut Engine, _: &Tick| Ok(()))
    })
}
