//! The renderer's loops over objects: where each is, which a camera sees, at what detail, and in which order. No GPU.
//!
//! The loops are a crate of their own so that a web build can optimise them for speed, and the other crates for size.
//! Their entry points are never inlined, which would make them part of a function that is optimised for size. Only
//! `engine-render` uses this crate, and any release may change it.

mod drawable;
mod frustum;
mod grouping;
mod lod;
mod objects;
mod occlusion;
mod screen_grid;
mod spheres;
mod update;
mod visibility;

pub use drawable::{BatchId, BatchTraits, DrawRequest, Drawable, RenderQueue, Variation};
pub use frustum::Frustum;
pub use grouping::{Group, Grouping};
pub use lod::{LodClass, LodHistory, LodSelector};
pub use objects::{ObjectFilter, Objects};
pub use occlusion::{OcclusionCuller, SoftwareOcclusion};
pub use screen_grid::{GRID_CELLS, ScreenGrid};
pub use update::{
    InstanceRecord, MaterialInfo, UpdateInputs, UpdateResult, append, extend_with_rows, rows_of,
};
pub use visibility::{CullInput, OpaqueObject, SortedObject, VisibleSet};
