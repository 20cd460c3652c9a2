//! What nodes add to `object_data`: poses, and tints with their values.

use std::ops::Range;

use engine_scene::{Appearance, NodeId, Pose, Revision, Scene};
use glam::Vec4;
use rustc_hash::{FxHashMap, FxHashSet};

use super::heap::Heap;
use crate::shader_layout::rows_of;

type Places = FxHashMap<NodeId, Range<u32>>;

pub(super) struct NodeRecords {
    poses: Places,
    appearances: Places,
    /// A pose of nothing, and then the default appearance.
    defaults: Range<u32>,
    scratch: Vec<Vec4>,
}

fn appearance_record(appearance: &Appearance) -> [Vec4; 2] {
    [appearance.tint, appearance.values]
}

/// `modules/deform.wesl` has the layout.
fn write_pose(pose: &Pose, record: &mut Vec<Vec4>) {
    record.clear();
    record.push(bytemuck::cast([pose.joints.len() as u32, pose.weights.len() as u32, 0, 0]));
    record.extend(pose.joints.iter().copied().flat_map(rows_of));
    record.extend(
        pose.weights
            .chunks(4)
            .map(|four| Vec4::from_array([0, 1, 2, 3].map(|index| four.get(index).copied().unwrap_or(0.0)))),
    );
}

fn keep_only(places: &mut Places, nodes: FxHashSet<NodeId>, heap: &mut Heap) {
    places.extract_if(|node, _| !nodes.contains(node)).for_each(|(_, place)| heap.remove(&place));
}

impl NodeRecords {
    pub(super) fn new(heap: &mut Heap) -> Self {
        let (mut defaults, [tint, values]) = (0..0, appearance_record(&Appearance::default()));
        heap.store(&mut defaults, &[Vec4::ZERO, tint, values]);
        Self { poses: Places::default(), appearances: Places::default(), defaults, scratch: Vec::new() }
    }

    #[inline]
    pub(super) fn pose_texel(&self, owner: Option<NodeId>) -> u32 {
        owner.and_then(|owner| self.poses.get(&owner)).map_or(self.defaults.start, |place| place.start)
    }

    #[inline]
    pub(super) fn appearance_texel(&self, owner: Option<NodeId>) -> u32 {
        owner
            .and_then(|owner| self.appearances.get(&owner))
            .map_or(self.defaults.start + 1, |place| place.start)
    }

    /// A record moves only when it changes, and the scene then stamps its objects too.
    pub(super) fn sync(&mut self, scene: &Scene, heap: &mut Heap, after: Revision) {
        if scene.attachments_changed() > after {
            keep_only(&mut self.poses, scene.poses().map(|(node, ..)| node).collect(), heap);
            keep_only(&mut self.appearances, scene.appearances().map(|(node, ..)| node).collect(), heap);
            for (node, appearance, _) in scene.appearances().filter(|&(.., changed)| changed > after) {
                heap.store(self.appearances.entry(node).or_default(), &appearance_record(appearance));
            }
        }
        for (node, pose, _) in scene.poses().filter(|&(.., changed)| changed > after) {
            write_pose(pose, &mut self.scratch);
            heap.store(self.poses.entry(node).or_default(), &self.scratch);
        }
    }
}
