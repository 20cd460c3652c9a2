//! The viewer as a command.

use std::{process::ExitCode, time::Instant};

use clap::Parser;

use crate::{
    cli::{Cli, Command},
    commands,
};

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let started = Instant::now();
    engine_core::log_to_stderr();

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
        Some(Command::Bake(args)) => pollster::block_on(commands::bake(args)),
        Some(Command::Info(args)) => pollster::block_on(commands::info(args)),
        Some(Command::Doctor(args)) => pollster::block_on(commands::doctor(args)),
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
