//! `KHR_draco_mesh_compression`, which replaces a primitive's indices and some of its attributes.

use super::{
    accessor::normalize,
    document::Document,
    extension,
    json::{Index, Members, get, objects, valid},
    schema::{Accessor, Primitive, View},
};
use crate::{
    Problem,
    error::malformed,
    tasks::{Draco, DracoMesh},
};

objects! {
    Compressed {
        buffer_view: Index<View> = "/bufferView" required,
        attributes: Members<u32> = "/attributes" required,
    }
}

pub(super) struct Decoded {
    mesh: DracoMesh,
    ids: Members<u32>,
}

impl Decoded {
    pub(super) async fn of(document: &Document<'_>, primitive: &Primitive) -> Result<Option<Self>, Problem> {
        let Some(written) =
            extension::parse::<Compressed>(&primitive.extensions, "KHR_draco_mesh_compression")?
        else {
            return Ok(None);
        };
        let (stream, max_bytes) =
            (document.view(written.buffer_view)?.0.into(), document.job.options.max_bytes);
        let task = Draco { stream, ids: written.attributes.0.iter().map(|&(_, id)| id).collect(), max_bytes };
        let mesh = engine_site::run(task).await?;
        let mesh =
            mesh.map_err(|error| malformed(format_args!("its Draco data cannot be decoded: {error}")))?;
        document.spend(size_of_val(&mesh.indices[..]) as u64)?;
        Ok(Some(Self { mesh, ids: written.attributes }))
    }

    pub(super) fn vertices(&self) -> usize {
        self.mesh.vertices
    }

    pub(super) fn take_indices(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.mesh.indices)
    }

    /// An attribute's values, or `None` if the Draco stream lacks it. The accessor gives only the component
    /// type and normalisation.
    pub(super) fn attribute<const N: usize>(
        &self,
        document: &Document,
        semantic: &str,
        accessor: Index<Accessor>,
    ) -> Option<Result<Vec<[f32; N]>, Problem>> {
        self.ids.get(semantic).map(|id| {
            let accessor = get(&document.root.accessors, accessor, "accessor")?;
            let component = valid(accessor.component_type, "component type")?;
            let attribute = self.mesh.attributes.iter().find(|attribute| attribute.id == id);
            let attribute =
                attribute.ok_or_else(|| malformed(format_args!("its Draco data has no attribute {id}")))?;
            document.spend(self.mesh.vertices as u64 * size_of::<[f32; N]>() as u64)?;
            let is_scaled = accessor.normalized && !attribute.is_float;
            let value = |&value: &f32| if is_scaled { normalize(value, component) } else { value };
            let vector = |values: &[f32]| std::array::from_fn(|index| values.get(index).map_or(1.0, value));
            Ok(attribute.values.chunks(attribute.components).map(vector).collect())
        })
    }
}
