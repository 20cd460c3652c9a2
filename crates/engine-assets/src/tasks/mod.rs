//! The work that a shipped site does in workers. Each has a program in `bin/`.

#[cfg(feature = "draco")]
mod draco;
pub(crate) mod images;
#[cfg(feature = "meshopt")]
pub(crate) mod meshopt;
mod tangents;

#[cfg(feature = "draco")]
pub use draco::{Draco, DracoMesh};
#[cfg(feature = "exr")]
pub use images::Exr;
#[cfg(feature = "ktx2")]
pub use images::Ktx2;
pub use images::{Hdr, Raster};
#[cfg(feature = "meshopt")]
pub use meshopt::Meshopt;
pub use tangents::Tangents;
