//! `KHR_draco_mesh_compression`, which replaces a primitive's indices and some of its attributes.

use std::collections::HashMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use gltf::json::{
    Accessor, Index, buffer,
    mesh::{Primitive, Semantic},
};
use serde::Deserialize;

use super::{
    accessor::normalize,
    document::Document,
    extension::{self, others},
    json::{get, valid},
};
use crate::{Problem, error::malformed};

/// The Draco decoder's approximate working memory for each point and each face.
const WORKING_BYTES: u64 = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer_view: Index<buffer::View>,
    attributes: HashMap<String, u32>,
}

pub(super) struct Decoded {
    mesh: draco_core::Mesh,
    ids: HashMap<String, u32>,
}

impl Decoded {
    pub(super) fn of(document: &Document, primitive: &Primitive) -> Result<Option<Self>, Problem> {
        let Some(written) = extension::parse::<Compressed>(others!(primitive), "KHR_draco_mesh_compression")?
        else {
            return Ok(None);
        };
        let bytes = document.job.options.max_bytes;
        let limits = DecodeLimits::default()
            .with_max_decoded_bytes(bytes)
            .with_max_points(bytes / WORKING_BYTES)
            .with_max_faces(bytes / WORKING_BYTES);
        let mut stream = DecoderBuffer::new(document.view(written.buffer_view)?.0).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut stream, &mut mesh)
            .map_err(|error| malformed(format_args!("its Draco data cannot be decoded: {error}")))?;
        document.spend(mesh.num_faces() as u64 * 12)?;
        Ok(Some(Self { mesh, ids: written.attributes }))
    }

    pub(super) fn vertices(&self) -> usize {
        self.mesh.num_points()
    }

    pub(super) fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// An attribute's values, or `None` if the Draco stream lacks it. The accessor gives only the component
    /// type and normalisation.
    pub(super) fn attribute<const N: usize>(
        &self,
        document: &Document,
        semantic: &Semantic,
        accessor: Index<Accessor>,
    ) -> Option<Result<Vec<[f32; N]>, Problem>> {
        self.ids.get(&semantic.to_string()).map(|&id| {
            let accessor = get(&document.root.accessors, accessor, "accessor")?;
            let component = valid(&accessor.component_type, "component type")?.0;
            let attribute = self
                .mesh
                .attribute_by_unique_id(id)
                .ok_or_else(|| malformed(format_args!("its Draco data has no attribute {id}")))?;
            document.spend(self.mesh.num_points() as u64 * size_of::<[f32; N]>() as u64)?;
            let is_scaled = accessor.normalized && attribute.data_type() != draco_core::DataType::Float32;
            let value = |(index, value)| match () {
                () if index % N >= usize::from(attribute.num_components()) => 1.0,
                () if is_scaled => normalize(value, component),
                () => value,
            };
            let values: Vec<_> =
                attribute.read_f32s(self.mesh.num_points(), N).into_iter().enumerate().map(value).collect();
            Ok(values.as_chunks().0.to_vec())
        })
    }
}
