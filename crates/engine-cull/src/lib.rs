//! The renderer's loops over objects: where each is, which a camera sees, at what detail, and in which order. No GPU.
//!
//! The loops are a crate of their own so that a web build can optimise them for speed, and the other crates for size.
//! Their entry points are never inlined, which would make them part of a function that is optimised for size. Only
//! `engine-render` uses this crate, and any release may change it.

mod cells;
mod drawable;
mod frustum;
mod grade;
mod grouping;
mod hidden;
mod objects;
mod placing;
mod sight;
mod spheres;

pub use cells::{CELLS, Cells};
pub use drawable::{BatchId, BatchTraits, Drawable, Request, Role};
pub use frustum::Frustum;
pub use grade::{Grade, GradeMemory, Grading};
pub use grouping::{Group, Grouping};
pub use hidden::{HiddenCulling, Walls};
pub use objects::{Objects, Wanted};
pub use placing::{InstanceRecord, Leftovers, MaterialFacts, Sources, append, extend_with_rows, rows_of};
pub use sight::{Look, SeeThrough, Seen, Sight};
