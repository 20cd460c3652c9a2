//! `EXT_meshopt_compression` and `KHR_meshopt_compression`, which compress whole buffer views.

use gltf::json::{Index, buffer};
use meshoptimizer_rs::{Workspace, codec};
use serde::Deserialize;

use super::{
    buffers::Buffers,
    extension::{self, others},
};
use crate::{
    Problem,
    error::{Context, malformed},
    job::Job,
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

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// The decoded bytes of each compressed buffer view, by its index.
pub(super) fn decode_views(
    views: &[buffer::View],
    buffers: &Buffers,
    job: &Job,
) -> Result<Vec<Option<Vec<u8>>>, Problem> {
    let decoded = |(index, view)| decode(view, buffers, job).in_part(format_args!("buffer view {index}"));
    views.iter().enumerate().map(decoded).collect()
}

/// A buffer view's decoded bytes, or `None` if it is not compressed.
fn decode(view: &buffer::View, buffers: &Buffers, job: &Job) -> Result<Option<Vec<u8>>, Problem> {
    let written = extension::MESHOPT
        .iter()
        .find_map(|name| extension::parse::<Compressed>(others!(view), name).transpose());
    let Some(written) = written.transpose()? else { return Ok(None) };
    let (count, stride, workspace) = (written.count, written.byte_stride, &mut Workspace::default());
    let source = buffers.bytes(written.buffer, written.byte_offset, written.byte_length)?;
    job.spend((count as u64).saturating_mul(stride as u64))?;
    let damaged = |error| malformed(format_args!("its meshopt data is damaged: {error}"));
    let decoded = match written.mode {
        Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, workspace),
        Mode::Triangles => codec::decode_index_buffer(count, stride, source, workspace),
        Mode::Indices => codec::decode_index_sequence(count, stride, source, workspace),
    };
    let mut bytes = decoded.map_err(damaged)?;
    let filtered = match written.filter {
        None | Some(Filter::None) => Ok(()),
        Some(Filter::Octahedral) => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
        Some(Filter::Quaternion) => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
        Some(Filter::Exponential) => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
        Some(Filter::Color) => codec::decode_filter_color(&mut bytes, count, stride, workspace),
    };
    filtered.map(|()| Some(bytes)).map_err(damaged)
}
