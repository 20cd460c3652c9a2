//! The objects that rays can hit, and how much they change.
//!
//! Each part of an object's mesh is a leaf of the top-level tree, with six texels:
//!
//! ```text
//! 0-2  the rows of the matrix from the origin's space to the part's
//! 3    the part's address, flags with a byte of specular, the colour and emissive thumbnails, and the alpha cutoff
//! 4    the base colour, and the metalness
//! 5    the emitted radiance, and the roughness
//! ```

use std::sync::Arc;

use engine_render::{Input, Result, SceneObject, SceneStamp, View};
use engine_resources::Gpu;
use engine_scene::{AlphaMode, Bounds, Layers, NodeId, Sides, TextureRole, Topology};
use glam::{Affine3A, DVec3, Mat4, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    IndirectLight,
    bvh::{self, OBJECT, QuantizedSpace, Texel},
    changes::{Changes, relative_change},
    meshes::{MeshKey, Meshes, parts_of, triangles_of},
    ray_data::{MAX_OBJECTS, RayData},
    scenery::{Scenery, Shape},
    shaders::Shaders,
    thumbnails::{Source, Thumbnails},
};

const HAS_FRONT: u32 = 1;
const HAS_BACK: u32 = 2;
const CASTS_SHADOW: u32 = 4;
const IS_ALPHA_TESTED: u32 = 8;
const IS_UNLIT: u32 = 16;
const IS_WALL: u32 = 32;
const IS_SOLID: u32 = 64;

/// The least radius, in metres, of a caster that stops the bounces of a lamp with no shadows. Its fixture is smaller.
const WALL_RADIUS: f32 = 0.75;

/// A scene that keeps changing is rescanned every `objects / OBJECTS_PER_FRAME` frames, but at least every
/// `MAX_SCAN_INTERVAL`.
const OBJECTS_PER_FRAME: usize = 1000;
const MAX_SCAN_INTERVAL: usize = 20;

/// An object affects the lighting within this many of its radii.
const INFLUENCE_RADII: f32 = 8.0;

/// The fractions of the light that are assumed to change with a new texture, and with a mesh that is replaced
/// repeatedly.
const TEXTURE_CHANGE: f32 = 0.2;
const DEFORMATION_CHANGE: f32 = 0.01;

/// Probes wait at most this many frames for meshes' trees, since new meshes may never stop coming.
const MAX_WAIT_FRAMES: usize = 300;

/// An object's material, as texels 3 to 5 of its leaf. The first of them lacks the part's address.
#[derive(Clone, Copy, PartialEq)]
struct MaterialRecord([Texel; 3]);

#[derive(Clone, Copy, PartialEq)]
struct TrackedObject {
    mesh: MeshKey,
    /// The frame whose scan last found the object with another mesh.
    replaced_in: Option<u64>,
    to_origin: Affine3A,
    bounds: Bounds,
    material_record: MaterialRecord,
}

/// Everything that the selection of objects depends on, except the camera's position.
#[derive(Clone, Copy, PartialEq)]
struct ScanKey {
    stamp: SceneStamp,
    layers: [Layers; 2],
    triangles: u32,
    origin: DVec3,
}

pub(super) struct Geometry {
    data: RayData,
    meshes: Meshes,
    thumbnails: Thumbnails,
    space: QuantizedSpace,
    tracked: FxHashMap<NodeId, TrackedObject>,
    /// `None` while there is nothing to trace.
    pub(super) scenery: Option<Scenery>,
    scan_key: Option<ScanKey>,
    /// If not all objects fit: the camera's position at the selection, and how far it may move before objects are
    /// selected again.
    selected_at: Option<(Vec3, f32)>,
    has_new_meshes: bool,
    frames_until_scan: usize,
    frames_building: usize,
}

fn is_traced(object: &SceneObject) -> bool {
    let SceneObject { mesh, material, to_origin, .. } = object;
    mesh.topology() == Topology::Triangles
        && object.appearance.opacity > 0.0
        && mesh.influences().is_empty()
        && matches!(material.alpha_mode, AlphaMode::Opaque | AlphaMode::Mask(_))
        && material.transmission == 0.0
        && material.depth_test
        && to_origin.matrix3.determinant().is_normal()
}

fn bounds_of(object: &SceneObject) -> Bounds {
    object.mesh.bounds().transformed(&object.to_origin)
}

fn textures_of(view: &View, object: &SceneObject) -> [Option<Source>; 2] {
    [TextureRole::BaseColor, TextureRole::Emissive]
        .map(|role| Source::of(view, object.material.textures.get(&role)?.texture))
}

impl Geometry {
    pub(super) fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            data: RayData::new(gpu)?,
            meshes: Meshes::default(),
            thumbnails: Thumbnails::new(gpu)?,
            space: QuantizedSpace::around(Bounds::EMPTY),
            tracked: FxHashMap::default(),
            scenery: None,
            scan_key: None,
            selected_at: None,
            has_new_meshes: false,
            frames_until_scan: 0,
            frames_building: 0,
        })
    }

    /// Whether probes should wait for meshes whose trees are still to be built.
    pub(super) fn is_building(&self) -> bool {
        (1..MAX_WAIT_FRAMES).contains(&self.frames_building)
    }

    fn is_stale(&self, view: &View, settings: &IndirectLight) -> bool {
        let has_strayed = |(place, reach): (Vec3, f32)| place.distance(camera_position(view)) > reach;
        self.has_new_meshes
            || self.scan_key != Some(ScanKey::of(view, settings))
            || self.selected_at.is_some_and(has_strayed)
    }

    pub(super) fn is_behind(&self, view: &View, settings: &IndirectLight) -> bool {
        self.meshes.is_busy() || self.is_stale(view, settings)
    }

    /// Does one frame's work of bringing the trees up to date with the scene.
    pub(super) fn update(
        &mut self,
        view: &View,
        settings: &IndirectLight,
        changes: &mut Changes,
    ) -> Result<()> {
        self.frames_until_scan = self.frames_until_scan.saturating_sub(1);
        let was_rebased = self.scan_key.is_some_and(|last| last.origin != view.origin());
        if was_rebased || (self.frames_until_scan == 0 || view.must_settle()) && self.is_stale(view, settings)
        {
            self.scan(view, settings, changes)?;
        } else if self.meshes.is_busy() {
            self.meshes.build_step(view.gpu(), &mut self.data)?;
            self.has_new_meshes = true;
        }
        self.frames_building =
            if self.meshes.is_busy() || self.has_new_meshes { self.frames_building + 1 } else { 0 };
        Ok(())
    }

    fn scan(&mut self, view: &View, settings: &IndirectLight, changes: &mut Changes) -> Result<()> {
        let (gpu, scan_key) = (view.gpu(), ScanKey::of(view, settings));
        let objects = self.select(view, scan_key);
        self.meshes.request(gpu, &mut self.data, &objects, settings.triangles as usize)?;
        // A small mesh that was replaced is back in the tree at once.
        self.meshes.build_step(gpu, &mut self.data)?;
        if self.thumbnails.request(
            gpu,
            &Vec::from_iter(objects.iter().flat_map(|object| textures_of(view, object)).flatten()),
        )? {
            changes.record_global(TEXTURE_CHANGE);
        }
        // Scans are spaced out while meshes are built, or the top-level tree would be rebuilt in every frame.
        self.frames_until_scan = if self.meshes.is_busy() {
            self.frames_until_scan.max(MAX_SCAN_INTERVAL / 2)
        } else {
            self.frames_until_scan
        };

        let (mut tracked, mut leaves) = (FxHashMap::default(), Vec::new());
        for object in &objects {
            let Some(parts) = self.meshes.parts(object.mesh) else { continue };
            let (material_record, to_origin) = (self.material_record_of(view, object), object.to_origin);
            let (mesh, bounds) = (Arc::as_ptr(object.mesh), bounds_of(object));
            let replaced_in = self.tracked.get(&object.node).and_then(|before| {
                if before.mesh == mesh { before.replaced_in } else { Some(view.frame_number()) }
            });
            tracked
                .insert(object.node, TrackedObject { mesh, replaced_in, to_origin, bounds, material_record });
            leaves.extend(parts.map(|part| (part, to_origin, material_record)));
        }
        let earlier = std::mem::replace(&mut self.tracked, tracked);
        let last_origin = self.scan_key.replace(scan_key).map(|last| last.origin);
        self.has_new_meshes = false;
        if last_origin.is_some() && earlier == self.tracked {
            return Ok(());
        }
        // When the origin is rebased, rounding moves everything. So movement is ignored for that scan, real movement
        // included.
        let was_rebased = last_origin != Some(scan_key.origin);
        for (node, now) in &self.tracked {
            let before = earlier.get(node).map(|&before| {
                if was_rebased {
                    TrackedObject { material_record: before.material_record, ..*now }
                } else {
                    before
                }
            });
            now.record_change(before.as_ref(), changes);
        }
        let gone = earlier.iter().filter(|(node, _)| !self.tracked.contains_key(node));
        gone.for_each(|(_, gone)| gone.record_change(None, changes));

        self.space = QuantizedSpace::around(
            self.tracked.values().fold(Bounds::EMPTY, |all, tracked| all.union(tracked.bounds)),
        );
        let quantization = self.space.quantization();
        let boxes =
            leaves.iter().map(|(part, to_origin, _)| part.bounds.transformed(&(quantization * *to_origin)));
        let tree = bvh::build(&Vec::from_iter(boxes), 1, &|items, texels| {
            let (link, (part, to_origin, MaterialRecord(mut material_record))) =
                (OBJECT + texels.len() as u32, leaves[items[0] as usize]);
            let rows =
                Mat4::from(part.space.quantization() * to_origin.inverse()).transpose().to_cols_array_2d();
            material_record[0][0] = part.address;
            texels.extend(rows[..3].iter().map(|row| row.map(f32::to_bits)).chain(material_record));
            link
        });
        self.data.write(gpu, 0, &tree)
    }

    /// Selects the objects that fit the budget. Those that look largest from the camera come first.
    fn select<'f>(
        &mut self,
        view: &View<'f>,
        ScanKey { layers, triangles, .. }: ScanKey,
    ) -> Vec<SceneObject<'f>> {
        let (eye, mut count) = (camera_position(view), 0);
        let is_seen =
            |object: &SceneObject| layers.iter().all(|layers| layers.overlaps(object.appearance.layers));
        let objects =
            view.objects().inspect(|_| count += 1).filter(|object| is_seen(object) && is_traced(object));
        let objects = Vec::from_iter(
            objects
                .map(|object| (bounds_of(&object), object))
                .filter(|(bounds, _)| bounds.half_size().length().is_finite()),
        );
        self.frames_until_scan = (count / OBJECTS_PER_FRAME).min(MAX_SCAN_INTERVAL);

        let is_still = |object: &SceneObject| {
            self.tracked.get(&object.node).is_none_or(|tracked| tracked.to_origin == object.to_origin)
        };
        let shapes = objects.iter().map(|&(bounds, ref object)| Shape {
            bounds,
            triangles: triangles_of(object.mesh),
            is_still: is_still(object),
        });
        self.scenery = Scenery::of(&Vec::from_iter(shapes), view.origin());

        let radius = |bounds: &Bounds| bounds.half_size().length();
        let gap = |bounds: &Bounds| eye.distance(eye.clamp(bounds.min, bounds.max));
        let mut ranks = Vec::from_iter((0_u64..).zip(&objects).map(|(index, (bounds, _))| {
            u64::from(((gap(bounds) + 1.0) / radius(bounds)).to_bits()) << 32 | index
        }));
        ranks.sort_unstable();
        let (mut selected, mut meshes, mut nearest_left_out) =
            (Vec::new(), FxHashSet::default(), f32::INFINITY);
        let (mut parts_left, mut triangles_left) = (MAX_OBJECTS, triangles as usize);
        for (bounds, object) in ranks.into_iter().map(|rank| &objects[rank as u32 as usize]) {
            let cost = if meshes.contains(&Arc::as_ptr(object.mesh)) { 0 } else { triangles_of(object.mesh) };
            if cost > triangles_left || parts_of(object.mesh) > parts_left {
                nearest_left_out = nearest_left_out.min(gap(bounds));
                continue;
            }
            (parts_left, triangles_left) = (parts_left - parts_of(object.mesh), triangles_left - cost);
            meshes.insert(Arc::as_ptr(object.mesh));
            selected.push(*object);
        }
        self.selected_at = nearest_left_out.is_finite().then_some((eye, (nearest_left_out / 4.0).max(2.0)));
        if self.selected_at.is_some() {
            view.gpu().warn_once(format!(
                "indirect light traces at most {triangles} different triangles and {MAX_OBJECTS} objects, so light passes through those that look smallest"
            ));
        }
        selected
    }

    fn material_record_of(&self, view: &View, object: &SceneObject) -> MaterialRecord {
        let SceneObject { material, appearance, .. } = object;
        let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { Some(cutoff) } else { None };
        let flags = [
            (HAS_FRONT, material.sides != Sides::Back),
            (HAS_BACK, material.sides != Sides::Front),
            (CASTS_SHADOW, appearance.casts_shadow),
            (IS_ALPHA_TESTED, cutoff.is_some()),
            (IS_UNLIT, material.unlit),
            (IS_SOLID, material.sides == Sides::Front && object.mesh.is_solid()),
            (IS_WALL, appearance.casts_shadow && bounds_of(object).half_size().length() > WALL_RADIUS),
        ];
        let flags = flags.iter().map(|&(flag, is_set)| flag * u32::from(is_set)).sum::<u32>()
            | u32::from((material.specular * 255.0) as u8) << 24;
        let [color_thumbnail, emission_thumbnail] =
            textures_of(view, object).map(|texture| self.thumbnails.number(texture));
        let color = material.base_color * appearance.tint;
        // A metallic-roughness texture's values are unknown here.
        let is_plain = !material.textures.contains_key(&TextureRole::MetallicRoughness);
        let (metallic, roughness) =
            if is_plain { (material.metallic, material.roughness) } else { (0.0, 0.7) };
        let is_dark = emission_thumbnail == 0 && material.textures.contains_key(&TextureRole::Emissive);
        let emitted = if is_dark {
            Vec3::ZERO
        } else {
            (material.emissive * material.emissive_strength).min(Vec3::MAX)
        };
        let bits = |numbers: Vec4| numbers.to_array().map(f32::to_bits);
        let header = [
            0,
            flags,
            color_thumbnail | emission_thumbnail << 16,
            (cutoff.unwrap_or(0.0) / color.w.max(1e-6)).to_bits(),
        ];
        MaterialRecord([header, bits(color.with_w(metallic)), bits(emitted.extend(roughness))])
    }

    /// Records the changes of objects whose textures are drawn to.
    pub(super) fn watch_textures<'f>(
        &mut self,
        view: &mut View<'f>,
        shaders: &'f Shaders,
        changes: &mut Changes,
    ) -> Result<()> {
        for (number, fraction) in self.thumbnails.watch(view, &shaders.thumbnail)? {
            for object in self.tracked.values().filter(|object| object.material_record.has_thumbnail(number))
            {
                let (center, radius) = object.bounds.sphere();
                changes.record(center, INFLUENCE_RADII * radius, fraction);
            }
        }
        Ok(())
    }

    /// The bindings that `rays.wesl` reads.
    pub(super) fn inputs<'f>(
        &mut self,
        view: &mut View<'f>,
        shaders: &'f Shaders,
    ) -> Result<[(&'static str, Input); 3]> {
        let space = view.uniform(&[
            camera_position(view).extend(self.space.scale),
            self.space.corner.extend(self.thumbnails.side() as f32),
        ])?;
        let thumbnails = self.thumbnails.plan(view, &shaders.thumbnail)?;
        Ok([
            ("ray_space", space.into()),
            ("ray_data", (&self.data.texture).into()),
            ("thumbnails", thumbnails.into()),
        ])
    }

    /// Empty geometry with thumbnails to draw, so that a warm-up compiles their pipelines.
    pub(super) fn for_warm_up(gpu: &Gpu) -> Result<Self> {
        let mut geometry = Self::new(gpu)?;
        geometry.data.write(gpu, 0, &bvh::build(&[], 1, &|_, _| 0))?;
        geometry.thumbnails.request(gpu, &Source::of_each_kind(gpu)?).map(|_| geometry)
    }
}

/// The camera's position, relative to the origin.
pub(super) fn camera_position(view: &View) -> Vec3 {
    (view.camera().exact_position() - view.origin()).as_vec3()
}

impl ScanKey {
    fn of(view: &View, settings: &IndirectLight) -> Self {
        let layers = [settings.layers, view.camera().camera.layers];
        Self { stamp: view.scene_stamp(), layers, triangles: settings.triangles, origin: view.origin() }
    }
}

impl TrackedObject {
    fn record_change(&self, before: Option<&Self>, changes: &mut Changes) {
        let radius = self.bounds.sphere().1;
        let moved = before.map_or(1.0, |before| {
            let [a, b] = [before.to_origin, self.to_origin];
            let turn =
                ((a.matrix3 - b.matrix3).abs() * Vec3::ONE).length() / (b.matrix3.abs() * Vec3::ONE).length();
            let interval = self.replaced_in.zip(before.replaced_in).map(|(now, last)| now - last);
            let corners =
                before.bounds.min.distance(self.bounds.min).max(before.bounds.max.distance(self.bounds.max));
            let is_deforming = interval.is_some_and(|frames| frames <= MAX_SCAN_INTERVAL as u64);
            let reshaped = if is_deforming { DEFORMATION_CHANGE.max(corners / radius) } else { 1.0 };
            a.translation.distance(b.translation) / radius
                + turn
                + reshaped * f32::from(before.mesh != self.mesh)
        });
        if moved > 0.0 {
            changes.occluders.extend(before.iter().chain([&self]).map(|tracked| tracked.bounds));
        }
        let change =
            before.map_or(0.0, |before| before.material_record.change_to(&self.material_record)).max(moved);
        // Light changes where the object was too, which shows if it has shrunk or jumped.
        for tracked in before.filter(|_| moved >= 1.0).into_iter().chain([self]) {
            let (center, radius) = tracked.bounds.sphere();
            changes.record(center, INFLUENCE_RADII * radius, change);
        }
    }
}

impl MaterialRecord {
    fn has_thumbnail(&self, number: u32) -> bool {
        [self.0[0][2] & 0xffff, self.0[0][2] >> 16].contains(&number)
    }

    fn change_to(&self, other: &Self) -> f32 {
        let change = |texel: usize| {
            let [a, b] = [self, other]
                .map(|material_record| Vec4::from(material_record.0[texel].map(f32::from_bits)).truncate());
            relative_change(a, b)
        };
        // An object that turns may pass the size of a wall, which changes little.
        let header = |record: &Self| [record.0[0][1] & !IS_WALL, record.0[0][2], record.0[0][3]];
        f32::from(header(self) != header(other)).max(change(1)).max(change(2))
    }
}
