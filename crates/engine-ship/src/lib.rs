//! Builds a game into a static site, and serves it. `docs/web.md` is the manual of the command.

mod assets;
mod bindings;
mod cargo;
mod options;
mod project;
mod script;
mod server;
mod shaders;
mod shrink;
mod similarity;
mod site;

pub use options::Options;
pub use server::Server;
pub use site::{Site, build};
