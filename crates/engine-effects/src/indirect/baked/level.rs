//! Tells whether a scene holds the level that light was baked from.

use bytemuck::{Pod, Zeroable};
use engine_scene::Scene;
use glam::Vec3;

use super::BakedLightError;

const MAX_LANDMARKS: usize = 32;

/// Exporting or compressing a level again changes its objects' bounds and triangle counts by less than this fraction.
const TOLERANCE: f32 = 0.01;

/// One of a level's objects, with its bounds in the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Landmark {
    min: Vec3,
    max: Vec3,
    triangles: u32,
}

impl Landmark {
    fn all_in(scene: &Scene) -> impl Iterator<Item = (Self, bool)> {
        scene.roots().flat_map(|root| scene.descendants(root)).filter_map(|node| {
            let mesh = scene.mesh(scene.renderable(node).ok()??.mesh).ok()?;
            let bounds = mesh.bounds().transformed(&scene.world_transform(node).ok()?);
            let landmark =
                Self { min: bounds.min, max: bounds.max, triangles: mesh.indices().len() as u32 / 3 };
            let is_scenery = mesh.influences().is_empty() && scene.is_visible(node).ok()?;
            landmark.size().is_finite().then_some((landmark, is_scenery))
        })
    }

    fn size(&self) -> f32 {
        self.min.distance(self.max)
    }

    fn matches(&self, other: &Self) -> bool {
        self.min.distance(other.min).max(self.max.distance(other.max)) <= TOLERANCE * self.size()
            && self.triangles.abs_diff(other.triangles) as f32 <= TOLERANCE * self.triangles as f32
    }
}

/// A level's largest objects. Unused entries have no triangles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Landmarks([Landmark; MAX_LANDMARKS]);

impl Landmarks {
    pub(super) fn of(scene: &Scene) -> Self {
        let mut all = Vec::from_iter(Landmark::all_in(scene).filter(|(_, is_scenery)| *is_scenery));
        all.sort_by(|(a, _), (b, _)| b.size().total_cmp(&a.size()));
        let mut largest = Self::zeroed();
        largest.0.iter_mut().zip(all).for_each(|(entry, (landmark, _))| *entry = landmark);
        largest
    }

    /// Most of them must be there. The rest may be doors and props that have moved, and the scene may hold more.
    pub(super) fn find_in(&self, scene: &Scene) -> Result<(), BakedLightError> {
        let mut missing = Vec::from_iter(self.0.iter().filter(|landmark| landmark.triangles > 0));
        let expected = missing.len();
        Landmark::all_in(scene).for_each(|(object, _)| missing.retain(|landmark| !landmark.matches(&object)));
        let found = expected - missing.len();
        if found >= missing.len() { Ok(()) } else { Err(BakedLightError::OtherLevel { found, expected }) }
    }
}
