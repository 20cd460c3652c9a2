use engine_compat::{Level, format_name};
use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::{Texture, TextureDesc, dimension_name};
use crate::{
    Attachment, ColorTarget, Encoder, Gpu, PipelineDesc, RenderTargets, SamplerDesc, TargetFormats,
    TextureView,
    error::{Result, ensure},
};

fn texel_reader(
    shader: PipelineDesc,
    dimension: TextureViewDimension,
    format: TextureFormat,
) -> PipelineDesc {
    shader
        .flag("cube", dimension == TextureViewDimension::Cube)
        .flag("layered", dimension == TextureViewDimension::D2Array)
        .flag("volume", dimension == TextureViewDimension::D3)
        .flag("depth", format.has_depth_aspect())
        .unfiltered("source")
}

fn cut_out() -> PipelineDesc {
    PipelineDesc::new(engine_shaders::MIP).flag("cut_out", true)
}

impl Gpu {
    /// Compiles the pipelines that [`Encoder::generate_mips`] needs for a dimension and a format.
    #[doc(hidden)]
    pub fn prepare_mips(&self, dimension: TextureViewDimension, format: TextureFormat) -> Result<()> {
        let prepare = |shader, target| {
            self.pipeline(&texel_reader(PipelineDesc::new(shader), dimension, format))?
                .prepare(self, &TargetFormats::new([target], None))
        };
        let widened = if self.loses_mips(dimension) {
            prepare(engine_shaders::READBACK, TextureFormat::Rgba8Unorm)
        } else {
            Ok(())
        };
        prepare(engine_shaders::MIP, format).and(widened)
    }

    /// Compiles the pipelines that [`Encoder::generate_cut_out_mips`] needs.
    #[doc(hidden)]
    pub fn prepare_cut_out_mips(&self, format: TextureFormat) -> Result<()> {
        let first = self
            .pipeline(&texel_reader(cut_out(), TextureViewDimension::D2, format))?
            .prepare(self, &TargetFormats::new([format], None));
        self.prepare_mips(TextureViewDimension::D2, format).and(first)
    }

    fn loses_mips(&self, dimension: TextureViewDimension) -> bool {
        dimension == TextureViewDimension::Cube && self.profile().level == Level::Fallback
    }
}

impl Encoder {
    /// Fills every mip after the first, for a 2d, 2d-array or cube texture that can be drawn to.
    ///
    /// Each texel is the mean of the area that it covers, in linear light for sRGB formats. An odd size
    /// loses no row or column.
    pub fn generate_mips(&mut self, texture: &Texture) -> Result<()> {
        self.generate_mips_from(texture, 1)
    }

    /// Generates mips for an alpha-tested 2d texture with premultiplied alpha. A mip's alpha is coverage: the
    /// share of base-level texels whose alpha reaches `cutoff`.
    #[doc(hidden)]
    pub fn generate_cut_out_mips(&mut self, texture: &Texture, cutoff: u8) -> Result<()> {
        self.draw_texels("mips", cut_out(), &texture.mip(0)?, cutoff.into(), texture.attachment(0, 1)?)?;
        self.generate_mips_from(texture, 2)
    }

    fn generate_mips_from(&mut self, texture: &Texture, first: u32) -> Result<()> {
        let is_float =
            matches!(texture.format().sample_type(None, None), Some(TextureSampleType::Float { .. }));
        ensure!(
            is_float,
            texture,
            "is {}, which cannot be averaged into mips",
            format_name(texture.format())
        );
        ensure!(
            !texture.desc().is_3d(),
            texture,
            "is 3d; mips are made only for 2d, 2d-array and cube textures"
        );
        for mip in first..texture.mips() {
            let source = texture.mip(mip - 1)?;
            for layer in 0..texture.layers() {
                self.draw_texels(
                    "mips",
                    PipelineDesc::new(engine_shaders::MIP),
                    &source,
                    layer,
                    texture.attachment(layer, mip)?,
                )?;
            }
        }
        self.widen_to_all_mips(texture)
    }

    /// Binds all of a cube's mips once more, to reset its mip range. GL 3.3 keeps the mip range of a
    /// texture's last binding, and NVIDIA's driver loses the texels of a cube that is then drawn to below
    /// that range.
    pub(super) fn widen_to_all_mips(&mut self, texture: &Texture) -> Result<()> {
        if texture.mips() == 1 || !self.gpu().loses_mips(texture.dimension()) {
            return Ok(());
        }
        let unused = self.gpu().texture(&TextureDesc::d2("unused", TextureFormat::Rgba8Unorm, 1, 1))?;
        self.draw_texels(
            "mips",
            PipelineDesc::new(engine_shaders::READBACK),
            &texture.whole(),
            0,
            (&unused).into(),
        )
    }

    /// Runs a shader that reads one layer through `engine::texel`. Compat binds every layer, so the layer to
    /// read is passed as the instance index.
    pub(super) fn draw_texels(
        &mut self,
        label: &str,
        shader: PipelineDesc,
        source: &TextureView,
        layer: u32,
        target: Attachment,
    ) -> Result<()> {
        use TextureViewDimension::{Cube, D2, D2Array, D3};
        let (gpu, texture) = (self.gpu().clone(), &source.texture);
        let dimension = texture.dimension();
        ensure!(
            matches!(dimension, D2 | D2Array | Cube | D3),
            texture,
            "is {}, which cannot be drawn into another texture",
            dimension_name(dimension)
        );
        let pipeline = gpu.pipeline(&texel_reader(shader, dimension, texture.format()))?;
        let bindings = [("source", source.into()), ("nearest", gpu.sampler(SamplerDesc::NEAREST)?.into())];
        let group = gpu.bind_group(pipeline.layout(), 0, &bindings)?;
        self.render(&RenderTargets::new(label).color(ColorTarget::clear(target, [0.0; 4])), |pass| {
            pass.set_pipeline(&pipeline)?;
            pass.set_bind_group(&group)?;
            pass.draw(0..3, layer..layer + 1)
        })
    }
}
