//! Files and pixels from a page: URLs, dropped files, and elements.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use engine_scene::{Image, Texels};
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlElement;

use crate::{LoadError, LoadOptions, Problem, error::Context, job::Job};

#[wasm_bindgen(module = "/src/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = acceptDrop)]
    fn accept_js_drop(transfer: &JsValue) -> Promise;
    #[wasm_bindgen(js_name = download)]
    fn start_download(
        path: &str,
        named: Option<&str>,
        folder: Option<&str>,
        limit: f64,
        count: &JsValue,
        control: &AbortController,
        site: &JsValue,
    ) -> Promise;
    #[wasm_bindgen(js_name = readElement, catch)]
    fn read_pixels(element: &HtmlElement, limit: u32) -> Result<ImageData, JsValue>;

    type ImageData;
    #[wasm_bindgen(method, getter)]
    fn width(this: &ImageData) -> u32;
    #[wasm_bindgen(method, getter)]
    fn height(this: &ImageData) -> u32;
    #[wasm_bindgen(method, getter)]
    fn data(this: &ImageData) -> Vec<u8>;
}

#[wasm_bindgen]
extern "C" {
    type AbortController;
    #[wasm_bindgen(constructor)]
    fn new() -> AbortController;
    #[wasm_bindgen(method)]
    fn abort(this: &AbortController);
}

/// Aborts a download when its load is dropped.
struct Cancel(AbortController);

impl Drop for Cancel {
    fn drop(&mut self) {
        self.0.abort();
    }
}

fn problem(error: JsValue) -> Problem {
    io::Error::other(String::from(error.unchecked_into::<js_sys::Error>().message())).into()
}

pub(crate) async fn download(file: &Path, named: Option<&Path>, job: &Arc<Job>) -> Result<Vec<u8>, Problem> {
    let (counted, limit) = (job.clone(), job.options.max_bytes);
    let cancel = Cancel(AbortController::new());
    // JavaScript owns this closure, since a last chunk may arrive after the load is dropped.
    let count = Closure::<dyn Fn(f64, f64)>::new(move |expected: f64, arrived: f64| {
        counted.count_download(expected as u64, arrived as u64)
    });
    let folder = job.options.folder.as_deref().map(Path::to_string_lossy);
    let started = start_download(
        &file.to_string_lossy(),
        named.map(Path::to_string_lossy).as_deref(),
        folder.as_deref(),
        limit as f64,
        &count.into_js_value(),
        &cancel.0,
        &engine_site::Site::of_page().map_or(JsValue::UNDEFINED, JsValue::from),
    );
    let outcome = JsFuture::from(started).await.map_err(problem)?;
    match outcome.as_f64() {
        Some(bytes) => Err(Problem::TooLarge { bytes: bytes as u64, limit }),
        None => Ok(outcome.unchecked_into::<Uint8Array>().to_vec()),
    }
}

/// Gives a path to each file of a `DataTransfer`, folders included. This function must be called during
/// the `drop` event, as the runner does.
#[doc(hidden)]
pub fn accept_drop(transfer: &JsValue) -> impl Future<Output = Result<Vec<PathBuf>, Problem>> + use<> {
    let paths = JsFuture::from(accept_js_drop(transfer));
    async {
        let paths: Array = paths.await.map_err(problem)?.unchecked_into();
        Ok(paths.iter().filter_map(|path| path.as_string().map(PathBuf::from)).collect())
    }
}

/// Copies what a canvas, an image or a video shows now, scaled down to the texture limit.
pub fn read_element(element: &HtmlElement, options: &LoadOptions) -> Result<Image, LoadError> {
    let read = || {
        let pixels = read_pixels(element, options.max_texture_size.max(1)).map_err(problem)?;
        Ok::<_, Problem>(Image::new(
            pixels.width(),
            pixels.height(),
            Texels::Rgba8(pixels.data().as_chunks().0.to_vec()),
        )?)
    };
    read().in_file(Path::new(&element.tag_name().to_lowercase()))
}
