/// How opaque surfaces are lit. Both paths use the same lighting code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenderPath {
    /// Surfaces are drawn to a G-buffer, and then lit once for each pixel.
    Deferred,
    /// Surfaces are lit as they are drawn. This moves fewer bytes, which suits tile-based GPUs.
    Forward,
}
