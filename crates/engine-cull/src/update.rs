//! Updates the instance records and the bounding spheres of the objects that have changed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use engine_scene::{Bounds, Mesh, Object, Revision, Scene};
use glam::{Affine3A, Mat4, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::{
    DrawRequest, Drawable, LodClass, Objects, Variation,
    spheres::{RUN, SphereBlock},
};

/// How many slots one task updates.
const BLOCK: usize = 32 * RUN;

/// With fewer changed objects, waking other threads costs more than it saves.
const OBJECTS_FOR_THREADS: usize = 16 << 10;

/// `Instance` in `modules/geometry.wesl`: four texels of a data texture. The record of an object that is not drawn is
/// all zeros.
///
/// ```text
/// | matrix row x | matrix row y | matrix row z | material, pose, appearance, receives shadow |
/// ```
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the shader says it")]
pub struct InstanceRecord {
    pub rows: [Vec4; 3],
    pub material: u32,
    pub pose: u32,
    pub appearance: u32,
    /// `RECEIVES_SHADOW` and `FLASHES` of `material_record.wesl`.
    pub flags: u32,
}

/// A matrix as shaders hold it: a `mat3x4f` that follows the vector.
#[inline]
pub fn rows_of(matrix: &Affine3A) -> [Vec4; 3] {
    let [x, y, z, w] = [matrix.x_axis, matrix.y_axis, matrix.z_axis, matrix.translation];
    let rows = Mat4::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), w.extend(0.0)).transpose();
    [rows.x_axis, rows.y_axis, rows.z_axis]
}

/// Appends the rows of some matrices.
#[inline(never)]
pub fn extend_with_rows(rows: &mut Vec<Vec4>, matrices: &[Affine3A]) {
    matrices.iter().for_each(|matrix| rows.extend_from_slice(&rows_of(matrix)));
}

/// Appends a range to a list, and joins it to the last range if they touch.
#[inline]
pub fn append(ranges: &mut Vec<Range<usize>>, range: Range<usize>) {
    match ranges.last_mut() {
        Some(last) if last.end == range.start => last.end = range.end,
        _ => ranges.push(range),
    }
}

/// What updating an object needs to know of its material.
#[derive(Clone, Copy, PartialEq)]
pub struct MaterialInfo {
    /// The texel at which the material's numbers start, after any custom parameters.
    pub texel: u32,
    /// How far the material may displace a vertex.
    pub reach: f32,
    /// Whether the material blends, and its pixels whose alpha is 1 are drawn first.
    pub has_solid_part: bool,
}

/// The data that objects refer to.
#[derive(Clone, Copy)]
pub struct UpdateInputs<'s> {
    /// The scene, after [`Scene::update_objects`].
    pub scene: &'s Scene,
    /// The materials, by slot.
    pub materials: &'s [Option<MaterialInfo>],
    /// Gives the texels at which an object's pose and its appearance are stored.
    pub texels_of: &'s (dyn Fn(&Object) -> [u32; 2] + Sync),
    /// Whether any mesh has levels of detail.
    pub uses_lod: bool,
}

/// The work that an update leaves to the renderer.
#[derive(Default)]
pub struct UpdateResult {
    /// The ranges of instance records to upload.
    pub changed_records: Vec<Range<usize>>,
    /// The slots whose draw requests have changed, and which need a batch.
    pub unbatched: Vec<usize>,
    /// Whether any object is too large or too far out for a float.
    pub has_overflowed: bool,
}

/// Consecutive slots, while one thread updates them.
struct Block<'b> {
    sources: UpdateInputs<'b>,

    first: usize,
    records: &'b mut [InstanceRecord],
    spheres: SphereBlock<'b>,
    drawables: &'b mut [Drawable],
    stamps: &'b mut [u32],
    requests: &'b mut [Option<DrawRequest>],
    stamp: u32,
    /// The lowest and the highest corner around all objects that the block has updated.
    extent: [Vec3A; 2],
    result: UpdateResult,
}

impl Block<'_> {
    fn update_all(&mut self, after: Revision, also: &[usize]) {
        let slots = self.first..self.first + self.records.len();
        let [start, end] = [slots.start, slots.end].map(|edge| also.partition_point(|&slot| slot < edge));
        let scene = self.sources.scene;
        also[start..end].iter().for_each(|&slot| self.update_one(slot, false));
        scene
            .changed_objects(slots, after)
            .for_each(|slot| self.update_one(slot, scene.has_only_moved(slot, after)));
        self.spheres.refit();
    }

    #[inline(never)]
    fn update_one(&mut self, slot: usize, has_only_moved: bool) {
        let (object, index) = (&self.sources.scene.objects()[slot], slot - self.first);
        let (was_drawn, is_mirrored) = (self.spheres.has(index), object.world.matrix3.determinant() < 0.0);
        let is_same = (has_only_moved && was_drawn && self.drawables[index].is_mirrored == is_mirrored)
            || self.update_properties(slot, object, is_mirrored);
        // An object may be updated twice in one sync.
        if std::mem::replace(&mut self.stamps[index], self.stamp) != self.stamp {
            self.drawables[index].has_previous = is_same && was_drawn;
        }
        let sphere = self.update_transform(index, object);
        let drawn = sphere.filter(|sphere| sphere.is_finite_mask().all());
        if drawn.is_none() {
            self.result.has_overflowed |= sphere.is_some();
            self.records[index] = InstanceRecord::zeroed();
        }
        if drawn.is_some() || was_drawn {
            append(&mut self.result.changed_records, slot..slot + 1);
        }
        self.spheres.set(index, drawn);
    }

    #[inline(always)]
    fn material_of(&self, object: &Object) -> Option<&MaterialInfo> {
        self.sources.materials.get(object.drawn()?.material.slot())?.as_ref()
    }

    /// Updates all of an object but its matrix. Returns whether its draw request is unchanged.
    #[inline(never)]
    fn update_properties(&mut self, slot: usize, object: &Object, is_mirrored: bool) -> bool {
        let (appearance, index) = (self.sources.scene.appearance_of(object), slot - self.first);
        let request = object.renderable.map(|drawn| DrawRequest {
            drawn,
            is_mirrored,
            layers: appearance.layers,
            model: object.model,
            variation: Variation {
                plugins: object.plugins,
                fades: appearance.opacity < 1.0,
                has_outline: appearance.outline_width > 0.0,
            },
        });
        let is_same = std::mem::replace(&mut self.requests[index], request) == request;
        self.result.unbatched.extend((!is_same).then_some(slot));
        if let Some(&MaterialInfo { texel, has_solid_part, .. }) = self.material_of(object) {
            let is_there = appearance.opacity > 0.0;
            let (drawable, record) = (&mut self.drawables[index], &mut self.records[index]);
            (drawable.layers, drawable.may_cast_shadow, drawable.is_seen) = (
                appearance.layers,
                appearance.casts_shadow && is_there,
                !appearance.is_shadow_only && is_there,
            );
            drawable.is_widened = !object.plugins.is_empty() || appearance.outline_width > 0.0;
            (drawable.is_mirrored, drawable.has_solid_part) = (is_mirrored, has_solid_part);
            let flashes = u32::from(appearance.flash != glam::Vec3::ZERO);
            (record.material, record.flags) = (texel, u32::from(appearance.receives_shadow) | flashes << 1);
            [record.pose, record.appearance] = (self.sources.texels_of)(object);
        }
        is_same
    }

    /// Updates an object's matrix. Returns its bounding sphere, if it is drawn.
    #[inline(always)]
    fn update_transform(&mut self, index: usize, object: &Object) -> Option<Vec4> {
        let (mut reach, scene) = (self.material_of(object)?.reach, self.sources.scene);
        let mut margin = reach;
        if self.drawables[index].is_widened {
            reach += scene.plugins_in(object.plugins).map(|(_, code)| code.reach.abs()).sum::<f32>();
            margin = reach + scene.appearance_of(object).outline_width * Mesh::MAX_HULL_OFFSET;
        }
        let [center, half_size] = scene.box_of(object)?;
        let radius = half_size.length();
        self.records[index].rows = rows_of(&object.world);
        if self.sources.uses_lod {
            self.drawables[index].stretch = stretch(scene, object, radius);
            self.drawables[index].hides_displacement = LodClass::allowing(reach / (radius + reach));
        }
        self.extent = [
            self.extent[0].min(center - half_size - margin),
            self.extent[1].max(center + half_size + margin),
        ];
        Some(center.extend(radius + margin))
    }
}

/// How many doublings larger an object's mesh would be, were it scaled evenly by its largest scale along any axis.
#[inline(never)]
fn stretch(scene: &Scene, object: &Object, radius: f32) -> u8 {
    let mesh = object.renderable.and_then(|drawn| scene.mesh(drawn.mesh).ok());
    let scale =
        Vec3::from([0, 1, 2].map(|axis| object.world.matrix3.col(axis).length_squared())).max_element();
    let own = mesh
        .filter(|mesh| mesh.influences().is_empty())
        .map_or(0.0, |mesh| mesh.bounds().half_size().length_squared());
    // The logarithm of a square is twice as large, and the factor rounds it.
    ((2.0 * own * scale / (radius * radius)) as u32).max(1).ilog2() as u8 / 2
}

impl Objects {
    /// Updates the objects that the scene has changed, and those in the sorted slots `also`.
    #[inline(never)]
    pub fn update(
        &mut self,
        sources: UpdateInputs,
        records: &mut Vec<InstanceRecord>,
        after: Revision,
        also: &[usize],
    ) -> UpdateResult {
        let (slots, mut result) = (sources.scene.objects().len(), UpdateResult::default());
        records.resize(slots, InstanceRecord::zeroed());
        self.spheres.resize(slots);
        self.drawables.resize(slots, Drawable::default());
        self.stamps.resize(slots, 0);
        self.requests.resize(slots, None);
        self.change_before = self.last_change;
        let changed =
            also.len() + sources.scene.changed_objects(0..slots, after).take(OBJECTS_FOR_THREADS).count();
        if changed == 0 {
            return result;
        }
        self.last_change = self.last_change.wrapping_add(1);
        let stamp = self.last_change;
        let pieces =
            (records.chunks_mut(BLOCK).zip(self.spheres.blocks(BLOCK)).zip(self.drawables.chunks_mut(BLOCK)))
                .zip(self.stamps.chunks_mut(BLOCK).zip(self.requests.chunks_mut(BLOCK)));
        let mut blocks = Vec::new();
        for (((records, spheres), drawables), (stamps, requests)) in pieces {
            let (first, extent, result) =
                (blocks.len() * BLOCK, [Vec3A::INFINITY, Vec3A::NEG_INFINITY], UpdateResult::default());
            blocks.push(Block {
                sources,
                first,
                records,
                spheres,
                drawables,
                stamps,
                requests,
                stamp,
                extent,
                result,
            });
        }
        if changed < OBJECTS_FOR_THREADS || cfg!(target_arch = "wasm32") {
            blocks.iter_mut().for_each(|block| block.update_all(after, also));
        } else {
            blocks.par_iter_mut().for_each(|block| block.update_all(after, also));
        }
        for block in &blocks {
            self.extent =
                self.extent.union(Bounds { min: block.extent[0].into(), max: block.extent[1].into() });
            block
                .result
                .changed_records
                .iter()
                .for_each(|range| append(&mut result.changed_records, range.clone()));
            result.unbatched.extend_from_slice(&block.result.unbatched);
            result.has_overflowed |= block.result.has_overflowed;
        }
        result
    }
}
