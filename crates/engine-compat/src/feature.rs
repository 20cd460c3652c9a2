use std::{collections::BTreeSet, fmt, str::FromStr};

use crate::UnknownName;

macro_rules! features {
    ($($feature:ident $name:literal $flag:ident)*) => {
        /// One of WebGPU's optional features.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("`", $name, "`")] $feature,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$(Self::$feature),*];

            /// The name in the WebGPU specification.
            pub fn name(self) -> &'static str {
                match self { $(Self::$feature => $name,)* }
            }

            #[doc(hidden)]
            pub fn to_wgpu(self) -> wgpu_types::Features {
                match self { $(Self::$feature => wgpu_types::Features::$flag,)* }
            }
        }
    };
}

features! {
    TextureCompressionBc "texture-compression-bc" TEXTURE_COMPRESSION_BC
    TextureCompressionBcSliced3d "texture-compression-bc-sliced-3d" TEXTURE_COMPRESSION_BC_SLICED_3D
    TextureCompressionAstc "texture-compression-astc" TEXTURE_COMPRESSION_ASTC
    TextureCompressionAstcSliced3d "texture-compression-astc-sliced-3d" TEXTURE_COMPRESSION_ASTC_SLICED_3D
    TextureCompressionEtc2 "texture-compression-etc2" TEXTURE_COMPRESSION_ETC2
    TextureComponentSwizzle "texture-component-swizzle" TEXTURE_COMPONENT_SWIZZLE
    TimestampQuery "timestamp-query" TIMESTAMP_QUERY
    ShaderF16 "shader-f16" SHADER_F16
    Float32Filterable "float32-filterable" FLOAT32_FILTERABLE
    Float32Blendable "float32-blendable" FLOAT32_BLENDABLE
    Rg11b10UfloatRenderable "rg11b10ufloat-renderable" RG11B10UFLOAT_RENDERABLE
    Bgra8UnormStorage "bgra8unorm-storage" BGRA8UNORM_STORAGE
    DepthClipControl "depth-clip-control" DEPTH_CLIP_CONTROL
    Depth32FloatStencil8 "depth32float-stencil8" DEPTH32FLOAT_STENCIL8
    IndirectFirstInstance "indirect-first-instance" INDIRECT_FIRST_INSTANCE
    DualSourceBlending "dual-source-blending" DUAL_SOURCE_BLENDING
    ClipDistances "clip-distances" CLIP_DISTANCES
    PrimitiveIndex "primitive-index" PRIMITIVE_INDEX
}

/// A set of optional features.
pub type Features = BTreeSet<Feature>;

impl Feature {
    /// The feature that must be enabled together with this feature, if there is one.
    pub fn prerequisite(self) -> Option<Self> {
        match self {
            Self::TextureCompressionBcSliced3d => Some(Self::TextureCompressionBc),
            Self::TextureCompressionAstcSliced3d => Some(Self::TextureCompressionAstc),
            _ => None,
        }
    }

    #[doc(hidden)]
    pub fn from_wgpu(flags: wgpu_types::Features) -> Features {
        let mut features = Features::new();
        features.extend(Self::ALL.iter().filter(|feature| flags.contains(feature.to_wgpu())));
        features
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Feature {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("feature", name, Self::ALL, Self::name)
    }
}

/// A WGSL language extension, which a shader names with `requires`. Language features are queried from the
/// device, never requested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum LanguageFeature {
    /// `readonly_and_readwrite_storage_textures`
    ReadWriteStorageTextures,
    /// `packed_4x8_integer_dot_product`
    Packed4x8IntegerDotProduct,
    /// `unrestricted_pointer_parameters`
    UnrestrictedPointerParameters,
    /// `pointer_composite_access`
    PointerCompositeAccess,
    /// `texture_and_sampler_let`
    TextureAndSamplerLet,
}

impl LanguageFeature {
    /// Every language feature.
    pub const ALL: &[Self] = &[
        Self::ReadWriteStorageTextures,
        Self::Packed4x8IntegerDotProduct,
        Self::UnrestrictedPointerParameters,
        Self::PointerCompositeAccess,
        Self::TextureAndSamplerLet,
    ];

    /// The name in the WGSL specification.
    pub fn name(self) -> &'static str {
        match self {
            Self::ReadWriteStorageTextures => "readonly_and_readwrite_storage_textures",
            Self::Packed4x8IntegerDotProduct => "packed_4x8_integer_dot_product",
            Self::UnrestrictedPointerParameters => "unrestricted_pointer_parameters",
            Self::PointerCompositeAccess => "pointer_composite_access",
            Self::TextureAndSamplerLet => "texture_and_sampler_let",
        }
    }
}
