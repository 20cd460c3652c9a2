//! The system's file chooser.

use std::{path::PathBuf, pin::Pin};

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
    crate::page::choose_files();
    Box::pin(std::future::ready(Vec::new()))
}
