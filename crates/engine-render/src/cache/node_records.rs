//! What nodes add to `object_data`: poses, skins, and appearances.

use std::ops::Range;

use engine_cull::extend_with_rows;
use engine_scene::{Appearance, NodeId, Object, Revision, Scene};
use glam::Vec4;
use rustc_hash::FxHashMap;

use super::heap::Heap;

/// The ranges of records in `object_data`, by slot.
#[derive(Default)]
struct Places(FxHashMap<usize, Range<u32>>);

impl Places {
    /// Stores a slot's record. An empty record removes it.
    fn store(&mut self, slot: usize, record: &[Vec4], heap: &mut Heap) {
        heap.store(self.0.entry(slot).or_default(), record);
        if record.is_empty() {
            self.0.remove(&slot);
        }
    }

    #[inline]
    fn start(&self, slot: Option<usize>) -> Option<u32> {
        self.0.get(&slot?).map(|place| place.start)
    }
}

pub(super) struct NodeRecords {
    poses: Places,
    skins: Places,
    appearances: Places,
    /// An empty pose, and then the default appearance.
    defaults: Range<u32>,
}

fn appearance_record(appearance: &Appearance) -> [Vec4; 4] {
    let outline = appearance.outline_color.extend(appearance.outline_width);
    [appearance.tint, appearance.values, appearance.flash.extend(appearance.opacity), outline]
}

impl NodeRecords {
    pub(super) fn new(heap: &mut Heap) -> Self {
        let (mut defaults, [tint, values, flash, outline]) =
            (0..0, appearance_record(&Appearance::default()));
        heap.store(&mut defaults, &[Vec4::ZERO, tint, values, flash, outline]);
        Self { poses: Places::default(), skins: Places::default(), appearances: Places::default(), defaults }
    }

    /// Where an object's pose and its appearance start.
    pub(super) fn texels_of(&self, object: &Object) -> [u32; 2] {
        [
            self.poses.start(object.pose.map(NodeId::slot)).unwrap_or(self.defaults.start),
            self.appearances.start(object.appearance.map(NodeId::slot)).unwrap_or(self.defaults.start + 1),
        ]
    }

    /// A record moves only when its length changes, and the scene then stamps what refers to it too.
    /// `modules/deform.wesl` has the layouts.
    pub(super) fn sync(&mut self, scene: &Scene, heap: &mut Heap, after: Revision) {
        for (slot, appearance) in scene.changed_appearances(after) {
            self.appearances.store(slot, appearance.map(appearance_record).as_slice().as_flattened(), heap);
        }
        let mut record = Vec::new();
        for (slot, joints) in scene.changed_skins(after) {
            record.clear();
            extend_with_rows(&mut record, joints);
            self.skins.store(slot, &record, heap);
        }
        for (slot, pose) in scene.changed_poses(after) {
            record.clear();
            if let Some(pose) = pose {
                let skin = self.skins.start(pose.skin_slot).unwrap_or(0);
                let padded = |four: &[f32]| {
                    Vec4::from([0, 1, 2, 3].map(|index| four.get(index).copied().unwrap_or(0.0)))
                };
                record.push(bytemuck::cast([pose.joints.len() as u32, pose.weights.len() as u32, skin, 0]));
                record.extend(pose.weights.chunks(4).map(padded));
            }
            self.poses.store(slot, &record, heap);
        }
    }
}
