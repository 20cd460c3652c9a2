//! Decodes a Draco stream.

use std::borrow::Cow;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use engine_site::Task;
use serde::{Deserialize, Serialize};

/// The decoder's approximate working memory for each point and each face.
const WORKING_BYTES: u64 = 64;

/// glTF has no attribute with more components.
const MAX_COMPONENTS: usize = 4;

/// A stream to decode.
#[derive(Serialize, Deserialize)]
pub struct Draco<'b> {
    #[serde(with = "engine_site::plain")]
    pub(crate) stream: Cow<'b, [u8]>,
    /// The IDs of the attributes to read.
    pub(crate) ids: Vec<u32>,
    pub(crate) max_bytes: u64,
}

/// A decoded stream.
#[derive(Serialize, Deserialize)]
pub struct DracoMesh {
    pub(crate) vertices: usize,
    #[serde(with = "engine_site::plain")]
    pub(crate) indices: Vec<u32>,
    /// Those of the IDs that the stream has.
    pub(crate) attributes: Vec<Attribute>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Attribute {
    pub(crate) id: u32,
    pub(crate) components: usize,
    pub(crate) is_float: bool,
    #[serde(with = "engine_site::plain")]
    pub(crate) values: Vec<f32>,
}

impl Task for Draco<'_> {
    const NAME: &'static str = "draco";
    type Output = Result<DracoMesh, String>;

    fn run(self) -> Self::Output {
        let limits = DecodeLimits::default()
            .with_max_decoded_bytes(self.max_bytes)
            .with_max_points(
                self.max_bytes / WORKING_BYTES.max(self.ids.len() as u64 * 4 * MAX_COMPONENTS as u64),
            )
            .with_max_faces(self.max_bytes / WORKING_BYTES);
        let (mut stream, mut mesh) =
            (DecoderBuffer::new(&self.stream).with_limits(limits), draco_core::Mesh::new());
        MeshDecoder::new().decode(&mut stream, &mut mesh).map_err(|error| error.to_string())?;
        let attribute = |&id: &u32| {
            let found = mesh.attribute_by_unique_id(id)?;
            let components = usize::from(found.num_components()).clamp(1, MAX_COMPONENTS);
            let values = found.read_f32s(mesh.num_points(), components);
            Some(Attribute { id, components, is_float: found.data_type() == DataType::Float32, values })
        };
        Ok(DracoMesh {
            vertices: mesh.num_points(),
            indices: mesh.faces().iter().flatten().map(|point| point.0).collect(),
            attributes: self.ids.iter().filter_map(attribute).collect(),
        })
    }
}
