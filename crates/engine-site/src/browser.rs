//! The two ends of a task in a browser: the page's and the worker's.

use futures_util::FutureExt;
use js_sys::{Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::{Task, WorkerError};

#[wasm_bindgen(module = "/src/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = ownSite)]
    fn own_site() -> Option<Site>;
}

#[wasm_bindgen]
extern "C" {
    /// The `Site` of `site/loader.js`.
    pub type Site;
    #[wasm_bindgen(method, js_name = runTask)]
    fn run_task(this: &Site, name: &str, input: &[u8]) -> Promise;
    #[wasm_bindgen(method, js_name = decodeImage)]
    fn start_decoding(this: &Site, file: &[u8]) -> Promise;
    #[wasm_bindgen(method, js_name = pause)]
    fn start_pause(this: &Site) -> Option<Promise>;
    /// Has the site's program for WebGL2 start in this one's place, if there is one. Returns whether it will.
    #[wasm_bindgen(method, js_name = fallBack)]
    pub fn fall_back(this: &Site) -> bool;

    /// A function of `site/worker.js`.
    #[wasm_bindgen(js_name = engineServe)]
    fn serve_with(run: JsValue);
}

async fn outcome(promise: Promise) -> Result<JsValue, WorkerError> {
    JsFuture::from(promise)
        .await
        .map_err(|error| WorkerError(error.unchecked_into::<js_sys::Error>().message().into()))
}

impl Site {
    /// The site that has started this program, unless a page has done so itself.
    pub fn of_page() -> Option<Self> {
        own_site()
    }

    fn required() -> Result<Self, WorkerError> {
        own_site().ok_or_else(|| WorkerError("the program was not started by its site's game.js".to_owned()))
    }

    pub(crate) async fn pause(&self) {
        while let Some(pause) = self.start_pause() {
            _ = JsFuture::from(pause).await;
        }
    }

    /// A PNG, JPEG or WebP file's RGBA texels, if the browser gives exactly those that it holds.
    pub async fn decode_image(file: &[u8]) -> Result<Option<Vec<[u8; 4]>>, WorkerError> {
        let pixels = outcome(Self::required()?.start_decoding(file)).await?;
        Ok(pixels.dyn_into::<Uint8Array>().ok().map(|pixels| {
            let mut texels = vec![[0; 4]; pixels.length() as usize / 4];
            pixels.copy_to(texels.as_flattened_mut());
            texels
        }))
    }
}

fn garbled(error: postcard::Error) -> WorkerError {
    WorkerError(format!("a worker's message is damaged: {error}"))
}

/// Runs a task in a worker.
pub async fn run_in_worker<T: Task>(task: T) -> Result<T::Output, WorkerError> {
    let output = exchange(T::NAME, postcard::to_allocvec(&task)).await?;
    postcard::from_bytes(&output).map_err(garbled)
}

async fn exchange(name: &str, input: postcard::Result<Vec<u8>>) -> Result<Vec<u8>, WorkerError> {
    let site = Site::required()?;
    let started = site.run_task(name, &input.map_err(garbled)?);
    let output = outcome(started).await?;
    site.pause().await;
    Ok(output.unchecked_into::<Uint8Array>().to_vec())
}

/// The `main` of a worker's program.
pub fn serve<T: Task + DeserializeOwned>() {
    let run = |input: Vec<u8>| {
        let output = postcard::from_bytes(&input).and_then(|task: T| postcard::to_allocvec(&task.run()));
        output.map_err(|error| JsError::from(garbled(error)))
    };
    serve_with(Closure::<dyn Fn(Vec<u8>) -> Result<Vec<u8>, JsError>>::new(run).into_js_value());
}

/// Has a future go on by itself, whether its result is polled or not, until that is dropped.
pub fn spawned<T: 'static>(future: impl Future<Output = T> + 'static) -> impl Future<Output = T> + Unpin {
    let (remote, handle) = future.remote_handle();
    wasm_bindgen_futures::spawn_local(remote);
    handle
}
