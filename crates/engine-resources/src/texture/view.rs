use std::ops::Range;

use engine_compat::{Feature, Rule, format_name};
use wgpu::{
    ComponentSwizzle, TextureAspect, TextureComponentSwizzle, TextureFormat, TextureUsages,
    TextureViewDimension,
};

use super::{Texture, dimension_name};
use crate::error::{Result, ensure};

/// How a [`TextureView`] differs from the whole texture. Below core, only the mips, the aspect and the
/// swizzle may differ.
#[derive(Clone, Debug, Default)]
pub struct ViewDesc {
    dimension: Option<TextureViewDimension>,
    format: Option<TextureFormat>,
    layers: Option<Range<u32>>,
    mips: Option<Range<u32>>,
    aspect: TextureAspect,
    swizzle: TextureComponentSwizzle,
}

#[allow(missing_docs, reason = "the names say it")]
impl ViewDesc {
    pub fn dimension(self, dimension: TextureViewDimension) -> Self {
        Self { dimension: Some(dimension), ..self }
    }

    pub fn format(self, format: TextureFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    pub fn layers(self, layers: Range<u32>) -> Self {
        Self { layers: Some(layers), ..self }
    }

    pub fn mips(self, mips: Range<u32>) -> Self {
        Self { mips: Some(mips), ..self }
    }

    pub fn aspect(self, aspect: TextureAspect) -> Self {
        Self { aspect, ..self }
    }

    pub fn swizzle(self, [r, g, b, a]: [ComponentSwizzle; 4]) -> Self {
        Self { swizzle: TextureComponentSwizzle { r, g, b, a }, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subresources {
    pub(crate) dimension: TextureViewDimension,
    format: Option<TextureFormat>,
    pub(crate) layers: Range<u32>,
    pub(crate) mips: Range<u32>,
    pub(crate) aspect: TextureAspect,
    pub(crate) swizzle: TextureComponentSwizzle,
    usage: Option<TextureUsages>,
}

/// A part of a texture for shaders to bind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextureView {
    pub(crate) texture: Texture,
    pub(crate) part: Subresources,
}

/// A render attachment: one layer of one mip, to draw to. The texture's binding dimension does not restrict
/// attachments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub(crate) texture: Texture,
    pub(crate) layer: u32,
    pub(crate) mip: u32,
}

impl Texture {
    /// A view of all layers and mips. For a depth-stencil texture, the view has only the depth aspect.
    pub fn whole(&self) -> TextureView {
        let has_two_aspects = self.format().is_combined_depth_stencil_format();
        let part = Subresources {
            dimension: self.dimension(),
            format: None,
            layers: 0..self.layers(),
            mips: 0..self.mips(),
            aspect: if has_two_aspects { TextureAspect::DepthOnly } else { TextureAspect::All },
            swizzle: TextureComponentSwizzle::default(),
            usage: None,
        };
        TextureView { texture: self.clone(), part }
    }

    /// A view of all layers of one mip.
    pub fn mip(&self, mip: u32) -> Result<TextureView> {
        self.view(&ViewDesc::default().mips(mip..mip.saturating_add(1)))
    }

    /// A view of the part of the texture that `desc` selects.
    pub fn view(&self, desc: &ViewDesc) -> Result<TextureView> {
        let (profile, whole) = (&self.0.profile, self.whole().part);
        let is_whole_aspect =
            desc.aspect == TextureAspect::All || !self.format().is_combined_depth_stencil_format();
        let part = Subresources {
            dimension: desc.dimension.unwrap_or(whole.dimension),
            format: desc.format.filter(|&format| format != self.format()),
            layers: desc.layers.clone().unwrap_or(whole.layers.clone()),
            mips: desc.mips.clone().unwrap_or(whole.mips),
            aspect: if is_whole_aspect { whole.aspect } else { desc.aspect },
            swizzle: desc.swizzle,
            usage: None,
        };
        let (layers, mips) = (&part.layers, &part.mips);
        ensure!(
            !mips.is_empty() && mips.end <= self.mips(),
            self,
            "has {} mips, so {mips:?} is not a part of it",
            self.mips()
        );
        ensure!(
            !layers.is_empty() && layers.end <= self.layers(),
            self,
            "has {} layers, so {layers:?} is not a part of it",
            self.layers()
        );
        ensure!(
            self.format().aspect_specific_format(desc.aspect).is_some(),
            self,
            "has no aspect {:?}",
            desc.aspect
        );

        if part.dimension == TextureViewDimension::CubeArray {
            profile.forbid(Rule::CubeArray, self, "is viewed as a cube array")?;
        }
        if part.dimension != whole.dimension {
            let (created, viewed) = (dimension_name(whole.dimension), dimension_name(part.dimension));
            profile.forbid(
                Rule::BindingDimension,
                self,
                format_args!("was created as {created}, and is viewed as {viewed}"),
            )?;
        }
        if *layers != whole.layers {
            profile.forbid(
                Rule::AllLayers,
                self,
                format_args!("has {} layers, and a view covers {layers:?}", self.layers()),
            )?;
        }
        if let Some(format) = part.format {
            let (own, viewed) = (format_name(self.format()), format_name(format));
            profile.forbid(Rule::ViewFormat, self, format_args!("is {own}, and is viewed as {viewed}"))?;
        }
        if part.swizzle != whole.swizzle {
            profile.needs(Feature::TextureComponentSwizzle, self, "a swizzle")?;
        }
        Ok(TextureView { texture: self.clone(), part })
    }

    /// One layer, cube face or 3d slice of one mip, to draw to.
    pub fn attachment(&self, layer: u32, mip: u32) -> Result<Attachment> {
        let layers = self.0.desc.mip_size(mip)[2];
        ensure!(mip < self.mips(), self, "has {} mips, so there is no mip {mip}", self.mips());
        ensure!(layer < layers, self, "has {layers} layers, so there is no layer {layer}");
        Ok(Attachment { texture: self.clone(), layer, mip })
    }

    fn raw_view(&self, part: &Subresources) -> wgpu::TextureView {
        let create = || {
            self.0.raw.create_view(&wgpu::TextureViewDescriptor {
                label: Some(&self.0.desc.label),
                format: part.format,
                dimension: Some(part.dimension),
                usage: part.usage,
                aspect: part.aspect,
                base_mip_level: part.mips.start,
                mip_level_count: Some(part.mips.len() as u32),
                base_array_layer: part.layers.start,
                array_layer_count: Some(part.layers.len() as u32),
                swizzle: part.swizzle,
            })
        };
        self.0.views.borrow_mut().entry(part.clone()).or_insert_with(create).clone()
    }
}

impl TextureView {
    /// The texture that the view belongs to.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    pub(crate) fn raw(&self, usage: TextureUsages) -> wgpu::TextureView {
        self.texture.raw_view(&Subresources { usage: Some(usage), ..self.part.clone() })
    }
}

impl Attachment {
    /// The texture that the attachment belongs to.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// The width and height of the attachment's mip.
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.texture.0.desc.mip_size(self.mip);
        [width, height]
    }

    pub(crate) fn depth_slice(&self) -> Option<u32> {
        self.texture.0.desc.is_3d().then_some(self.layer)
    }

    pub(crate) fn overlaps(&self, view: &TextureView) -> bool {
        let shares_layer = self.depth_slice().is_some() || view.part.layers.contains(&self.layer);
        self.texture == view.texture && view.part.mips.contains(&self.mip) && shares_layer
    }

    pub(crate) fn raw(&self) -> wgpu::TextureView {
        let (dimension, layer) = match self.depth_slice() {
            Some(_) => (TextureViewDimension::D3, 0),
            None => (TextureViewDimension::D2, self.layer),
        };
        self.texture.raw_view(&Subresources {
            dimension,
            layers: layer..layer + 1,
            mips: self.mip..self.mip + 1,
            aspect: TextureAspect::All,
            usage: Some(
                TextureUsages::RENDER_ATTACHMENT
                    | (self.texture.0.raw.usage() & TextureUsages::TRANSIENT_ATTACHMENT),
            ),
            ..self.texture.whole().part
        })
    }
}

impl From<&Texture> for Attachment {
    /// The first layer of the first mip.
    fn from(texture: &Texture) -> Self {
        Self { texture: texture.clone(), layer: 0, mip: 0 }
    }
}
