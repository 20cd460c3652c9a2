use engine_compat::{Level, Rule, format_name};
use wgpu::{TextureFormat, TextureUsages, TextureViewDimension};

use crate::{
    BufferSlice, Encoder, Region, TextureDesc,
    error::{Result, ensure},
    texture::is_read_everywhere,
};

impl Encoder {
    /// Copies bytes between two buffer slices of the same size.
    pub fn copy_buffer(&mut self, from: impl Into<BufferSlice>, to: impl Into<BufferSlice>) -> Result<()> {
        let (from, to) = (from.into(), to.into());
        ensure!(
            from.size() == to.size(),
            to.buffer,
            "takes {} bytes, and the source has {}",
            to.size(),
            from.size()
        );
        let is_index = |slice: &BufferSlice| slice.buffer.expect_usage(wgpu::BufferUsages::INDEX).is_ok();
        if is_index(&from) != is_index(&to) {
            let problem = format!("is copied to {}, and only one of them holds indices", to.buffer);
            self.gpu.profile().forbid(Rule::IndexBufferUsage, &from.buffer, problem)?;
        }
        self.raw.copy_buffer_to_buffer(
            &from.buffer.0.raw,
            from.bytes.start,
            &to.buffer.0.raw,
            to.bytes.start,
            from.size(),
        );
        to.mark_changed();
        Ok(())
    }

    /// Copies texels between two regions of the same size and format.
    pub fn copy_texture(&mut self, from: &Region, to: &Region) -> Result<()> {
        self.check_copy(from, "is the source of a texture copy")?;
        self.check_copy(to, "is the destination of a texture copy")?;
        self.check_source(from)?;
        to.check(TextureUsages::COPY_DST)?;
        ensure!(
            from.size() == to.size(),
            to.texture,
            "takes {:?} texels, and the source has {:?}",
            to.size(),
            from.size()
        );
        if from.texture.format() != to.texture.format() {
            let problem = format!(
                "is {}, and is copied to {}",
                format_name(from.texture.format()),
                format_name(to.texture.format())
            );
            self.gpu.profile().forbid(Rule::ViewFormat, &from.texture, problem)?;
        }
        // GL copies one layer at a time.
        for (from, to) in from.layers().zip(to.layers()) {
            self.raw.copy_texture_to_texture(from.raw(), to.raw(), from.extent());
        }
        Ok(())
    }

    /// Copies texels to a buffer. Each row starts at a multiple of 256 bytes.
    pub fn copy_texture_to_buffer(&mut self, from: &Region, to: impl Into<BufferSlice>) -> Result<()> {
        let to = to.into();
        self.check_copy_to_buffer(from)?;
        if !is_read_everywhere(from.texture.format()) {
            let problem = format!("is {}, and is copied to a buffer", format_name(from.texture.format()));
            self.gpu.advise(self.gpu.profile().forbid(Rule::GlReadbackFormat, &from.texture, problem));
        }
        for (layer, texels) in padded_layers(from, &to)? {
            self.copy_layer_to_buffer(&layer, texels)?;
        }
        to.mark_changed();
        Ok(())
    }

    /// Copies texels from a buffer. Each row starts at a multiple of 256 bytes.
    pub fn copy_buffer_to_texture(&mut self, from: impl Into<BufferSlice>, to: &Region) -> Result<()> {
        let from = from.into();
        if to.texture.format().is_compressed() {
            let problem =
                format!("is {}, and is filled from {}", format_name(to.texture.format()), from.buffer);
            self.gpu.profile().forbid(Rule::GlCompressedFromBuffer, &to.texture, problem)?;
        }
        if to.texture.format() == TextureFormat::Bgra8Unorm {
            let problem = format!("is bgra8unorm, and is filled from {}", from.buffer);
            self.gpu.advise(self.gpu.profile().forbid(Rule::GlBgraFromBuffer, &to.texture, problem));
        }
        to.check(TextureUsages::COPY_DST)?;
        for (layer, texels) in padded_layers(to, &from)? {
            self.raw.copy_buffer_to_texture(texels, layer.raw(), layer.extent());
        }
        Ok(())
    }

    pub(crate) fn copy_layer_to_buffer(
        &mut self,
        layer: &Region,
        to: wgpu::TexelCopyBufferInfo,
    ) -> Result<()> {
        let (desc, [width, height, _]) = (layer.texture.desc(), layer.size());
        let mut layer = layer.clone();
        if desc.is_3d() && self.gpu.profile().level < Level::Core {
            // wgpu's GL backend copies only the first slice of a 3d texture to a buffer.
            let slice = self.gpu.texture(&TextureDesc::d2("slice", desc.format, width, height))?.region();
            self.copy_texture(&std::mem::replace(&mut layer, slice.clone()), &slice)?;
        }
        self.raw.copy_texture_to_buffer(layer.raw(), to, layer.extent());
        Ok(())
    }

    pub(crate) fn check_copy_to_buffer(&self, from: &Region) -> Result<()> {
        self.check_copy(from, "is copied to a buffer")?;
        if from.texture.dimension() == TextureViewDimension::Cube {
            self.gpu.profile().forbid(
                Rule::GlCubeCopy,
                &from.texture,
                "is a cube, and is copied to a buffer",
            )?;
        }
        self.check_source(from)
    }

    /// Checks a copy's source, which must be renderable: GL copies from a texture by attaching it to a
    /// framebuffer.
    fn check_source(&self, from: &Region) -> Result<()> {
        let (texture, profile) = (&from.texture, self.gpu.profile());
        if !texture.desc().is_renderable(profile) {
            let problem = format!("is {}, and is the source of a copy", format_name(texture.format()));
            profile.forbid(Rule::GlUnrenderableCopy, texture, problem)?;
        }
        from.check(TextureUsages::COPY_SRC)
    }

    fn check_copy(&self, region: &Region, action: &str) -> Result<()> {
        let (texture, format) = (&region.texture, region.texture.format());
        let samples = texture.desc().samples;
        let (rule, kind) = match () {
            () if samples > 1 => (Rule::MultisampledCopy, format!("has {samples} samples")),
            () if format.is_compressed() => (Rule::CompressedCopy, format!("is {}", format_name(format))),
            () if format.is_depth_stencil_format() => {
                (Rule::GlDepthCopy, format!("is {}", format_name(format)))
            }
            () => return Ok(()),
        };
        Ok(self.gpu.profile().forbid(rule, texture, format_args!("{kind}, and {action}"))?)
    }
}

fn padded_layers<'b>(
    region: &Region,
    slice: &'b BufferSlice,
) -> Result<Vec<(Region, wgpu::TexelCopyBufferInfo<'b>)>> {
    let (row_bytes, rows) = region.packed_rows()?;
    let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let layer_bytes = u64::from(pitch) * u64::from(rows);
    let needed = layer_bytes * u64::from(region.size()[2]) - u64::from(pitch - row_bytes);
    ensure!(
        slice.size() >= needed,
        slice.buffer,
        "gives {} bytes to a copy that needs {needed}",
        slice.size()
    );
    let offsets = (slice.bytes.start..).step_by(layer_bytes as usize);
    let layouts = offsets.map(|offset| wgpu::TexelCopyBufferLayout {
        offset,
        bytes_per_row: Some(pitch),
        rows_per_image: Some(rows),
    });
    Ok(region
        .layers()
        .zip(layouts.map(|layout| wgpu::TexelCopyBufferInfo { buffer: &slice.buffer.0.raw, layout }))
        .collect())
}
