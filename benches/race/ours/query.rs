//! Reads a page's query.

use anyhow::{Context, Result, bail};
use engine_core::{device::setting as query, prelude::*};

pub(crate) fn query_is(name: &str, value: &str) -> bool {
    query(name).as_deref() == Some(value)
}

/// The URL of a file that the query names. Its path starts at the site's root, one folder above this page.
pub(crate) fn query_url(name: &str) -> Option<String> {
    query(name).map(|path| format!("../{path}"))
}

/// A point that the query gives as `X,Y,Z`.
pub(crate) fn query_point(name: &str) -> Result<Vec3> {
    let text = query(name).with_context(|| format!("the query has no `{name}`"))?;
    let numbers: Result<Vec<f32>, _> = text.split(',').map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[x, y, z]) if vec3(x, y, z).is_finite() => Ok(vec3(x, y, z)),
        _ => bail!("`{name}` must be three numbers, as in 1,2,3, and is {text:?}"),
    }
}
