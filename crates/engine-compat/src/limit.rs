use std::{
    fmt,
    ops::{Index, IndexMut},
    str::FromStr,
};

use crate::{Level, UnknownName};

const MIB: u64 = 1 << 20;

macro_rules! limits {
    ($($limit:ident $name:literal $field:ident [$fallback:expr, $compat:expr, $core:expr])*) => {
        /// One of WebGPU's numeric limits.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Limit {
            $(#[doc = concat!("`", $name, "`")] $limit,)*
        }

        impl Limit {
            /// Every limit.
            pub const ALL: &[Self] = &[$(Self::$limit),*];

            /// The name in the WebGPU specification.
            pub fn name(self) -> &'static str {
                match self { $(Self::$limit => $name,)* }
            }

            /// The limit's guaranteed minimum (its floor): the value that every device of `level` offers.
            pub fn floor(self, level: Level) -> u64 {
                let by_level: [u64; 3] = match self { $(Self::$limit => [$fallback, $compat, $core],)* };
                by_level[level as usize]
            }
        }

        impl Limits {
            #[doc(hidden)]
            pub fn from_wgpu(limits: &wgpu_types::Limits) -> Self {
                Self([$(u64::from(limits.$field)),*])
            }

            #[doc(hidden)]
            pub fn write_wgpu(&self, limits: &mut wgpu_types::Limits) {
                $(limits.$field = self[Limit::$limit].try_into().unwrap_or(u32::MAX.into());)*
            }
        }
    };
}

// Columns: fallback, compat, core.
limits! {
    TextureDimension2d "maxTextureDimension2D" max_texture_dimension_2d [2048, 4096, 8192]
    TextureDimension3d "maxTextureDimension3D" max_texture_dimension_3d [256, 2048, 2048]
    TextureDimension1d "maxTextureDimension1D" max_texture_dimension_1d [2048, 4096, 8192]
    TextureArrayLayers "maxTextureArrayLayers" max_texture_array_layers [256, 256, 256]
    BindGroups "maxBindGroups" max_bind_groups [4, 4, 4]
    BindingsPerBindGroup "maxBindingsPerBindGroup" max_bindings_per_bind_group [1000, 1000, 1000]
    SampledTexturesPerShaderStage "maxSampledTexturesPerShaderStage" max_sampled_textures_per_shader_stage [16, 16, 16]
    SamplersPerShaderStage "maxSamplersPerShaderStage" max_samplers_per_shader_stage [16, 16, 16]
    StorageBuffersPerShaderStage "maxStorageBuffersPerShaderStage" max_storage_buffers_per_shader_stage [0, 8, 8]
    StorageBuffersInVertexStage "maxStorageBuffersInVertexStage" max_storage_buffers_in_vertex_stage [0, 0, 8]
    StorageBuffersInFragmentStage "maxStorageBuffersInFragmentStage" max_storage_buffers_in_fragment_stage [0, 4, 8]
    StorageTexturesPerShaderStage "maxStorageTexturesPerShaderStage" max_storage_textures_per_shader_stage [0, 4, 4]
    StorageTexturesInVertexStage "maxStorageTexturesInVertexStage" max_storage_textures_in_vertex_stage [0, 0, 4]
    StorageTexturesInFragmentStage "maxStorageTexturesInFragmentStage" max_storage_textures_in_fragment_stage [0, 4, 4]
    UniformBuffersPerShaderStage "maxUniformBuffersPerShaderStage" max_uniform_buffers_per_shader_stage [11, 12, 12]
    UniformBufferBindingSize "maxUniformBufferBindingSize" max_uniform_buffer_binding_size [16384, 16384, 65536]
    StorageBufferBindingSize "maxStorageBufferBindingSize" max_storage_buffer_binding_size [0, 128 * MIB, 128 * MIB]
    VertexBuffers "maxVertexBuffers" max_vertex_buffers [8, 8, 8]
    BufferSize "maxBufferSize" max_buffer_size [256 * MIB, 256 * MIB, 256 * MIB]
    VertexAttributes "maxVertexAttributes" max_vertex_attributes [16, 16, 16]
    VertexBufferArrayStride "maxVertexBufferArrayStride" max_vertex_buffer_array_stride [255, 2048, 2048]
    InterStageShaderVariables "maxInterStageShaderVariables" max_inter_stage_shader_variables [15, 15, 16]
    ColorAttachments "maxColorAttachments" max_color_attachments [4, 4, 8]
    ColorAttachmentBytesPerSample "maxColorAttachmentBytesPerSample" max_color_attachment_bytes_per_sample [32, 32, 32]
    ComputeWorkgroupStorageSize "maxComputeWorkgroupStorageSize" max_compute_workgroup_storage_size [0, 16384, 16384]
    ComputeInvocationsPerWorkgroup "maxComputeInvocationsPerWorkgroup" max_compute_invocations_per_workgroup [0, 128, 256]
    ComputeWorkgroupSizeX "maxComputeWorkgroupSizeX" max_compute_workgroup_size_x [0, 128, 256]
    ComputeWorkgroupSizeY "maxComputeWorkgroupSizeY" max_compute_workgroup_size_y [0, 128, 256]
    ComputeWorkgroupSizeZ "maxComputeWorkgroupSizeZ" max_compute_workgroup_size_z [0, 64, 64]
    ComputeWorkgroupsPerDimension "maxComputeWorkgroupsPerDimension" max_compute_workgroups_per_dimension [0, 65535, 65535]
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Limit {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        UnknownName::find("limit", name, Self::ALL, Self::name)
    }
}

/// A value for every [`Limit`], read as `limits[Limit::BindGroups]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Limits {
    /// The guaranteed minimum limits (the floor): the values that every device of `level` offers.
    pub fn floor(level: Level) -> Self {
        Self(std::array::from_fn(|index| Limit::ALL[index].floor(level)))
    }
}

impl Index<Limit> for Limits {
    type Output = u64;

    fn index(&self, limit: Limit) -> &u64 {
        &self.0[limit as usize]
    }
}

impl IndexMut<Limit> for Limits {
    fn index_mut(&mut self, limit: Limit) -> &mut u64 {
        &mut self.0[limit as usize]
    }
}
