//! The URIs of buffers and images.

use crate::{
    Problem,
    confinement::{FileKind, Scope},
    error::{Context, malformed},
    job::Job,
    named_files::NamedFiles,
};

/// The bytes of a data URI or of a file relative to the model, and the scope that admitted them.
pub(super) fn fetch(
    uri: &str,
    kind: FileKind,
    files: &NamedFiles,
    job: &Job,
) -> Result<(Vec<u8>, Scope), Problem> {
    let (bytes, scope) = match embedded(uri) {
        Some(bytes) => (bytes?, Scope::Own),
        None => {
            let name = relative_path(uri)?;
            files.read(&name, kind, job).in_part(format_args!("{name:?}"))?
        }
    };
    job.spend(bytes.len() as u64).map(|()| (bytes, scope))
}

/// The bytes of a data URI, or `None` for any other URI.
fn embedded(uri: &str) -> Option<Result<Vec<u8>, Problem>> {
    let decoded = data_url::DataUrl::process(uri).ok()?.decode_to_vec();
    Some(decoded.map(|(bytes, _)| bytes).map_err(|_| malformed("its data URI is not valid base64")))
}

/// A URI as a percent-decoded path with forward slashes. Other hosts and absolute paths are refused.
pub(super) fn relative_path(uri: &str) -> Result<String, Problem> {
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    if path.starts_with('/') || path.split('/').next().is_some_and(|first| first.contains(':')) {
        let shown: String = uri.chars().take(200).collect();
        return Err(malformed(format_args!(
            "{shown:?} is not relative to the file; other hosts and absolute paths are refused"
        )));
    }
    Ok(path)
}
