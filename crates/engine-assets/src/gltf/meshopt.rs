//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, which compress whole buffer views.

use gltf::json::{Index, buffer};
use serde::Deserialize;

use super::{
    buffers::Buffers,
    extension::{self, others},
};
use crate::{
    Problem,
    error::{Context, malformed},
    job::Job,
    tasks::meshopt::{Filter, Meshopt, Mode},
    threads,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer: Index<buffer::Buffer>,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    filter: Option<Filter>,
}

/// The decoded bytes of each compressed buffer view, by its index.
pub(super) async fn decode_views(
    views: &[buffer::View],
    buffers: &Buffers<'_>,
    job: &Job,
) -> Result<Vec<Option<Vec<u8>>>, Problem> {
    let decoded = async |index: usize| {
        decode(&views[index], buffers, job).await.in_part(format_args!("buffer view {index}"))
    };
    threads::map_tasks(views.len(), decoded).await.into_iter().collect()
}

/// A buffer view's decoded bytes, or `None` if it is not compressed.
async fn decode(view: &buffer::View, buffers: &Buffers<'_>, job: &Job) -> Result<Option<Vec<u8>>, Problem> {
    let written = extension::MESHOPT
        .iter()
        .find_map(|name| extension::parse::<Compressed>(others!(view), name).transpose());
    let Some(written) = written.transpose()? else { return Ok(None) };
    let Compressed { count, byte_stride: stride, mode, filter, .. } = written;
    let source = buffers.bytes(written.buffer, written.byte_offset, written.byte_length)?.into();
    job.spend((count as u64).saturating_mul(stride as u64))?;
    let view =
        engine_site::run(Meshopt { source, count, stride, mode, filter: filter.unwrap_or_default() }).await?;
    Ok(Some(view.map_err(|error| malformed(format_args!("its meshopt data is damaged: {error}")))?.0))
}
