//! Decodes a buffer view that meshoptimizer has compressed.

use std::borrow::Cow;

use engine_site::Task;
use meshoptimizer_rs::{Workspace, codec};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Filter {
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// A view to decode.
#[derive(Serialize, Deserialize)]
pub struct Meshopt<'b> {
    #[serde(with = "engine_site::plain")]
    pub(crate) source: Cow<'b, [u8]>,
    pub(crate) count: usize,
    pub(crate) stride: usize,
    pub(crate) mode: Mode,
    pub(crate) filter: Filter,
}

/// A decoded view.
#[derive(Serialize, Deserialize)]
pub struct View(#[serde(with = "engine_site::plain")] pub(crate) Vec<u8>);

impl Task for Meshopt<'_> {
    const NAME: &'static str = "meshopt";
    type Output = Result<View, String>;

    fn run(self) -> Self::Output {
        let (Self { source, count, stride, mode, filter }, workspace) = (self, &mut Workspace::default());
        let decoded = match mode {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, &source, workspace),
            Mode::Triangles => codec::decode_index_buffer(count, stride, &source, workspace),
            Mode::Indices => codec::decode_index_sequence(count, stride, &source, workspace),
        };
        let mut bytes = decoded.map_err(|error| error.to_string())?;
        let filtered = match filter {
            Filter::None => Ok(()),
            Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace),
            Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace),
            Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace),
            Filter::Color => codec::decode_filter_color(&mut bytes, count, stride, workspace),
        };
        filtered.map(|()| View(bytes)).map_err(|error| error.to_string())
    }
}
