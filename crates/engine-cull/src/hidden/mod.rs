//! Conservative occlusion culling on the CPU: an object is culled only if this frame's occluders are certain to hide
//! it.

mod depth;
mod slabs;

use std::sync::{Arc, Weak};

use depth::Depth;
use engine_scene::{Mesh, Sides};
use slabs::{Slab, seeds_of, slabs_around};

use crate::{Cells, Look, Seen, spheres::RUN};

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
const FINEST_WEIGHT: u8 = 19;

/// Where there are more objects than this, a sample of about this many is tested first.
const SAMPLES: usize = 256;

/// The most frames that occlusion culling skips after it has cost more than it saved.
const LONGEST_REST: u8 = 32;

/// Occlusion culling behind a trait object, so that a game that does not use it does not download it.
pub trait HiddenCulling {
    /// Removes from `seen` the objects that are certain to be occluded from a pane's camera.
    fn cull(&mut self, look: &Look, pane: usize, seen: &mut Vec<Seen>);
}

/// A mesh, and the occluder slabs that have been found in it so far.
#[derive(Default)]
struct Known {
    mesh: Weak<Mesh>,
    /// A triangle in each plane that is still to be searched. `None` until the planes are known.
    seeds: Option<Vec<[u32; 3]>>,
    slabs: Vec<Slab>,
}

impl Known {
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
struct Rest {
    frames_left: u8,
    length: u8,
}

/// Occlusion culling that rasterises the flat parts of solid meshes on the CPU.
#[derive(Default)]
pub struct Walls {
    /// The occluder data of each mesh, by the mesh's slot.
    meshes: Vec<Known>,
    /// The back-off of each pane.
    rests: Vec<Rest>,
    depth: Depth,
}

impl HiddenCulling for Walls {
    fn cull(&mut self, look: &Look, pane: usize, seen: &mut Vec<Seen>) {
        self.rests.resize(self.rests.len().max(pane + 1), Rest::default());
        let rest = self.rests[pane];
        if rest.frames_left > 0 || look.camera.is_orthographic() {
            self.rests[pane].frames_left = rest.frames_left.saturating_sub(1);
            return;
        }
        self.depth.clear(look.camera);
        let (mut cost, mut saved, mut unsearched, mut largest) = (0, 0, SEARCHED_TRIANGLES, f32::INFINITY);
        let mut is_learning = false;
        for most in ROUNDS {
            let occluders = self.choose(look, seen, largest, most, &mut is_learning);
            let cost_before = cost;
            for &(size, slot) in &occluders {
                (largest, cost) = (size, cost + self.draw(look, slot, &mut unsearched));
            }
            if cost > cost_before {
                self.depth.make_mips();
                cost += ROUND_COST;
                // Testing many objects only to learn that culling does not pay would cause a hitch.
                let stride = (seen.len() / SAMPLES) | 1;
                let sample = || Vec::from_iter(seen.iter().step_by(stride).copied());
                if stride == 1 || self.remove_hidden(look, &mut sample()) * stride > TEST_COST * seen.len() {
                    cost += TEST_COST * seen.len();
                    saved += self.remove_hidden(look, seen);
                }
            }
        }
        let length = if saved > cost || is_learning { 0 } else { (rest.length * 2).clamp(1, LONGEST_REST) };
        self.rests[pane] = Rest { frames_left: length, length };
    }
}

impl Walls {
    /// The screen size and the slot of each occluder: the largest objects below a size that may have slabs, from the
    /// largest.
    fn choose(
        &mut self,
        look: &Look,
        seen: &[Seen],
        below: f32,
        most: usize,
        is_learning: &mut bool,
    ) -> Vec<(f32, usize)> {
        let (eye, mut chosen) = (look.camera.position(), Vec::new());
        for slot in seen.iter().map(|seen| seen.slot as usize) {
            let sphere = look.objects.spheres.get(slot);
            let size = sphere.w / (sphere.truncate().distance(eye) + sphere.w);
            if !(LEAST_OCCLUDER..below).contains(&size)
                || look.objects.drawable(slot).traits.solid_sides.is_none()
            {
                continue;
            }
            let Some((index, mesh)) = mesh_of(look, slot) else { continue };
            self.meshes.resize_with(self.meshes.len().max(index + 1), Known::default);
            let known = &mut self.meshes[index];
            if known.mesh.as_ptr() != Arc::as_ptr(mesh) {
                // A mesh is searched from the next frame on, so one that changes in every frame never is.
                *is_learning |= known.mesh.ptr_eq(&Weak::new());
                *known = Known { mesh: Arc::downgrade(mesh), ..Known::default() };
            } else if !known.is_searched() || !known.slabs.is_empty() {
                chosen.push((size, slot));
            }
        }
        chosen.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        chosen.truncate(most);
        *is_learning |= chosen
            .iter()
            .filter_map(|&(_, slot)| mesh_of(look, slot))
            .any(|(index, _)| !self.meshes[index].is_searched());
        chosen
    }

    /// Rasterises an object's slabs, and returns the estimated cost.
    fn draw(&mut self, look: &Look, slot: usize, unsearched: &mut usize) -> usize {
        let Some((index, mesh)) = mesh_of(look, slot) else { return 0 };
        let known = &mut self.meshes[index];
        known.search(mesh, unsearched);
        let (world, sides) =
            (&look.scene.objects()[slot].world, look.objects.drawable(slot).traits.solid_sides);
        let draw = |slab| SLAB_COST + self.depth.draw(slab, world, sides == Some(Sides::Both));
        known.slabs.iter().map(draw).sum()
    }

    /// Removes the occluded objects, and returns the estimated saving.
    fn remove_hidden(&self, look: &Look, seen: &mut Vec<Seen>) -> usize {
        let (Look { scene, objects, .. }, cells) = (look, Cells::new(look.camera));
        let (mut saved, mut run, mut is_run_hidden) = (0, usize::MAX, false);
        seen.retain(|seen| {
            let slot = seen.slot as usize;
            if std::mem::replace(&mut run, slot / RUN) != slot / RUN {
                is_run_hidden = self.depth.hides_box(objects.spheres.box_around(slot));
            }
            let is_covered = || {
                let image = cells.image_of(objects.spheres.get(slot));
                let is_box_hidden = || {
                    scene
                        .bounds_of(&scene.objects()[slot])
                        .is_some_and(|bounds| self.depth.hides_box(&bounds))
                };
                image.is_some_and(|(image, nearest)| self.depth.hides(image, nearest))
                    || (image.is_none_or(|(image, _)| image.z - image.x > LOOSE_SPHERE) && is_box_hidden())
            };
            let traits = objects.drawable(slot).traits;
            let is_hidden = traits.can_be_hidden && (is_run_hidden || is_covered());
            let weight =
                seen.grade.map_or(u8::MAX, |grade| FINEST_WEIGHT - grade.0).min(traits.weight).min(16);
            saved += usize::from(is_hidden) * (OBJECT_COST + (1 << weight));
            !is_hidden
        });
        saved
    }
}

/// An object's mesh and that mesh's slot, unless a pose may deform it.
fn mesh_of<'l>(look: &Look<'l>, slot: usize) -> Option<(usize, &'l Arc<Mesh>)> {
    let object = &look.scene.objects()[slot];
    let index = object.renderable?.mesh.slot();
    let (_, mesh) = look.scene.mesh_table().at(index)?;
    (object.pose.is_none() || mesh.is_rigid()).then_some((index, mesh))
}
