//! The viewer as a command.

use std::{io::Write, process::ExitCode, time::Instant};

use clap::Parser;

use crate::{
    cli::{Cli, Command},
    commands,
};

/// Errors from everything, and warnings from the engine. The modules that are off report each driver and context
/// that wgpu tries before one works, each readback that it emulates (`gles::adapter`), and a desktop with no theme.
pub const LOG_FILTER: &str =
    "error,engine=warn,wgpu_hal::gles::egl=off,wgpu_hal::gles::adapter=off,sctk_adwaita=off";

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let started = Instant::now();
    let filter = env_logger::Env::default().default_filter_or(LOG_FILTER);
    env_logger::Builder::from_env(filter)
        .format(|out, record| match record.level() {
            log::Level::Warn => writeln!(out, "warning: {}", record.args()),
            level => {
                writeln!(out, "{}: {}: {}", level.as_str().to_lowercase(), record.target(), record.args())
            }
        })
        .init();

    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            eprintln!("{}", crate::cli::one_line(&error));
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    let result = match &cli.command {
        None => commands::window(&cli.window),
        Some(Command::Render(args)) => pollster::block_on(commands::render(&args.show, &args.out)),
        Some(Command::Info(args)) => pollster::block_on(commands::info(args)),
        Some(Command::Bench(args)) => pollster::block_on(commands::bench(args, started)),
        Some(Command::Sheet(args)) => pollster::block_on(commands::sheet(args)),
        Some(Command::Check(args)) => return commands::check(args),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
