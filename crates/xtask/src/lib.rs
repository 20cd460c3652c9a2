//! What the commands share with the tests.

mod target;

pub use target::Target;

/// The commit of the last release. `tests/released` records what it promised.
pub const RELEASE: &str = "c66f13f";

/// The examples that `cargo xtask test-web` compares with the desktop's pictures.
pub const BROWSER_EXAMPLES: [&str; 4] = ["hello", "wireframe", "custom_material", "compute"];

/// The examples that only the release check compares, since they are slow in a browser and seldom differ.
pub const MORE_BROWSER_EXAMPLES: [&str; 9] = [
    "toon",
    "showroom",
    "pond",
    "post_effect",
    "selection_mask",
    "gbuffer_channel",
    "gbuffer_paint",
    "water",
    "room",
];

/// The other programs that the browser tests open.
pub const BROWSER_PROGRAMS: [&str; 6] =
    ["viewer", "guest", "stand", "adventure", "configurator", "unchecked"];
