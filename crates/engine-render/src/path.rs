/// How opaque surfaces are lit. Both paths use the same lighting code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenderPath {
    /// Into a G-buffer, and then once a pixel.
    Deferred,
    /// As they are drawn. This moves fewer bytes, which suits tile-based GPUs.
    Forward,
}
