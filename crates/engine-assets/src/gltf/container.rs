//! From a file's bytes to its JSON and its binary chunk.

use std::ops::Range;

use serde_json::Value;

use super::{
    extension,
    json::FromJson,
    repair::{repair, with_nulls},
    schema::Root,
    uri,
};
use crate::{Problem, confinement::FileKind, error::malformed, named_files::Reference};

const HEADER_BYTES: usize = 12;

/// A parsed glTF file whose required extensions are all supported.
pub(crate) struct Parsed {
    pub(super) root: Root,
    /// The JSON that `root` does not hold, such as materials and animations.
    pub(super) json: Value,
    pub(super) warnings: Vec<String>,
    bytes: Vec<u8>,
    binary: Option<Range<usize>>,
}

impl Parsed {
    pub(crate) fn new(bytes: Vec<u8>) -> Result<Self, Problem> {
        let (json, binary) =
            if bytes.starts_with(b"glTF") { split_glb(&bytes)? } else { (0..bytes.len(), None) };
        let mut json = parse(&bytes[json])?;
        let warnings = repair(&mut json);
        let root = Root::from_json(&json)?;
        // These lists can be long, and are not read again.
        json.as_object_mut().into_iter().for_each(|all| {
            all.retain(|name, _| !matches!(name.as_str(), "accessors" | "buffers" | "images" | "nodes"))
        });
        match root.extensions_required.iter().find(|name| !extension::is_supported(name)) {
            Some(name) => Err(extension::refusal(name)),
            None => Ok(Self { root, json, warnings, bytes, binary }),
        }
    }

    pub(super) fn binary(&self) -> Option<&[u8]> {
        self.binary.clone().map(|range| &self.bytes[range])
    }

    /// The other files that the model needs, buffers first.
    pub(crate) fn references(&self) -> Vec<Reference> {
        let reference = |kind, index, uri: &Option<String>| {
            Some(Reference { kind, index, name: uri::relative_path(uri.as_ref()?).ok()? })
        };
        let buffers =
            self.root.buffers.iter().enumerate().filter(|(_, buffer)| !extension::is_placeholder(buffer));
        let images = self.root.images.iter().enumerate();
        buffers
            .filter_map(|(index, buffer)| reference(FileKind::Buffer, index, &buffer.uri))
            .chain(images.filter_map(|(index, image)| reference(FileKind::Image, index, &image.uri)))
            .collect()
    }
}

fn parse(json: &[u8]) -> Result<Value, Problem> {
    let not_gltf = |error: &dyn std::error::Error| {
        malformed(format_args!("it is neither a GLB file nor glTF's UTF-8 JSON: {error}"))
    };
    let text = std::str::from_utf8(json).map_err(|error| not_gltf(&error))?;
    // Some writers pad the JSON chunk with zeros instead of spaces.
    let text = text.trim_matches(['\u{feff}', '\0']);
    let value: Value = serde_json::from_str(text)
        .or_else(|error| serde_json::from_str(&with_nulls(text)).map_err(|_| not_gltf(&error)))?;
    match value.pointer("/asset/version").and_then(Value::as_str) {
        Some(version) if version.split('.').next() == Some("2") => {}
        Some(version) => {
            return Err(malformed(format_args!("it is glTF {version:?}; only glTF 2 is supported")));
        }
        None => return Err(malformed("it has no asset.version, so it is not glTF 2")),
    }
    if let Some(needed) =
        value.pointer("/asset/minVersion").and_then(Value::as_str).filter(|&needed| needed != "2.0")
    {
        return Err(malformed(format_args!("it needs glTF {needed:?}; only glTF 2.0 is supported")));
    }
    Ok(value)
}

/// The ranges of a GLB file's JSON and binary chunks. Unknown chunks are skipped, as glTF says.
fn split_glb(bytes: &[u8]) -> Result<(Range<usize>, Option<Range<usize>>), Problem> {
    let cut_short = |needed: usize| {
        malformed(format_args!("it is cut short: it has {} bytes, and needs {needed}", bytes.len()))
    };
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(|| cut_short(at + 4))?;
        Ok::<_, Problem>(u32::from_le_bytes(*word) as usize)
    };
    let version = word(4)?;
    if version != 2 {
        return Err(malformed(format_args!("it is binary glTF {version}; only glTF 2 is supported")));
    }
    let (mut json, mut binary, mut at) = (None, None, HEADER_BYTES);
    while at + 8 <= word(8)? {
        let end = (at + 8).saturating_add(word(at)?);
        let chunk = bytes.get(at + 8..end).map(|_| at + 8..end).ok_or_else(|| cut_short(end))?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at = end;
    }
    Ok((json.ok_or_else(|| malformed("it has no JSON chunk"))?, binary))
}
