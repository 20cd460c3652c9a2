//! WebGPU compatibility mode as data: levels, limits, features and rules. Nothing here needs a GPU.

mod attachments;
mod fault;
mod feature;
mod level;
mod limit;
mod profile;
mod rule;
mod violation;

pub use attachments::{AttachmentCost, format_name};
pub use fault::DriverFault;
pub use feature::{Feature, Features, LanguageFeature};
pub use level::Level;
pub use limit::{Limit, Limits};
pub use profile::{Profile, fit_within};
pub use rule::Rule;
pub use violation::{Location, UnknownName, Violation};

/// Whether this is a site that `engine-ship` has built for players. It has no shader checker, and decodes in workers.
#[doc(hidden)]
pub const IS_SHIPPED: bool = cfg!(engine_shipped);
