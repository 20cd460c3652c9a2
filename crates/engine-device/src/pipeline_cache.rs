//! Keeps a driver's compiled pipelines from one start to the next. Of wgpu's backends only Vulkan offers that, and
//! Android's drivers keep none themselves.
//!
//! The file is a CRC-32 and then wgpu's data. It is only a cache: one that cannot be read or written is done without.

use std::{
    fs, io,
    io::Write,
    path::{Path, PathBuf},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::JoinHandle,
};

/// A driver never drops the pipelines of a game's earlier versions, so a larger file is begun anew.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub(crate) struct PipelineCache {
    raw: wgpu::PipelineCache,
    file: PathBuf,
    /// Whether a pipeline has been made since the last save.
    has_news: AtomicBool,
    saving: Mutex<Option<JoinHandle<()>>>,
}

fn read(file: &Path) -> Option<Vec<u8>> {
    let bytes = file
        .metadata()
        .ok()
        .filter(|metadata| metadata.len() <= MAX_BYTES)
        .and_then(|_| fs::read(file).ok())?;
    let (sum, data) = bytes.split_first_chunk()?;
    (u32::from_le_bytes(*sum) == crc32fast::hash(data)).then(|| data.to_vec())
}

fn write(file: &Path, data: &[u8]) -> io::Result<()> {
    if read(file).is_some_and(|known| known == data) {
        return Ok(());
    }
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&crc32fast::hash(data).to_le_bytes()).and_then(|()| draft.write_all(data))?;
    Ok(draft.persist(file).map(drop)?)
}

impl PipelineCache {
    /// The cache of a device that has the feature.
    pub(crate) fn open(device: &wgpu::Device, adapter: &wgpu::Adapter, folder: &Path) -> Option<Self> {
        let name = wgpu::util::pipeline_cache_key(&adapter.get_info());
        let file = folder.join(name.filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE))?);
        let data = read(&file);
        let descriptor =
            wgpu::PipelineCacheDescriptor { label: Some("engine"), data: data.as_deref(), fallback: true };
        #[allow(unsafe_code, reason = "wgpu cannot check a driver's data")]
        // SAFETY: the data is what `get_data` gave, as its checksum shows, and wgpu refuses that of another driver.
        let raw = unsafe { device.create_pipeline_cache(&descriptor) };
        Some(Self { raw, file, has_news: false.into(), saving: Mutex::default() })
    }

    /// The cache to make a pipeline with.
    pub(crate) fn for_pipeline(&self) -> wgpu::PipelineCache {
        self.has_news.store(true, Relaxed);
        self.raw.clone()
    }

    /// Writes the file on another thread, if there is anything new and no write is under way.
    pub(crate) fn save(&self) {
        let Ok(mut saving) = self.saving.lock() else { return };
        if saving.as_ref().is_none_or(JoinHandle::is_finished) && self.has_news.swap(false, Relaxed) {
            let (raw, file) = (self.raw.clone(), self.file.clone());
            let save = move || {
                if let Some(Err(error)) = raw.get_data().map(|data| write(&file, &data)) {
                    log::info!("the pipeline cache {file:?} is not saved: {error}");
                }
            };
            *saving = std::thread::Builder::new().spawn(save).ok();
        }
    }

    fn wait(&mut self) {
        _ = self.saving.get_mut().ok().and_then(Option::take).map(JoinHandle::join);
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        self.wait();
        self.save();
        self.wait();
    }
}
