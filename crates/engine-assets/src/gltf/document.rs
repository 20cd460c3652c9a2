//! A parsed model with its buffers loaded, and its compressed buffer views decoded.

use serde_json::Value;

use super::{
    buffers::Buffers,
    container::Parsed,
    json::{Index, get, items},
    schema::{Root, View},
};
use crate::{Problem, error::Context, job::Job, named_files::NamedFiles};

pub(super) struct Document<'d> {
    pub(super) root: &'d Root,
    pub(super) json: &'d Value,
    pub(super) job: &'d Job,
    pub(super) files: &'d NamedFiles,
    buffers: Buffers<'d>,
    /// The decoded bytes of each compressed buffer view, by its index.
    decoded_views: Vec<Option<Vec<u8>>>,
}

impl<'d> Document<'d> {
    pub(super) async fn new(
        parsed: &'d Parsed,
        job: &'d Job,
        files: &'d NamedFiles,
    ) -> Result<Self, Problem> {
        let buffers = Buffers::load(parsed, files, job)?;
        #[cfg(feature = "meshopt")]
        let decoded_views = super::meshopt::decode_views(&parsed.root.buffer_views, &buffers, job).await?;
        #[cfg(not(feature = "meshopt"))]
        let decoded_views = Vec::new();
        Ok(Self { root: &parsed.root, json: &parsed.json, job, files, buffers, decoded_views })
    }

    pub(super) fn material(&self, index: u32) -> Result<&'d Value, Problem> {
        get(items(self.json, "materials")?, Index::new(index), "material")
    }

    pub(super) fn spend(&self, bytes: u64) -> Result<(), Problem> {
        self.job.spend(bytes)
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), Problem> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        let stride = Some(view.byte_stride).filter(|&stride| stride > 0);
        let bytes = match self.decoded_views.get(index.value()).and_then(Option::as_ref) {
            Some(decoded) => decoded,
            None => self
                .buffers
                .bytes(view.buffer, view.byte_offset, view.byte_length)
                .in_part(format_args!("buffer view {index}"))?,
        };
        Ok((bytes, stride))
    }
}
