//! The command `engine-ship`.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Parser;
use engine_ship::{Options, Server};

/// Builds the game in this folder into a static site, under `target/sites`.
#[derive(Parser)]
#[command(version)]
struct Command {
    #[command(flatten)]
    options: Options,
    /// Serves the site to this machine, once it is built.
    #[arg(long)]
    serve: bool,
    /// The port to serve on. If it is taken, any free one is used.
    #[arg(long, default_value_t = 8000)]
    port: u16,
}

fn run(command: &Command) -> Result<()> {
    let sites = engine_ship::build(&command.options)?;
    sites.iter().for_each(|site| eprintln!("{site}"));
    if command.serve {
        let [site] = &sites[..] else { bail!("--serve takes one program") };
        let server = Server::new(&site.folder, command.port).or_else(|_| Server::new(&site.folder, 0))?;
        eprintln!("Open {} in a browser. Ctrl+C stops the server.", server.url());
        server.run();
    }
    Ok(())
}

fn main() -> ExitCode {
    run(&Command::parse())
        .inspect_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
