//! Conservative occlusion culling on the CPU: an object is culled only if this frame's occluders are certain to hide
//! it.

mod depth;
mod slabs;

use std::sync::{Arc, Weak};

use depth::DepthPyramid;
use engine_scene::{Mesh, Sides};
use slabs::{Slab, seeds_of, slabs_around};

use crate::{CullInput, OpaqueObject, ScreenGrid, spheres::RUN};

/// The most occluders that are rasterised in each round. The second round takes only objects that the first has left.
const ROUNDS: [usize; 2] = [32, 256];

/// An occluder's radius is at least this share of its distance.
const LEAST_OCCLUDER: f32 = 0.02;

/// An object whose sphere spans more of the picture than this is tested by its box too.
const LOOSE_SPHERE: f32 = 0.01;

/// A frame searches no more planes for slabs once it has passed over this many triangles.
const SEARCHED_TRIANGLES: usize = 48 << 10;

/// A mesh with more triangles would stall a frame, and is never an occluder.
const MAX_TRIANGLES: usize = 128 << 10;

/// Rough nanoseconds on a weak device: what a round, a slab and a test cost, and what a culled object saves. A covered
/// cell and a culled triangle count as one each.
const ROUND_COST: usize = 40_000;
const SLAB_COST: usize = 300;
const TEST_COST: usize = 50;
const OBJECT_COST: usize = 30;

/// The base-2 logarithm of the triangles that a round surface would need at the finest LOD class. Each class halves
/// them.
const FINEST_LOG2_TRIANGLES: u8 = 19;

/// Where there are more objects than this, a sample of about this many is tested first.
const SAMPLES: usize = 256;

/// The most frames that occlusion culling skips after it has cost more than it saved.
const MAX_BACKOFF_FRAMES: u8 = 32;

/// Occlusion culling behind a trait object, so that a game that does not use it does not download it.
pub trait OcclusionCuller {
    /// Removes from `seen` the objects that are certain to be occluded from a pane's camera.
    fn cull(&mut self, input: &CullInput, pane: usize, seen: &mut Vec<OpaqueObject>);
}

/// A mesh, and the occluder slabs that have been found in it so far.
#[derive(Default)]
struct OccluderMesh {
    mesh: Weak<Mesh>,
    /// A triangle in each plane that is still to be searched. `None` until the planes are known.
    seeds: Option<Vec<[u32; 3]>>,
    slabs: Vec<Slab>,
}

impl OccluderMesh {
    fn is_searched(&self) -> bool {
        self.seeds.as_ref().is_some_and(Vec::is_empty)
    }

    fn search(&mut self, mesh: &Mesh, allowed_triangles: &mut usize) {
        let triangles = mesh.indices().len() / 3;
        while !self.is_searched() && *allowed_triangles > 0 {
            *allowed_triangles = allowed_triangles.saturating_sub(triangles.max(SEARCHED_TRIANGLES / 256));
            match &mut self.seeds {
                None => {
                    self.seeds = Some(if triangles <= MAX_TRIANGLES { seeds_of(mesh) } else { Vec::new() })
                }
                Some(seeds) => {
                    self.slabs.extend(seeds.pop().into_iter().flat_map(|seed| slabs_around(mesh, &seed)))
                }
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Backoff {
    frames_left: u8,
    length: u8,
}

/// Occlusion culling that rasterises the flat parts of solid meshes on the CPU.
#[derive(Default)]
pub struct SoftwareOcclusion {
    /// The occluder data of each mesh, by the mesh's slot.
    meshes: Vec<OccluderMesh>,
    /// The back-off of each pane.
    backoffs: Vec<Backoff>,
    depth: DepthPyramid,
}

impl OcclusionCuller for SoftwareOcclusion {
    fn cull(&mut self, input: &CullInput, pane: usize, seen: &mut Vec<OpaqueObject>) {
        self.backoffs.resize(self.backoffs.len().max(pane + 1), Backoff::default());
        let backoff = self.backoffs[pane];
        if backoff.frames_left > 0 || input.camera.is_orthographic() {
            self.backoffs[pane].frames_left = backoff.frames_left.saturating_sub(1);
            return;
        }
        self.depth.clear(input.camera);
        let (mut cost, mut saved, mut unsearched, mut largest) = (0, 0, SEARCHED_TRIANGLES, f32::INFINITY);
        let mut is_searching = false;
        for most in ROUNDS {
            let occluders = self.choose_occluders(input, seen, largest, most, &mut is_searching);
            let cost_before = cost;
            for &(size, slot) in &occluders {
                (largest, cost) = (size, cost + self.draw(input, slot, &mut unsearched));
            }
            if cost > cost_before {
                self.depth.make_mips();
                cost += ROUND_COST;
                // Testing many objects only to learn that culling does not pay would cause a hitch.
                let stride = (seen.len() / SAMPLES) | 1;
                let sample = || Vec::from_iter(seen.iter().step_by(stride).copied());
                if stride == 1 || self.remove_occluded(input, &mut sample()) * stride > TEST_COST * seen.len()
                {
                    cost += TEST_COST * seen.len();
                    saved += self.remove_occluded(input, seen);
                }
            }
        }
        let length =
            if saved > cost || is_searching { 0 } else { (backoff.length * 2).clamp(1, MAX_BACKOFF_FRAMES) };
        self.backoffs[pane] = Backoff { frames_left: length, length };
    }
}

impl SoftwareOcclusion {
    /// The screen size and the slot of each occluder: the largest objects below a size that may have slabs, from the
    /// largest.
    fn choose_occluders(
        &mut self,
        input: &CullInput,
        seen: &[OpaqueObject],
        below: f32,
        most: usize,
        is_searching: &mut bool,
    ) -> Vec<(f32, usize)> {
        let (eye, mut chosen) = (input.camera.position(), Vec::new());
        for slot in seen.iter().map(|seen| seen.slot as usize) {
            let sphere = input.objects.spheres.get(slot);
            let size = sphere.w / (sphere.truncate().distance(eye) + sphere.w);
            if !(LEAST_OCCLUDER..below).contains(&size)
                || input.objects.drawable(slot).traits.occluder_sides.is_none()
            {
                continue;
            }
            let Some((index, mesh)) = mesh_of(input, slot) else { continue };
            self.meshes.resize_with(self.meshes.len().max(index + 1), OccluderMesh::default);
            let occluder = &mut self.meshes[index];
            if occluder.mesh.as_ptr() != Arc::as_ptr(mesh) {
                // A mesh is searched from the next frame on, so one that changes in every frame never is.
                *is_searching |= occluder.mesh.ptr_eq(&Weak::new());
                *occluder = OccluderMesh { mesh: Arc::downgrade(mesh), ..OccluderMesh::default() };
            } else if !occluder.is_searched() || !occluder.slabs.is_empty() {
                chosen.push((size, slot));
            }
        }
        chosen.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        chosen.truncate(most);
        *is_searching |= chosen
            .iter()
            .filter_map(|&(_, slot)| mesh_of(input, slot))
            .any(|(index, _)| !self.meshes[index].is_searched());
        chosen
    }

    /// Rasterises an object's slabs, and returns the estimated cost.
    fn draw(&mut self, input: &CullInput, slot: usize, unsearched: &mut usize) -> usize {
        let Some((index, mesh)) = mesh_of(input, slot) else { return 0 };
        let occluder = &mut self.meshes[index];
        occluder.search(mesh, unsearched);
        let (world, sides) =
            (&input.scene.objects()[slot].world, input.objects.drawable(slot).traits.occluder_sides);
        let draw = |slab| SLAB_COST + self.depth.draw(slab, world, sides == Some(Sides::Both));
        occluder.slabs.iter().map(draw).sum()
    }

    /// Removes the occluded objects, and returns the estimated saving.
    fn remove_occluded(&self, input: &CullInput, seen: &mut Vec<OpaqueObject>) -> usize {
        let (CullInput { scene, objects, .. }, cells) = (input, ScreenGrid::new(input.camera));
        let (mut saved, mut run, mut is_run_occluded) = (0, usize::MAX, false);
        seen.retain(|seen| {
            let slot = seen.slot as usize;
            if std::mem::replace(&mut run, slot / RUN) != slot / RUN {
                is_run_occluded = self.depth.occludes_box(objects.spheres.box_around(slot));
            }
            let is_covered = || {
                let image = cells.image_of(objects.spheres.get(slot));
                let is_box_occluded = || {
                    scene
                        .bounds_of(&scene.objects()[slot])
                        .is_some_and(|bounds| self.depth.occludes_box(&bounds))
                };
                image.is_some_and(|(image, nearest)| self.depth.occludes(image, nearest))
                    || (image.is_none_or(|(image, _)| image.z - image.x > LOOSE_SPHERE) && is_box_occluded())
            };
            let traits = objects.drawable(slot).traits;
            let is_occluded = traits.is_occludee && (is_run_occluded || is_covered());
            let log2_triangles = seen
                .lod_class
                .map_or(u8::MAX, |lod_class| FINEST_LOG2_TRIANGLES - lod_class.0)
                .min(traits.log2_triangles)
                .min(16);
            saved += usize::from(is_occluded) * (OBJECT_COST + (1 << log2_triangles));
            !is_occluded
        });
        saved
    }
}

/// An object's mesh and that mesh's slot, unless a pose may deform it.
fn mesh_of<'l>(input: &CullInput<'l>, slot: usize) -> Option<(usize, &'l Arc<Mesh>)> {
    let object = &input.scene.objects()[slot];
    let index = object.renderable?.mesh.slot();
    let (_, mesh) = input.scene.mesh_table().at(index)?;
    (object.pose.is_none() || mesh.is_rigid()).then_some((index, mesh))
}
