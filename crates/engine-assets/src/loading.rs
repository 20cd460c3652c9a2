//! Loading that does not stall a frame.

use std::{
    path::PathBuf,
    pin::Pin,
    sync::Arc,
    task::{self, Poll, Waker},
};

use engine_scene::{Environment, Image, Model};
use futures_util::future::{LocalBoxFuture, MaybeDone};

use crate::{
    LoadError, LoadOptions, Problem, Source, disk, environment,
    error::Context,
    gltf::{self, Parsed},
    image::{self, Purpose},
    job::Job,
    named_files::NamedFiles,
    threads::work,
};

/// A load in progress. Await it, or call [`take`](Self::take) in each frame. Dropping it cancels a download.
#[must_use]
pub struct Loading<T> {
    pub(crate) job: Arc<Job>,
    future: MaybeDone<LocalBoxFuture<'static, Result<T, LoadError>>>,
}

impl<T> std::fmt::Debug for Loading<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loading").field("progress", &self.job.progress()).finish_non_exhaustive()
    }
}

impl<T: 'static> Loading<T> {
    fn new(
        path: PathBuf,
        options: &LoadOptions,
        load: impl AsyncFnOnce(PathBuf, Arc<Job>) -> Result<T, Problem> + 'static,
    ) -> Self {
        let job = Job::new(options);
        let shared = job.clone();
        let future: LocalBoxFuture<_> = Box::pin(async move {
            let outcome = load(path.clone(), shared.clone()).await;
            shared.end();
            outcome.in_file(&path)
        });
        // The load starts now, so that loads which are awaited in turn run together.
        #[cfg(target_arch = "wasm32")]
        let future: LocalBoxFuture<_> = Box::pin(engine_site::spawned(future));
        let mut future = MaybeDone::Future(future);
        _ = Pin::new(&mut future).poll(&mut task::Context::from_waker(Waker::noop()));
        Self { job, future }
    }

    /// The share of the decoding or, in a browser, of the download that is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.job.progress()
    }

    /// Polls the load without waiting. The result is returned only once.
    pub fn take(&mut self) -> Option<Result<T, LoadError>> {
        match Pin::new(self).poll(&mut task::Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Some(result),
            Poll::Pending => None,
        }
    }
}

impl<T> Drop for Loading<T> {
    fn drop(&mut self) {
        self.job.end();
    }
}

impl<T> Future for Loading<T> {
    type Output = Result<T, LoadError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut task::Context) -> Poll<Self::Output> {
        if matches!(self.future, MaybeDone::Future(_)) {
            task::ready!(Pin::new(&mut self.future).poll(context));
        }
        Pin::new(&mut self.future).take_output().map_or(Poll::Pending, Poll::Ready)
    }
}

/// Loads a `.gltf` or `.glb` file, whatever its extension, and logs its warnings.
pub fn load_model(source: impl Into<Source>, options: &LoadOptions) -> Loading<Model> {
    let Source { path, reader } = source.into();
    Loading::new(path, options, async |path, job| {
        let file = path.clone();
        let model = match reader {
            None => {
                work(async move || {
                    gltf::decode(Parsed::new(disk::read(&file, &job)?)?, &job, &NamedFiles::on_disk(file))
                        .await
                })
                .await?
            }
            Some(reader) => {
                let bytes = reader.read(&file, None, &job).await?;
                let parsed = work(async move || Parsed::new(bytes)).await?;
                let files = NamedFiles::fetch(file, &parsed.references(), &reader, &job).await?;
                work(async move || gltf::decode(parsed, &job, &files).await).await?
            }
        };
        model.warnings().iter().for_each(|warning| log::warn!("{path:?}: {warning}"));
        Ok(model)
    })
}

async fn load_faces(
    Source { path, reader }: Source,
    purpose: Purpose,
    job: Arc<Job>,
) -> Result<Vec<Image>, Problem> {
    let fetched = match reader {
        Some(reader) => Some(reader.read(&path, None, &job).await?),
        None => None,
    };
    work(async move || {
        let bytes = fetched.map_or_else(|| disk::read(&path, &job), Ok)?;
        image::decode_file(&path, &bytes, purpose, &job).await
    })
    .await
}

/// Loads a file's bytes without decoding them, such as a font or a `.cube` file.
pub fn load_bytes(source: impl Into<Source>, options: &LoadOptions) -> Loading<Vec<u8>> {
    let Source { path, reader } = source.into();
    Loading::new(path, options, async |path, job| match reader {
        Some(reader) => reader.read(&path, None, &job).await,
        None => work(async move || disk::read(&path, &job)).await,
    })
}

/// Loads a PNG, JPEG or Radiance HDR file, whatever its extension; or WebP, EXR or KTX2, with their cargo features.
pub fn load_image(source: impl Into<Source>, options: &LoadOptions) -> Loading<Image> {
    let source = source.into();
    Loading::new(source.path.clone(), options, async |_, job| {
        image::only_face(load_faces(source, Purpose::Texture, job).await?)
    })
}

/// Loads an equirectangular image, a KTX2 cube, or a folder of six faces named `posx` to `negz`, `px` to `nz`, or
/// `right`, `left`, `top`, `bottom`, `front` and `back`, in any letter case.
pub fn load_environment(source: impl Into<Source>, options: &LoadOptions) -> Loading<Environment> {
    let source = source.into();
    Loading::new(source.path.clone(), options, async |path, job| {
        if source.reader.is_none() && path.is_dir() {
            return work(async move || environment::from_folder(&path, &job).await).await;
        }
        environment::from_faces(load_faces(source, Purpose::Sky, job).await?)
    })
}
