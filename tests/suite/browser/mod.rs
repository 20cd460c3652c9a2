//! The viewer and the examples in Chromium. `cargo xtask test-web` installs it, and builds them for it.

pub(crate) mod chromium;
mod drivers;
mod input;
mod page;
mod phone;
mod pictures;
mod screen;
mod shipped;
mod workers;

use std::{path::PathBuf, sync::LazyLock};

use engine_ship::Server;
pub(crate) use pictures::{MARGIN, native};

fn sites() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(3).unwrap().join("sites")
}

pub(crate) fn url(program: &str, query: &str) -> String {
    static ROOT: LazyLock<String> = LazyLock::new(|| {
        let server = Server::new(&sites(), 0).unwrap();
        let url = server.url();
        std::thread::spawn(move || server.run());
        url
    });
    format!("{}{program}/?{query}", *ROOT)
}
