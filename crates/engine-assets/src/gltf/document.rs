//! A parsed file with its buffers, and lookups that check their index.

use std::{borrow::Cow, path::Path};

use gltf::json::{Index, Root, buffer, validation::Checked};

use crate::{
    LoadOptions, Problem,
    error::{Context, malformed},
};

pub(super) struct Document<'d> {
    pub(super) root: Root,
    pub(super) options: &'d LoadOptions,
    folder: &'d Path,
    buffers: Vec<Cow<'d, [u8]>>,
}

pub(super) fn get<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, Problem> {
    let missing = || malformed(format_args!("there is no {kind} {index}; the file has {}", items.len()));
    items.get(index.value()).ok_or_else(missing)
}

pub(super) fn valid<'a, T>(value: &'a Checked<T>, what: &str) -> Result<&'a T, Problem> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(malformed(format_args!("its {what} is not one that glTF has"))),
    }
}

impl<'d> Document<'d> {
    pub(super) fn new(
        root: Root,
        binary: Option<&'d [u8]>,
        folder: &'d Path,
        options: &'d LoadOptions,
    ) -> Result<Self, Problem> {
        let mut document = Self { root, options, folder, buffers: Vec::new() };
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let bytes = match (&buffer.uri, binary) {
                (Some(uri), _) => document.fetch(uri).map(Cow::Owned),
                (None, Some(binary)) if index == 0 => Ok(Cow::Borrowed(binary)),
                (None, _) => Err(malformed("it has no URI, and no binary chunk holds it")),
            };
            document.buffers.push(bytes.in_part(format_args!("buffer {index}"))?);
        }
        Ok(document)
    }

    /// The bytes of a data URI, or of a file relative to this one.
    pub(super) fn fetch(&self, uri: &str) -> Result<Vec<u8>, Problem> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return Ok(data.decode_to_vec().map_err(|_| malformed("its data URI is not valid base64"))?.0);
        }
        let relative = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if relative.starts_with('/') || relative.split('/').next().is_some_and(|first| first.contains(':')) {
            return Err(malformed(format_args!(
                "{uri:?} is not relative to the file; other hosts and absolute paths are refused"
            )));
        }
        self.options.read(&self.folder.join(&relative)).in_part(format_args!("{relative:?}"))
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<buffer::View>) -> Result<(&[u8], Option<usize>), Problem> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        get(&self.root.buffers, view.buffer, "buffer")?;
        let buffer = &self.buffers[view.buffer.value()];
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let end = start.saturating_add(view.byte_length.0);
        if end > buffer.len() as u64 {
            let size = buffer.len();
            return Err(malformed(format_args!(
                "buffer view {index} ends at byte {end}, and buffer {} has {size}",
                view.buffer
            )));
        }
        Ok((
            &buffer[start as usize..end as usize],
            view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0),
        ))
    }
}
