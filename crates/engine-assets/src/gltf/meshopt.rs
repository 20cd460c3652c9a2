//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, which compress whole buffer views.

use super::{
    buffers::Buffers,
    extension,
    json::{Checked, Index, codes, objects, valid},
    schema::{Buffer, View},
};
use crate::{
    Problem,
    error::{Context, malformed},
    job::Job,
    tasks::meshopt::{Filter, Meshopt, Mode},
    threads,
};

objects! {
    Compressed {
        buffer: Index<Buffer> = "/buffer" required,
        byte_offset: u64 = "/byteOffset" or(0),
        byte_length: u64 = "/byteLength" required,
        byte_stride: usize = "/byteStride" required,
        count: usize = "/count" required,
        mode: Checked<Mode> = "/mode" required,
        filter: Checked<Filter> = "/filter" or(Checked(Some(Filter::None))),
    }
}

codes! {
    Mode {
        "ATTRIBUTES" => Mode::Attributes,
        "TRIANGLES" => Mode::Triangles,
        "INDICES" => Mode::Indices,
    }
    Filter {
        "NONE" => Filter::None,
        "OCTAHEDRAL" => Filter::Octahedral,
        "QUATERNION" => Filter::Quaternion,
        "EXPONENTIAL" => Filter::Exponential,
        "COLOR" => Filter::Color,
    }
}

/// The decoded bytes of each compressed buffer view, by its index.
pub(super) async fn decode_views(
    views: &[View],
    buffers: &Buffers<'_>,
    job: &Job,
) -> Result<Vec<Option<Vec<u8>>>, Problem> {
    let decoded = async |index: usize| {
        decode(&views[index], buffers, job).await.in_part(format_args!("buffer view {index}"))
    };
    threads::map_tasks(views.len(), decoded).await.into_iter().collect()
}

/// A buffer view's decoded bytes, or `None` if it is not compressed.
async fn decode(view: &View, buffers: &Buffers<'_>, job: &Job) -> Result<Option<Vec<u8>>, Problem> {
    let written = extension::MESHOPT
        .iter()
        .find_map(|name| extension::parse::<Compressed>(&view.extensions, name).transpose());
    let Some(written) = written.transpose()? else { return Ok(None) };
    let (count, stride) = (written.count, written.byte_stride);
    let (mode, filter) = (valid(written.mode, "meshopt mode")?, valid(written.filter, "meshopt filter")?);
    let source = buffers.bytes(written.buffer, written.byte_offset, written.byte_length)?.into();
    job.spend((count as u64).saturating_mul(stride as u64))?;
    let view = engine_site::run(Meshopt { source, count, stride, mode, filter }).await?;
    Ok(Some(view.map_err(|error| malformed(format_args!("its meshopt data is damaged: {error}")))?.0))
}
