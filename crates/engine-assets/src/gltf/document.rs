//! A parsed file with its buffers, and lookups that check their index.

use std::{borrow::Cow, collections::HashMap};

use gltf::json::{Index, Root, buffer, validation::Checked};
use serde_json::Value;

use super::{Parsed, extension, uri};
use crate::{
    Problem,
    confinement::{FileKind, Scope},
    error::{Context, malformed},
    job::Job,
    named_files::NamedFiles,
};

pub(super) struct Document<'d> {
    pub(super) root: &'d Root,
    pub(super) json: &'d Value,
    pub(super) job: &'d Job,
    files: &'d NamedFiles,
    buffers: Vec<Cow<'d, [u8]>>,
    /// Compressed buffer views, by index.
    decoded_views: HashMap<usize, Vec<u8>>,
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
    pub(super) fn new(parsed: &'d Parsed, job: &'d Job, files: &'d NamedFiles) -> Result<Self, Problem> {
        let mut document = Self {
            root: &parsed.root,
            json: &parsed.json,
            job,
            files,
            buffers: Vec::new(),
            decoded_views: HashMap::new(),
        };
        for (index, buffer) in document.root.buffers.iter().enumerate() {
            let bytes = match (&buffer.uri, parsed.binary()) {
                _ if extension::is_placeholder(buffer) => Ok(Cow::Borrowed(&[][..])),
                (Some(uri), _) => document.fetch(uri, FileKind::Buffer).map(|(bytes, _)| Cow::Owned(bytes)),
                (None, Some(binary)) if index == 0 => Ok(Cow::Borrowed(binary)),
                // Meshopt lets a file leave the mark off a buffer that only compressed views use.
                (None, _)
                    if document
                        .root
                        .extensions_required
                        .iter()
                        .any(|name| extension::MESHOPT.contains(&name.as_str())) =>
                {
                    Ok(Cow::Borrowed(&[][..]))
                }
                (None, _) => Err(malformed("it has no URI, and no binary chunk holds it")),
            };
            document.buffers.push(bytes.in_part(format_args!("buffer {index}"))?);
        }
        #[cfg(feature = "meshopt")]
        for (index, view) in document.root.buffer_views.iter().enumerate() {
            let decoded =
                super::meshopt::decode(&document, view).in_part(format_args!("buffer view {index}"))?;
            document.decoded_views.extend(decoded.map(|bytes| (index, bytes)));
        }
        Ok(document)
    }

    pub(super) fn material(&self, index: u32) -> Result<&'d Value, Problem> {
        get(super::json::items(self.json, "materials")?, Index::new(index), "material")
    }

    pub(super) fn spend(&self, bytes: u64) -> Result<(), Problem> {
        self.job.spend(bytes)
    }

    /// The bytes of a data URI or of a file relative to the model, and the scope that admitted them.
    pub(super) fn fetch(&self, uri: &str, kind: FileKind) -> Result<(Vec<u8>, Scope), Problem> {
        let (bytes, scope) = match uri::embedded(uri) {
            Some(bytes) => (bytes?, Scope::Own),
            None => {
                let name = uri::relative_path(uri)?;
                self.files.read(&name, kind, &self.job.options).in_part(format_args!("{name:?}"))?
            }
        };
        self.spend(bytes.len() as u64).map(|()| (bytes, scope))
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(&self, index: Index<buffer::View>) -> Result<(&[u8], Option<usize>), Problem> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        let bytes = match self.decoded_views.get(&index.value()) {
            Some(decoded) => decoded,
            None => {
                let start = view.byte_offset.map_or(0, |offset| offset.0);
                self.bytes(view.buffer, start, view.byte_length.0)
                    .in_part(format_args!("buffer view {index}"))?
            }
        };
        Ok((bytes, stride))
    }

    pub(super) fn bytes(
        &self,
        index: Index<buffer::Buffer>,
        start: u64,
        length: u64,
    ) -> Result<&[u8], Problem> {
        get(&self.root.buffers, index, "buffer")?;
        let (buffer, end) = (&self.buffers[index.value()], start.saturating_add(length));
        if end > buffer.len() as u64 {
            return Err(malformed(format_args!(
                "it ends at byte {end}, and buffer {index} has {}",
                buffer.len()
            )));
        }
        Ok(&buffer[start as usize..end as usize])
    }
}
