//! Reloads shader files. An edit is tried on a whole frame, and taken back if that fails.
//!
//! A shader of `shader!` or `custom_material!` follows the very file that was embedded, if that is watched. Any other
//! shader follows a file that had the shader's text when watching started.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use engine_resources::{Gpu, Shader, Texture};

use super::Engine;
use crate::{Error, Result};

const INTERVAL: Duration = Duration::from_millis(250);

/// A watched file.
struct File {
    /// The path under the watched folder, as it is read.
    path: PathBuf,
    /// The path with its links resolved, which identifies the file.
    real_path: PathBuf,
    /// The text when watching started.
    first: String,
    latest: String,
}

/// The state of one of the game's shaders or modules.
struct Tracked {
    /// The real path of the file that was embedded, if it is known.
    embedded_from: Option<PathBuf>,
    /// The last text that drew a frame.
    good: String,
    /// The last text that was tried, so that a broken one is reported once.
    tried: String,
}

#[derive(Default)]
pub(super) struct Watcher {
    files: Vec<File>,
    /// The shaders that were seen, with their modules, so that a known one costs a frame only a lookup.
    seen: HashSet<Shader>,
    /// Each of those shaders and modules by itself, since one text may be compiled with different modules.
    shaders: HashMap<Shader, Tracked>,
    /// When the files were last read. `None` until the first frame after a folder was added.
    last_poll: Option<Instant>,
}

/// A file's text as a shader would hold it, without a byte-order mark.
fn read(path: &Path) -> std::io::Result<String> {
    std::fs::read_to_string(path).map(|text| Shader::new("", text).text().to_owned())
}

/// A shader's path from its workspace if a macro embedded it, or else its name.
fn written_path(shader: &Shader) -> PathBuf {
    Path::new(shader.rust_file().unwrap_or_default()).with_file_name(shader.name())
}

/// The number of trailing components that two paths share.
fn shared_ending(a: &Path, b: &Path) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}

impl Watcher {
    pub(super) fn interval(&self) -> Option<Duration> {
        (!self.files.is_empty()).then_some(INTERVAL)
    }

    /// Reads the files if that is due, and returns whether it was. A missing or empty file is taken to be in the middle of
    /// being saved.
    fn poll(&mut self) -> bool {
        if self.last_poll.is_some_and(|then| then.elapsed() < INTERVAL) {
            return false;
        }
        self.last_poll = Some(Instant::now());
        for file in &mut self.files {
            if let Some(text) = read(&file.path).ok().filter(|text| !text.is_empty()) {
                file.latest = text;
            }
        }
        true
    }

    /// Finds the file that a macro embedded. `file!()` is relative to the workspace, whose path the binary does not hold.
    /// The workspace is the first folder with a `Cargo.lock` and that Rust file: above the package that Cargo runs, above
    /// the executable, or above a watched file.
    fn embedded_from(&self, shader: &Shader) -> Option<PathBuf> {
        let rust_file = shader.rust_file()?;
        let running =
            [std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from), std::env::current_exe().ok()];
        let starts = running.iter().flatten().chain(self.files.iter().map(|file| &file.real_path));
        let is_workspace =
            |folder: &&Path| folder.join("Cargo.lock").is_file() && folder.join(rust_file).is_file();
        let workspace = starts.flat_map(|start| start.ancestors()).find(is_workspace)?;
        workspace.join(written_path(shader)).canonicalize().ok()
    }

    /// Tracks some shaders and their modules, and returns whether any was new.
    fn track(&mut self, mut shaders: Vec<Shader>) -> bool {
        let known = self.shaders.len();
        shaders.retain(|shader| self.seen.insert(shader.clone()));
        for part in shaders.iter().flat_map(Shader::files) {
            let (embedded_from, text) = (self.embedded_from(part), part.text().to_owned());
            let alone = Shader::embedded(part.name(), &text, part.rust_file());
            self.shaders.entry(alone).or_insert(Tracked { embedded_from, good: text.clone(), tried: text });
        }
        self.shaders.len() > known
    }

    /// The watched file that a shader follows.
    fn file_of(&self, shader: &Shader, tracked: &Tracked) -> Option<&File> {
        let is_from =
            |tracked: &Tracked, file: &File| tracked.embedded_from.as_ref() == Some(&file.real_path);
        // A file that was embedded itself is no copy of another embedded file, whatever its text.
        let may_be_copy = |file: &&File| {
            file.first == shader.text()
                && (tracked.embedded_from.is_none()
                    || !self.shaders.values().any(|other| is_from(other, file)))
        };
        // Among files of equal text the name decides, and then which was edited.
        let likeness =
            |file: &&File| (shared_ending(&file.path, &written_path(shader)), file.latest != file.first);
        let own = self.files.iter().find(|file| is_from(tracked, file));
        own.or_else(|| self.files.iter().filter(may_be_copy).max_by_key(likeness))
    }

    /// Makes each file's latest text the one to try for its shaders, and returns whether any of those has changed.
    fn take_edits(&mut self) -> bool {
        let edit = |(shader, tracked): (&Shader, &Tracked)| {
            let text = self.file_of(shader, tracked).map_or(shader.text(), |file| file.latest.as_str());
            (!text.is_empty() && text != tracked.tried).then(|| (shader.clone(), text.to_owned()))
        };
        let edits: Vec<_> = self.shaders.iter().filter_map(edit).collect();
        let has_changed = !edits.is_empty();
        for (shader, text) in edits {
            self.shaders.entry(shader).and_modify(|tracked| tracked.tried = text);
        }
        has_changed
    }

    fn apply_tried(&self, gpu: &Gpu) {
        self.shaders.iter().for_each(|(shader, tracked)| gpu.edit_shader(shader, &tracked.tried));
    }

    pub(super) fn apply_good(&self, gpu: &Gpu) {
        self.shaders.iter().for_each(|(shader, tracked)| gpu.edit_shader(shader, &tracked.good));
    }
}

impl Engine {
    /// Reloads the `.wesl` and `.wgsl` files under a folder when they change, for passes and custom materials. A
    /// broken edit is logged once, and the last good shaders stay.
    ///
    /// A shader of `shader!` or `custom_material!` follows its own file, so an edit made since the build shows in the first
    /// frame. Any other shader, and a copy of a file, is matched by the text that the file has now, which must be what the
    /// game was built with. In a browser this does nothing.
    pub fn watch_shaders(&mut self, folder: impl AsRef<Path>) -> Result<()> {
        if cfg!(target_arch = "wasm32") {
            return Ok(());
        }
        let failed = |path: &Path, reason: &dyn ToString| Error::Watch {
            path: path.to_owned(),
            reason: reason.to_string(),
        };
        for entry in walkdir::WalkDir::new(&folder) {
            let path = entry.map_err(|error| failed(folder.as_ref(), &error))?.into_path();
            let is_shader = path.extension().is_some_and(|found| {
                found.eq_ignore_ascii_case("wesl") || found.eq_ignore_ascii_case("wgsl")
            });
            if is_shader && path.is_file() && self.watcher.files.iter().all(|file| file.path != path) {
                let real_path = path.canonicalize().map_err(|error| failed(&path, &error))?;
                let first = read(&path).map_err(|error| failed(&path, &error))?;
                self.watcher.files.push(File { path, real_path, latest: first.clone(), first });
                self.watcher.last_poll = None;
            }
        }
        Ok(())
    }

    pub(super) fn reload_shaders(&mut self, picture: &Texture) -> Result<()> {
        if self.watcher.files.is_empty() {
            return Ok(());
        }
        // A pass may make its pipelines only as it draws, and its shaders must be known before the first frame. A renderer
        // that streams must not wait for that. If preparing fails, the frame reports why.
        if self.watcher.last_poll.is_none() && self.renderer.streaming.is_none() {
            _ = self.prepare();
        }
        let shaders = self.shaders_in_use();
        let (has_new_shaders, has_polled) = (self.watcher.track(shaders), self.watcher.poll());
        if !((has_new_shaders || has_polled) && self.watcher.take_edits()) {
            return Ok(());
        }
        self.watcher.apply_tried(self.gpu());
        if let Err(error) = self.recompile().and_then(|()| self.prepare()).and_then(|()| self.draw(picture)) {
            log::warn!("the last good shaders stay: {error}");
            self.watcher.apply_good(self.gpu());
            return self.recompile();
        }
        self.watcher.shaders.values_mut().for_each(|tracked| tracked.good.clone_from(&tracked.tried));
        Ok(())
    }

    /// The shaders of the pipelines and of the scene's custom materials, as the game gave them.
    fn shaders_in_use(&self) -> Vec<Shader> {
        let files = self.scene.custom_code().flat_map(|custom| custom.modules.values().chain([&custom.code]));
        let mut files: Vec<_> = files.collect();
        // Many materials may be clones of one, and making a shader hashes its text.
        files.dedup_by_key(|file| file.text().as_ptr());
        let custom = files.iter().map(|file| Shader::embedded(file.name(), file.text(), file.rust_file()));
        custom.chain(self.gpu().pipeline_shaders()).collect()
    }

    fn recompile(&mut self) -> Result<()> {
        self.scene.refresh_custom_code();
        Ok(self.renderer.rebuild_passes()?)
    }
}
