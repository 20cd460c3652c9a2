//! What the commands share with the tests.

mod server;
mod target;

pub use server::Server;
pub use target::Target;

/// What `cargo xtask test-web` builds for a browser.
pub const BROWSER_PROGRAMS: [&str; 12] = [
    "viewer",
    "configurator",
    "custom_material",
    "decals",
    "gbuffer_channel",
    "hello",
    "outline",
    "particles",
    "post_effect",
    "unchecked",
    "water",
    "wireframe",
];
