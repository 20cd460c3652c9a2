//! An array that the GPU can write at every level.

use engine_shader::data_texture_side;
use wgpu::{BufferUsages, TextureFormat};

use super::data_texture::TEXEL_BYTES;
use crate::{
    Attachment, Buffer, Gpu, Resource, Texture, TextureDesc,
    error::{Result, ensure},
};

/// Elements of 16 bytes, for a `var<storage>` of `array<vec4f>` or `array<vec4u>`. Where there is compute, it is a
/// storage buffer. At the fallback level it is a data texture, which a render pass can draw to.
#[derive(Clone, Debug, PartialEq)]
pub struct DataArray {
    storage: Storage,
    length: u32,
}

#[derive(Clone, Debug, PartialEq)]
enum Storage {
    Buffer(Buffer),
    Texture(Texture),
}

impl Gpu {
    /// Creates a data array whose elements are undefined until they are written.
    pub fn data_array(&self, label: &'static str, length: u32) -> Result<DataArray> {
        let storage = if self.profile().has_compute() {
            Storage::Buffer(self.buffer(label, BufferUsages::STORAGE, u64::from(length) * TEXEL_BYTES)?)
        } else {
            // One more texel holds the size, for `arrayLength`.
            let side = data_texture_side(self.profile());
            let desc = TextureDesc::d2_array(label, TextureFormat::Rgba32Uint, side, length / side + 1, 1);
            Storage::Texture(self.texture(&desc)?)
        };
        Ok(DataArray { storage, length })
    }

    /// Writes all of a data array's elements.
    pub fn write_data_array(&self, array: &DataArray, elements: &[[u32; 4]]) -> Result<()> {
        let (length, given) = (array.length as usize, elements.len());
        ensure!(given == length, "a data array", "has {length} elements, and is given {given}");
        match &array.storage {
            Storage::Buffer(buffer) => self.write_buffer(buffer, 0, elements),
            Storage::Texture(texture) => {
                let mut texels = elements.to_vec();
                texels.resize(
                    (texture.width() * texture.height()) as usize,
                    [array.length * TEXEL_BYTES as u32, 0, 0, 0],
                );
                self.write_texture(&texture.region(), &texels)
            }
        }
    }
}

impl DataArray {
    /// How many elements the array has.
    pub fn length(&self) -> u32 {
        self.length
    }

    /// The array's storage buffer, above the fallback level.
    pub fn buffer(&self) -> Option<&Buffer> {
        if let Storage::Buffer(buffer) = &self.storage { Some(buffer) } else { None }
    }

    /// The array's `rgba32uint` texels, at the fallback level. The elements lie in rows, and each texel after them
    /// must hold the array's size in bytes.
    pub fn attachment(&self) -> Option<Attachment> {
        if let Storage::Texture(texture) = &self.storage { Some(texture.into()) } else { None }
    }
}

impl From<&DataArray> for Resource {
    fn from(array: &DataArray) -> Self {
        match &array.storage {
            Storage::Buffer(buffer) => buffer.into(),
            Storage::Texture(texture) => Self::DataTexture(texture.whole()),
        }
    }
}
