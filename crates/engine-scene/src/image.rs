use std::sync::Arc;

use crate::{
    BlockFormat, SceneError,
    error::{Result, ensure},
};

/// An image's texels, top row first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Texels {
    /// Eight bits a channel, with straight alpha.
    Rgba8(Vec<[u8; 4]>),
    /// Linear light of any brightness.
    RgbF32(Vec<[f32; 3]>),
    /// Compressed blocks, uploaded as they are. The width and height are whole blocks.
    Blocks {
        /// The blocks' format, whose family the device must have been granted.
        format: BlockFormat,
        /// The mip levels, from the full-size image down. No more are generated.
        mips: Vec<Vec<u8>>,
    },
    /// No texels in memory: the image is a render target, whose radiance a view or a pass draws. It starts black.
    Drawn,
}

/// Pixels in memory. Clones share them.
#[derive(Clone, Debug)]
pub struct Image {
    size: [u32; 2],
    texels: Arc<Texels>,
}

impl Image {
    /// An image of at least one texel.
    pub fn new(width: u32, height: u32, texels: Texels) -> Result<Self> {
        let count = match &texels {
            Texels::Rgba8(texels) => texels.len(),
            Texels::RgbF32(texels) => texels.len(),
            Texels::Blocks { format, mips } => format.check(width, height, mips)?,
            Texels::Drawn => (width as usize).saturating_mul(height as usize),
        };
        let fits = count > 0 && count as u64 == u64::from(width) * u64::from(height);
        ensure(fits, SceneError::ImageSize { width, height, texels: count })?;
        Ok(Self { size: [width, height], texels: Arc::new(texels) })
    }

    /// An 8-bit image from a function of x and y.
    pub fn rgba8(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Result<Self> {
        Self::new(width, height, Texels::Rgba8(tabulate(width, height, texel)))
    }

    /// A high-dynamic-range image from a function of x and y.
    pub fn hdr(width: u32, height: u32, texel: impl Fn(u32, u32) -> [f32; 3]) -> Result<Self> {
        Self::new(width, height, Texels::RgbF32(tabulate(width, height, texel)))
    }

    /// The image's width and height, in texels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The image's texels.
    pub fn texels(&self) -> &Texels {
        &self.texels
    }
}

/// Images are equal when they share their texels, which makes comparing them cheap.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.texels, &other.texels)
    }
}

fn tabulate<T>(width: u32, height: u32, texel: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| texel(x, y)).collect()
}

/// What the numbers of an 8-bit image mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours as a paint program shows them: base colour and emission.
    Srgb,
    /// Data: normals, roughness, metalness and occlusion.
    Linear,
}

/// An image that materials can use. Its mipmaps are generated.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// The texture's image.
    pub image: Image,
    /// The colour space of the image's texels.
    pub color_space: ColorSpace,
    /// Whether a compute step may write this [target](Self::target), as a `texture_storage_2d<rgba16float, write>`.
    pub is_storage: bool,
}

impl Texture {
    /// A texture of an image.
    pub fn new(image: Image, color_space: ColorSpace) -> Self {
        Self { image, color_space, is_storage: false }
    }

    /// A render target: a texture for a view or a pass to draw into.
    pub fn target(width: u32, height: u32) -> Result<Self> {
        Ok(Self::new(Image::new(width, height, Texels::Drawn)?, ColorSpace::Linear))
    }

    /// A [target](Self::target) that a compute step can write too. A phone's GPU cannot compress such a texture.
    pub fn storage(width: u32, height: u32) -> Result<Self> {
        Ok(Self { is_storage: true, ..Self::target(width, height)? })
    }
}
