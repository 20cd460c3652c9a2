//! The viewer as a web page.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use engine_core::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{UrlSearchParams, js_sys::Array};

use crate::{
    app,
    cli::{Cli, Command, ShowArgs},
    doctor::examine,
    files::Subject,
    query,
};

#[wasm_bindgen(module = "/src/page.js")]
extern "C" {
    #[wasm_bindgen(js_name = showFirstDownload)]
    fn show_first_download(name: &str);
    #[wasm_bindgen(js_name = showReport)]
    fn show_report(text: &str, is_finished: bool);
}

fn query_items() -> Option<Vec<(String, String)>> {
    let query = UrlSearchParams::new_with_str(&web_sys::window()?.location().search().ok()?).ok()?;
    let pair = |item: Array| item.get(0).as_string().zip(item.get(1).as_string());
    query.entries().into_iter().map(|item| pair(Array::from(&item.ok()?))).collect()
}

fn name_downloads(args: &ShowArgs) {
    let model = Some(&args.subject).filter(|subject| Subject::built_in(subject).is_none());
    let names: Vec<_> = model.into_iter().chain(&args.env).map(|path| path.to_string_lossy()).collect();
    if !names.is_empty() {
        show_first_download(&names.join(" and "));
    }
}

/// Starts the viewer on the page's canvas. A failure reaches the page as an `engine-error` event.
pub fn main() -> ExitCode {
    let started = match query::parse(&query_items().unwrap_or_default()) {
        Ok((Cli { command: Some(Command::Doctor(args)), .. }, _)) => {
            wasm_bindgen_futures::spawn_local(async move {
                let report = examine(&args, |lines| show_report(lines, false)).await;
                show_report(
                    &report.map_or_else(|error| format!("FAIL: {error:#}"), |report| report.text),
                    true,
                );
            });
            Ok(())
        }
        Ok((cli, notes)) => {
            name_downloads(&cli.window.show);
            app::open(&cli.window, notes)
        }
        Err(error) => run(Config::default().title("viewer"), async move |_| {
            Err::<fn(&mut Engine, &Tick) -> Result<()>, _>(anyhow!(crate::cli::one_line(&error)))
        }),
    };
    started.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
