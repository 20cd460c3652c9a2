//! Reloads shader files. An edit is tried on a whole frame, and taken back if that fails.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use engine_resources::{Gpu, Shader, Texture};

use super::Engine;
use crate::{Error, Result};

const INTERVAL: Duration = Duration::from_millis(250);

struct File {
    path: PathBuf,
    /// What the game has embedded.
    original: Shader,
    good: Shader,
    latest: Shader,
}

#[derive(Default)]
pub(super) struct Watcher {
    files: Vec<File>,
    last_look: Option<Instant>,
}

fn read(path: &Path) -> std::io::Result<Shader> {
    std::fs::read_to_string(path).map(|text| Shader::new("", text))
}

impl Watcher {
    pub(super) fn interval(&self) -> Option<Duration> {
        (!self.files.is_empty()).then_some(INTERVAL)
    }

    /// Whether any file has changed. One that is missing or empty is taken to be in the middle of being saved.
    fn look(&mut self) -> bool {
        if self.files.is_empty() || self.last_look.is_some_and(|then| then.elapsed() < INTERVAL) {
            return false;
        }
        self.last_look = Some(Instant::now());
        let mut has_changed = false;
        for file in &mut self.files {
            if let Some(now) =
                read(&file.path).ok().filter(|now| !now.text().is_empty() && *now != file.latest)
            {
                (file.latest, has_changed) = (now, true);
            }
        }
        has_changed
    }

    pub(super) fn apply_good(&self, gpu: &Gpu) {
        self.files.iter().for_each(|file| gpu.edit_shader(&file.original, &file.good));
    }
}

impl Engine {
    /// Reloads the `.wesl` and `.wgsl` files under a folder when they change, for passes and custom materials. A
    /// broken edit is logged once, and the last good shaders stay.
    ///
    /// A file is matched to its shader by the text that it has now, so it must be what the game was built with. In a browser
    /// this does nothing.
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
                let original = read(&path).map_err(|error| failed(&path, &error))?;
                self.watcher.files.push(File {
                    path,
                    good: original.clone(),
                    latest: original.clone(),
                    original,
                });
            }
        }
        Ok(())
    }

    pub(super) fn reload_shaders(&mut self, picture: &Texture) -> Result<()> {
        if !self.watcher.look() {
            return Ok(());
        }
        self.watcher.files.iter().for_each(|file| self.gpu().edit_shader(&file.original, &file.latest));
        if let Err(error) = self.recompile().and_then(|()| self.prepare()).and_then(|()| self.draw(picture)) {
            log::warn!("the last good shaders stay: {error}");
            self.watcher.apply_good(self.gpu());
            return self.recompile();
        }
        self.watcher.files.iter_mut().for_each(|file| file.good = file.latest.clone());
        Ok(())
    }

    fn recompile(&mut self) -> Result<()> {
        let custom = self.scene.material_table().iter().filter(|(_, material)| material.custom.is_some());
        let custom: Vec<_> = custom.map(|(id, material)| (id, material.clone())).collect();
        custom.into_iter().try_for_each(|(id, material)| self.scene.set_material(id, material))?;
        Ok(self.renderer.rebuild_passes()?)
    }
}
