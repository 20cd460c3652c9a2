use crate::{Problem, error::malformed};

/// `None` if it is not a data URI.
pub(super) fn embedded(uri: &str) -> Option<Result<Vec<u8>, Problem>> {
    let decoded = data_url::DataUrl::process(uri).ok()?.decode_to_vec();
    Some(decoded.map(|(bytes, _)| bytes).map_err(|_| malformed("its data URI is not valid base64")))
}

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
