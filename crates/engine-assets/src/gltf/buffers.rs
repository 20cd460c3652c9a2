//! A model's buffers, as the files store them.

use std::borrow::Cow;

use super::{
    container::Parsed,
    extension,
    json::{Index, get},
    schema::Buffer,
    uri,
};
use crate::{
    Problem,
    confinement::FileKind,
    error::{Context, malformed},
    job::Job,
    named_files::NamedFiles,
};

pub(super) struct Buffers<'d>(Vec<Cow<'d, [u8]>>);

impl<'d> Buffers<'d> {
    pub(super) fn load(parsed: &'d Parsed, files: &NamedFiles, job: &Job) -> Result<Self, Problem> {
        let requires_meshopt =
            parsed.root.extensions_required.iter().any(|name| extension::MESHOPT.contains(&name.as_str()));
        let load = |(index, buffer): (usize, &Buffer)| {
            let bytes = match (&buffer.uri, parsed.binary()) {
                _ if extension::is_placeholder(buffer) => Ok(Cow::default()),
                (Some(uri), _) => {
                    uri::fetch(uri, FileKind::Buffer, files, job).map(|(bytes, _)| bytes.into())
                }
                (None, Some(binary)) if index == 0 => Ok(binary.into()),
                // Meshopt lets a file leave `fallback` off a buffer that only compressed views use.
                (None, _) if requires_meshopt => Ok(Cow::default()),
                (None, _) => Err(malformed("it has no URI, and no binary chunk holds it")),
            };
            bytes.in_part(format_args!("buffer {index}"))
        };
        parsed.root.buffers.iter().enumerate().map(load).collect::<Result<_, _>>().map(Self)
    }

    /// A range of a buffer's bytes.
    pub(super) fn bytes(&self, index: Index<Buffer>, start: u64, length: u64) -> Result<&[u8], Problem> {
        let (buffer, end) =
            (get(&self.0, Index::new(index.value() as u32), "buffer")?, start.saturating_add(length));
        if end > buffer.len() as u64 {
            return Err(malformed(format_args!(
                "it ends at byte {end}, and buffer {index} has {}",
                buffer.len()
            )));
        }
        Ok(&buffer[start as usize..end as usize])
    }
}
