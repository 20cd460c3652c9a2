mod bake;
mod bench;
mod check;
mod doctor;
mod info;
mod picture_file;
mod render;
mod sheet;
mod window;

use std::io::Write;

pub(crate) use bake::bake;
pub(crate) use bench::bench;
pub(crate) use check::check;
pub(crate) use doctor::doctor;
pub(crate) use info::info;
pub(crate) use render::render;
pub(crate) use sheet::sheet;
pub(crate) use window::window;

/// Prints a line. Unlike `println!` it does not panic when the reader has gone, as under `| head`.
fn print(text: impl std::fmt::Display) -> std::io::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
