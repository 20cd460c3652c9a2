//! What the code of any material may read: the scene's globals, and its data arrays.

use std::cell::OnceCell;

use engine_resources::{Buffer, BufferUsages, DataArray, Gpu};
use engine_scene::{ArrayId, Revision, Scene};
use glam::Vec4;

use super::{backlog::at, write_stamps::WriteStamps};
use crate::Result;

/// The slots of one frame's globals in `modules/globals.wesl`.
const GLOBAL_SLOTS: usize = Scene::MAX_GLOBALS + 1;

#[derive(Default)]
pub(super) struct SharedData {
    /// This frame's globals, and then the last frame's. It is made when code first reads one.
    globals: OnceCell<Buffer>,
    values: Vec<Vec4>,
    /// Whether the buffer's two frames differ.
    has_moving_globals: bool,
    arrays: Vec<Option<(ArrayId, DataArray)>>,
    /// Whether the last sync gave an array other memory.
    pub(super) has_new_arrays: bool,
}

impl SharedData {
    pub(super) fn globals(&self, gpu: &Gpu) -> Result<&Buffer> {
        if let Some(buffer) = self.globals.get() {
            return Ok(buffer);
        }
        let made = gpu.buffer_with("globals", BufferUsages::UNIFORM, &self.values.repeat(2))?;
        Ok(self.globals.get_or_init(|| made))
    }

    pub(super) fn array(&self, id: ArrayId) -> Option<&DataArray> {
        self.arrays.get(id.slot())?.as_ref().filter(|(known, _)| *known == id).map(|(_, array)| array)
    }

    /// Uploads what has changed.
    pub(super) fn sync(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        after: Revision,
        writes: &WriteStamps,
    ) -> Result<()> {
        let (globals, arrays) = (scene.global_table(), scene.array_table());
        let has_new_globals = globals.changed(after).next().is_some();
        if std::mem::replace(&mut self.has_moving_globals, has_new_globals) || has_new_globals {
            let now = (0..GLOBAL_SLOTS).map(|slot| globals.at(slot).map_or(Vec4::ZERO, |(_, &value)| value));
            let before = std::mem::replace(&mut self.values, now.collect());
            if let Some(buffer) = self.globals.get() {
                gpu.write_buffer(buffer, 0, &[&self.values[..], &before].concat())?;
                has_new_globals.then(|| writes.note(buffer));
            }
        }
        self.has_new_arrays = false;
        for slot in arrays.changed(after) {
            let earlier = at(&mut self.arrays, slot).take();
            let Some((id, values)) = arrays.at(slot) else { continue };
            let array = match earlier
                .filter(|(known, array)| (*known, array.length() as usize) == (id, values.len()))
            {
                Some((_, array)) => array,
                None => {
                    self.has_new_arrays = true;
                    gpu.data_array("scene array", values.len() as u32)?
                }
            };
            gpu.write_data_array(&array, bytemuck::cast_slice(values))?;
            writes.note(&array);
            self.arrays[slot] = Some((id, array));
        }
        Ok(())
    }
}
