//! The system's dialogs for choosing what to open: the file chooser and, in a page, the prompt for a URL.

use std::{path::PathBuf, pin::Pin};

#[cfg(target_arch = "wasm32")]
use wasm_bindgen::prelude::*;

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen(module = "/src/page.js")]
extern "C" {
    #[wasm_bindgen(js_name = chooseFiles)]
    fn choose_files();
}

pub(super) type Chooser = Pin<Box<dyn Future<Output = Vec<PathBuf>>>>;

#[cfg(not(any(target_arch = "wasm32", target_os = "android", target_os = "ios")))]
pub(super) fn open() -> Chooser {
    let dialog = rfd::AsyncFileDialog::new().set_title("Open a model or an environment").pick_files();
    Box::pin(async { dialog.await.into_iter().flatten().map(PathBuf::from).collect() })
}

/// In a page, the chosen files arrive as a drop.
#[cfg(any(target_arch = "wasm32", target_os = "android", target_os = "ios"))]
pub(super) fn open() -> Chooser {
    #[cfg(target_arch = "wasm32")]
    choose_files();
    Box::pin(std::future::ready(Vec::new()))
}

/// Prompts for a URL. A canvas raises no keyboard on a phone, and offers no Paste. The browser's own dialog does both.
#[cfg(target_arch = "wasm32")]
pub(super) fn ask_for_url(typed: &str) -> Option<String> {
    web_sys::window()?.prompt_with_message_and_default("The URL of a model or an environment", typed).ok()?
}
