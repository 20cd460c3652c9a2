use crate::{Buffer, BufferSlice, Sampler, Texture, TextureView};

/// Something that a shader's variable can be bound to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the types say it")]
#[non_exhaustive]
pub enum Resource {
    Buffer(BufferSlice),
    Texture(TextureView),
    Sampler(Sampler),
    /// A [`DataArray`](crate::DataArray) at the fallback level.
    #[doc(hidden)]
    DataTexture(TextureView),
}

macro_rules! resource_from {
    ($($source:ty => $convert:expr,)*) => {$(
        impl From<&$source> for Resource {
            fn from(source: &$source) -> Self {
                let convert: fn(&$source) -> Self = $convert;
                convert(source)
            }
        }

        impl From<$source> for Resource {
            fn from(source: $source) -> Self {
                Self::from(&source)
            }
        }
    )*};
}

resource_from! {
    Buffer => |buffer| Self::Buffer(buffer.whole()),
    BufferSlice => |slice| Self::Buffer(slice.clone()),
    Texture => |texture| Self::Texture(texture.whole()),
    TextureView => |view| Self::Texture(view.clone()),
    Sampler => |sampler| Self::Sampler(sampler.clone()),
}
