//! The viewer as a web page. Its query holds the flags: `?show=gbuffer&view=normal&floor`.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;
use engine_core::prelude::*;
use web_sys::{UrlSearchParams, js_sys::Array};

use crate::{app, cli::Cli};

fn command_line() -> Option<Vec<String>> {
    let query = UrlSearchParams::new_with_str(&web_sys::window()?.location().search().ok()?).ok()?;
    let mut words = vec!["viewer".to_owned()];
    for item in query.entries() {
        let item = Array::from(&item.ok()?);
        let (name, value) = (item.get(0).as_string()?, item.get(1).as_string()?);
        // Any other item is the engine's, or that of whoever linked here.
        if crate::cli::is_window_flag(&name) {
            words.push(if value.is_empty() { format!("--{name}") } else { format!("--{name}={value}") });
        }
    }
    words.extend(query.get("show").into_iter().flat_map(|subject| ["--".to_owned(), subject]));
    Some(words)
}

/// Starts the viewer on the page's canvas. A failure reaches the page as an `engine-error` event.
pub fn main() -> ExitCode {
    let started = match Cli::try_parse_from(command_line().unwrap_or_default()) {
        Ok(cli) => app::open(&cli.window),
        Err(error) => run(Config::default(), async move |_| {
            Err::<fn(&mut Engine, &Tick) -> Result<()>, _>(anyhow!(crate::cli::one_line(&error)))
        }),
    };
    started.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
