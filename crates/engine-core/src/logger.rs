//! Shows the engine's warnings on a desktop. A browser's go to its console.

use std::io::Write;

/// Errors from everything, and warnings from the engine. The modules that are off report each driver and context
/// that wgpu tries before one works, each readback that it emulates (`gles::adapter`), and a desktop with no theme.
pub const LOG_FILTER: &str =
    "error,engine=warn,wgpu_hal::gles::egl=off,wgpu_hal::gles::adapter=off,sctk_adwaita=off";

/// Prints warnings and errors to stderr, unless the program has a logger already. `RUST_LOG` overrides [`LOG_FILTER`].
///
/// [`run`](crate::run) calls this. A game with a loop of its own may.
pub fn log_to_stderr() {
    let mut logger = env_logger::Builder::from_env(env_logger::Env::default().default_filter_or(LOG_FILTER));
    logger.format(|out, record| match record.level() {
        log::Level::Warn => writeln!(out, "warning: {}", record.args()),
        level => writeln!(out, "{}: {}: {}", level.as_str().to_lowercase(), record.target(), record.args()),
    });
    _ = logger.try_init();
}
