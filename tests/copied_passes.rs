//! The built-in passes, compiled again outside `engine-render`. Here they have only the public API, and types that the
//! renderer does not know, as a game's copies would.

// Their unit tests run in `engine-render`.
#[cfg(not(test))]
#[path = "../crates/engine-render/src/passes/mod.rs"]
pub mod passes;
