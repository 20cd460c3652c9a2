//! What the commands share with the tests.

mod server;
mod target;

pub use server::Server;
pub use target::Target;

/// The commit of the last release. `tests/released` records what it promised.
pub const RELEASE: &str = "aaa0787";

/// What `cargo xtask test-web` builds for a browser.
pub const BROWSER_PROGRAMS: [&str; 15] = [
    "viewer",
    "guest",
    "adventure",
    "configurator",
    "custom_material",
    "gbuffer_paint",
    "gbuffer_channel",
    "hello",
    "selection_mask",
    "compute",
    "post_effect",
    "room",
    "unchecked",
    "water",
    "wireframe",
];
